// Numbers what is ticked in the picker, and keeps a running total of it.

const editor = document.getElementById("editor");
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function tally() {
  const rows = [...editor.querySelectorAll(".picker li:has(.choice :checked)")];
  const sum = (name) =>
    rows.reduce((total, row) => total + Number(row.querySelector(`[name$="-${name}"]`).value), 0);
  const points = Number(sum("points").toFixed(2));
  editor.elements.tally.value = `${counted(sum("count"), "problem")}, ${counted(points, "point")}`;
}

// A scenario that is ticked goes last.
function number({ target }) {
  if (!target.matches(".choice input")) return;
  const own = target.closest("li").querySelector('[name$="-place"]');
  own.value = "";
  const taken = [...editor.querySelectorAll('[name$="-place"]')].map((place) => place.value);
  if (target.checked) own.value = Math.floor(Math.max(...taken)) + 1;
}

editor.addEventListener("change", number);
editor.addEventListener("input", tally);
tally();
editor.querySelector("[aria-invalid=true]")?.focus();
