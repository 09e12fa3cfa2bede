// The time left, on a quiz's overview. The server ends the sitting; this only shows it.

const clock = document.getElementById("clock");
const end = Date.now() + 1000 * clock.dataset.seconds;

function show() {
  const minutes = (end - Date.now()) / 60_000;
  if (minutes < 0) return setTimeout(() => location.reload(), 1500);
  clock.textContent = minutes < 1 ? "Under a minute left." : `${Math.floor(minutes)} min left.`;
  setTimeout(show, 1000);
}
show();
