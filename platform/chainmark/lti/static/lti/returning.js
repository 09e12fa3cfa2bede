// Posts the choice to the LMS, which listens for it in the frame that it opened.

const form = document.getElementById("answer");

// Where cookies are blocked in that frame, it opened this window and still shows our page.
function waitingFrame() {
  try {
    return opener?.document.getElementById("blocked") ? opener.document : null;
  } catch {
    return null; // the opener is another site's page
  }
}

const frame = waitingFrame();
if (frame) {
  opener.addEventListener("pagehide", () => close());
  frame.body.appendChild(frame.importNode(form, true)).submit();
} else {
  form.submit();
}
