// Makes an element match a fresh copy while keeping its nodes, and with them focus, caret and drag.

const alike = (one, other) => one.nodeName === other.nodeName && one.id === other.id;

export function patch(old, fresh, isBeingEdited) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  const edited = old instanceof HTMLInputElement && isBeingEdited(old);
  // A slider whose scale changed under the pointer would run away from it.
  if (edited && old.type === "range") return;
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  const typed = old.value;
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  if (old instanceof HTMLInputElement) {
    const text = edited ? typed : fresh.getAttribute("value");
    if (old.value !== text) old.value = text;
  }

  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    let match = next;
    while (child.id && match && !alike(match, child)) match = match.nextSibling;
    if (!match || !alike(match, child)) {
      old.insertBefore(child, next);
      continue;
    }
    next = removeUpTo(next, match).nextSibling;
    patch(match, child, isBeingEdited);
  }
  removeUpTo(next, null);
}

function removeUpTo(node, end) {
  while (node !== end) {
    const gone = node;
    node = node.nextSibling;
    gone.remove();
  }
  return end;
}
