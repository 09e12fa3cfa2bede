// Keeps a running total of what is ticked in the picker.

const editor = document.getElementById("editor");
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function tally() {
  const rows = [...editor.querySelectorAll(".picker li:has(.choice :checked)")];
  const sum = (name) =>
    rows.reduce((total, row) => total + Number(row.querySelector(`[name$="-${name}"]`).value), 0);
  const points = Number(sum("points").toFixed(2));
  editor.elements.tally.value = `${counted(sum("count"), "problem")}, ${counted(points, "point")}`;
}

editor.addEventListener("input", tally);
tally();
editor.querySelector("[aria-invalid=true]")?.focus();
