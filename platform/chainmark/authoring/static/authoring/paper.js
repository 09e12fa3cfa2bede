// Printing waits until the last paper has arrived.

const button = document.getElementById("print");
const progress = document.getElementById("progress");

function takeStock() {
  const count = document.querySelectorAll(".paper").length;
  button.disabled = document.getElementById("more") !== null;
  progress.textContent = button.disabled ? `${count} ready so far…` : "";
  const shared = new Set([...document.querySelectorAll("[data-shared]")].map((each) => `“${each.dataset.shared}”`));
  Object.assign(document.getElementById("shared"), {
    hidden: shared.size === 0,
    textContent: `Too few variants to go round: students hold the same ${[...shared].join(", ")} online. Keep these keys and solutions back until the assignment closes.`,
  });
}

takeStock();
document.addEventListener("htmx:afterSettle", takeStock);
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, () => (progress.textContent = "Loading stopped. Reload the page to try again."));
}
button.addEventListener("click", () => print());
