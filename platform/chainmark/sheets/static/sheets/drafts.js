// Saves the sheet as it is typed, and counts down to a quiz's end.

import { Refusal, announce, ask, fields, form, inTurn } from "./server.js";

const PAUSE = 1200;
const RETRY = 4000;
const LAST_SECONDS = 5;

const status = document.getElementById("saved");
const countdown = document.getElementById("countdown");
const endsAt = countdown ? Date.now() + 1000 * countdown.dataset.seconds : Infinity;
const secondsLeft = () => (endsAt - Date.now()) / 1000;

let edits = 0;
let editsStored = 0;
let failing = false;
let timer;

// Sends the sheet as it stands. Any such request stores it, so it counts as a save.
async function send(url, extra) {
  const sent = edits;
  const answer = await ask(url, fields(extra));
  editsStored = sent;
  failing = false;
  status.textContent = "";
  return answer;
}

export const store = (url, extra) => inTurn(() => send(url, extra));

export async function saveDraft() {
  clearTimeout(timer);
  timer = undefined;
  try {
    await inTurn(async () => {
      // Asked only now, since a sheet that went first may have stored the same text.
      if (!unsaved()) return;
      await send(form.dataset.draft);
      status.textContent = "Draft saved";
    });
  } catch (error) {
    const hopeless = error instanceof Refusal;
    status.textContent = hopeless ? error.message : "Your draft is not saved yet. Trying again…";
    if (!failing) announce(status.textContent);
    failing = !hopeless;
    if (hopeless) editsStored = edits;
    else timer ??= setTimeout(saveDraft, RETRY);
  }
}

export const unsaved = () => edits !== editsStored;

form.addEventListener("input", () => {
  edits += 1;
  if (!failing) status.textContent = "";
  if (secondsLeft() < LAST_SECONDS) saveDraft();
  else timer ??= setTimeout(saveDraft, PAUSE);
});

document.addEventListener("visibilitychange", () => {
  if (document.hidden && unsaved()) navigator.sendBeacon(form.dataset.draft, fields());
});
addEventListener("beforeunload", (event) => {
  if (failing && unsaved()) event.preventDefault();
});

let warnedAt = Infinity;
function tick() {
  const left = Math.max(0, Math.ceil(secondsLeft()));
  const clock = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  countdown.lastElementChild.textContent = `${clock} left`;
  countdown.classList.toggle("warning", left <= 60);
  const minutes = [1, 5].find((mark) => left <= 60 * mark);
  if (minutes < warnedAt) {
    warnedAt = minutes;
    announce(`Less than ${minutes === 1 ? "a minute" : "five minutes"} left.`);
  }
  if (left <= LAST_SECONDS) saveDraft();
  if (left > 0) setTimeout(tick, 500);
  else setTimeout(() => location.reload(), 1000);
}
if (countdown && secondsLeft() > 0) tick();
