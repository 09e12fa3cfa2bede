// The problem page: hands the sheet in and puts the marks in place. It also works without this.

import { saveDraft, store, unsaved } from "./drafts.js";
import { announce, ask, complain, form, replaceParts } from "./server.js";
import { forgetReadings } from "./typing.js";

const outcome = () => document.getElementById("outcome");
const blanks = [...form.querySelectorAll(".blank")];
const fieldsOf = (blank) => [...blank.querySelectorAll("input, textarea")];
const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

let busy = false;
let sheetsSent = 0;
const editedSinceSent = new Set();

form.addEventListener("input", ({ target }) => {
  const blank = target.closest(".blank");
  if (!blank) return;
  editedSinceSent.add(blank);
  blank.classList.add("edited");
  target.removeAttribute("aria-invalid");
});

form.addEventListener("submit", async (event) => {
  const button = event.submitter;
  const hint = button?.name === "hint";
  // Giving up and moving on load a new page.
  if (!hint && button?.hasAttribute("formaction")) return;
  event.preventDefault();
  if (busy) return;
  form.ariaBusy = busy = true;
  complain();
  try {
    await (hint ? takeHint(button) : handIn());
  } catch (error) {
    complain(error.message, button);
  } finally {
    form.ariaBusy = busy = false;
  }
});

form.addEventListener("click", async (event) => {
  const link = event.target.closest("a.button:not([target])");
  if (!link || !unsaved()) return;
  event.preventDefault();
  await saveDraft();
  location.assign(link.href);
});

async function takeHint(button) {
  const blank = button.closest(".blank");
  replaceParts(await store(button.formAction, { hint: button.value }));
  [...blank.querySelectorAll(".hint")].at(-1)?.focus();
}

async function handIn() {
  editedSinceSent.clear();
  const html = await store(form.action);
  sheetsSent += 1;
  showMarks(html);
  awaitMarks();
}

async function awaitMarks() {
  const sheet = sheetsSent;
  for (let pause = 60; outcome().dataset.waiting; pause = Math.min(1.6 * pause, 3000)) {
    await sleep(pause);
    const html = await ask(outcome().dataset.waiting).catch(() => null);
    if (sheet !== sheetsSent) return;
    if (html && !html.includes("data-waiting")) showMarks(html);
  }
}

function showMarks(html) {
  replaceParts(html);
  forgetReadings();
  for (const blank of blanks) {
    const edited = blank.classList.toggle("edited", editedSinceSent.has(blank));
    const wrong = edited ? [] : (blank.querySelector(".mark").dataset.wrong?.split(" ") ?? []);
    fieldsOf(blank).forEach((field, at) => (field.ariaInvalid = wrong.includes(`${at}`) || null));
  }
  if ("closed" in outcome().dataset) {
    for (const field of form.querySelectorAll("input:not([type=hidden]), textarea")) {
      field[field.type === "radio" ? "disabled" : "readOnly"] = true;
    }
  }
  // Someone who has gone on typing keeps their place.
  if (!editedSinceSent.size) leadOn();
  announce(outcome().querySelector(".result").textContent);
}

function leadOn() {
  const first = "closed" in outcome().dataset ? null : form.querySelector(".mark:is(.error, .warning)");
  if (!first) {
    outcome().focus({ preventScroll: true });
    return outcome().scrollIntoView({ block: "nearest" });
  }
  const blank = first.closest(".blank");
  // On a phone, focusing a field would raise the keyboard over the feedback.
  first.tabIndex = -1;
  const field = blank.querySelector("[aria-invalid], :checked") ?? fieldsOf(blank)[0];
  (matchMedia("(pointer: coarse)").matches ? first : field).focus({ preventScroll: true });
  const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  blank.scrollIntoView({ block: "center", behavior: calm ? "auto" : "smooth" });
}

const statement = document.querySelector(".statement");
new ResizeObserver(() => statement.style.setProperty("--height", `${statement.offsetHeight}px`))
  .observe(statement);
new IntersectionObserver(([{ boundingClientRect }]) => {
  form.querySelector(".at-hand").classList.toggle("needed", boundingClientRect.bottom < 0);
}).observe(statement);

awaitMarks();
