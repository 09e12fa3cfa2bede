// Typing: how the text is read, pasting into a grid, moving between fields, and the extra keys.

import { announce, ask, fields, form } from "./server.js";

const PAUSE = 300;
const keypad = document.getElementById("keypad");
const typed = (element) => element.matches(".entry :is(input, textarea)");

function changed(field) {
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function insert(field, text) {
  if (field.readOnly) return;
  field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
  field.focus();
  changed(field);
}

const pendingReadings = new Map();
export function forgetReadings() {
  pendingReadings.forEach(clearTimeout);
  pendingReadings.clear();
  for (const reading of form.querySelectorAll(".reading")) reading.replaceChildren();
}

form.addEventListener("input", ({ target }) => {
  if (!typed(target)) return;
  const blank = target.closest(".blank");
  clearTimeout(pendingReadings.get(blank));
  const timer = setTimeout(async () => {
    const body = fields({ blank: blank.dataset.blank, cell: target.value });
    const html = await ask(form.dataset.reading, body).catch(() => "");
    if (pendingReadings.get(blank) === timer) blank.querySelector(".reading").innerHTML = html.trim();
  }, PAUSE);
  pendingReadings.set(blank, timer);
});

form.addEventListener("paste", async (event) => {
  const field = event.target;
  const text = event.clipboardData.getData("text").trim();
  if (!field.matches(".grid input:read-write") || !/[\s,;[]/.test(text)) return;
  event.preventDefault();
  const body = fields({ blank: field.closest(".blank").dataset.blank, text });
  const { cells } = await ask(form.dataset.paste, body).then(JSON.parse, () => ({}));
  // A field holds one line, and losing the line breaks would run the rows together.
  if (!cells) return insert(field, text.replace(/\s*\n\s*/g, "; "));
  field.closest(".grid").querySelectorAll("input").forEach((cell, at) => {
    cell.value = cells[at];
    changed(cell);
  });
  announce(`Pasted ${cells.length} entries.`);
});

function moveOn(field) {
  const all = [...form.querySelectorAll(".blank :is(input, textarea)")];
  const next = all[all.indexOf(field) + 1];
  // Where attempts are counted, one Enter too many must not spend one.
  if (!next && !form.querySelector("[data-limited]")) return document.getElementById("send")?.click();
  (next ?? document.getElementById("send"))?.focus();
  next?.select();
}

form.addEventListener("keydown", (event) => {
  const field = event.target;
  if (!field.matches(".blank :is(input, textarea), .forecast input") || event.isComposing) return;
  const step = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    document.getElementById("send")?.click();
  } else if (event.key === "Enter" && field.matches("input")) {
    const group = field.closest(".options");
    moveOn(group ? [...group.querySelectorAll("input")].at(-1) : field);
  } else if (step && field.closest(".grid")) {
    const row = field.parentElement;
    row[step]?.children[[...row.children].indexOf(field)].focus();
  } else {
    return;
  }
  event.preventDefault();
});

// Pressing an extra key must leave the focus, and so the phone's keyboard, where it is.
document.addEventListener("mousedown", (event) => {
  if (event.target.closest("#keypad, .keys button, .at-hand summary")) event.preventDefault();
});
document.addEventListener("click", ({ target }) => {
  const key = target.closest("#keypad button, .keys button");
  if (!key) return;
  const field = key.closest(".blank")?.querySelector("input") ?? document.activeElement;
  if (!typed(field)) return;
  if ("key" in key.dataset) insert(field, key.dataset.key);
  else if ("next" in key.dataset) moveOn(field);
  else {
    field.inputMode = field.inputMode === "decimal" ? "text" : "decimal";
    field.blur();
    field.focus();
  }
});

if (matchMedia("(pointer: coarse)").matches) {
  for (const field of form.querySelectorAll("[data-numeric]")) field.inputMode = "decimal";
  const place = () => {
    const field = document.activeElement;
    keypad.hidden = !field.matches("[data-numeric]:read-write");
    keypad.querySelector("[data-letters]").textContent = field.inputMode === "text" ? "123" : "abc";
    const covered = innerHeight - visualViewport.height - visualViewport.offsetTop;
    keypad.style.setProperty("--keyboard", `${Math.max(0, covered)}px`);
  };
  for (const type of ["focusin", "focusout"]) document.addEventListener(type, () => setTimeout(place));
  for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, place);
}
