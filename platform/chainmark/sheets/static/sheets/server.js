// Talking to the server, and telling the student when that fails.

export const form = document.getElementById("sheet");
const trouble = document.getElementById("trouble");
const signIn = trouble.firstElementChild;

const UNREACHABLE = "The server could not be reached. What you typed is still here: try again.";
const SIGNED_OUT = "You have been signed out. What you typed is still here: sign in, come back and try again. ";
// Long enough to wait behind a whole class, since sending again would only lengthen the queue.
const PATIENCE = 60_000;

// The server answered, and asking again will not change its mind.
export class Refusal extends Error {}

export function fields(extra = {}) {
  const body = new URLSearchParams(new FormData(form));
  // Signing in again, in another tab, changes the token.
  const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  if (token) body.set("csrfmiddlewaretoken", token);
  for (const [name, value] of Object.entries(extra)) body.set(name, value);
  return body;
}

export async function ask(url, body) {
  let response, text;
  try {
    response = await fetch(url, {
      method: body ? "POST" : "GET",
      body,
      headers: { "X-Requested-With": "fetch" },
      redirect: "manual",
      signal: AbortSignal.timeout(PATIENCE),
    });
    text = await response.text();
  } catch {
    throw new Error(UNREACHABLE);
  }
  if (response.ok) return text;
  if (response.type === "opaqueredirect" || response.status === 403) throw new Error(SIGNED_OUT);
  const explained = response.headers.get("Content-Type") === "text/plain; charset=utf-8";
  throw new (response.status === 409 ? Refusal : Error)(explained ? text : UNREACHABLE);
}

// Writes go one at a time, so that an old draft never lands on top of a newer sheet.
let lastWrite = Promise.resolve();
export function inTurn(write) {
  const result = lastWrite.then(write);
  lastWrite = result.catch(() => {});
  return result;
}

export function replaceParts(html) {
  const parts = document.createElement("template");
  parts.innerHTML = html;
  for (const part of [...parts.content.children]) document.getElementById(part.id).replaceWith(part);
}

// Said beside the button that was pressed, so that the page stays where the student is.
export function complain(message = "", button) {
  if (button) (button.closest(".hints") ?? document.getElementById("outcome")).before(trouble);
  trouble.hidden = !message;
  trouble.textContent = message;
  if (message === SIGNED_OUT) trouble.append(signIn);
  if (message) trouble.scrollIntoView({ block: "nearest" });
}

export function announce(message) {
  const announcer = document.getElementById("announcer");
  // Emptied first, so that the same words are spoken again.
  announcer.textContent = "";
  setTimeout(() => (announcer.textContent = message), 50);
}
