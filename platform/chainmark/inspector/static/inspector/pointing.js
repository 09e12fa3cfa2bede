// Pointing at an entry lights everything about the same weight or unit, in both views.

let pointed = [];

export function relight() {
  for (const element of document.querySelectorAll(".lit")) element.classList.remove("lit");
  for (const place of pointed) {
    for (const element of document.querySelectorAll(`[data-place~="${place}"]`)) element.classList.add("lit");
  }
}

const placesOf = (element) => element?.closest("[data-place]")?.dataset.place.split(" ") ?? [];

function point({ target }) {
  const places = target.closest("[data-place]") ? placesOf(target) : placesOf(document.activeElement);
  if (String(places) === String(pointed)) return;
  pointed = places;
  relight();
}

document.addEventListener("pointerover", point);
document.addEventListener("focusin", point);
