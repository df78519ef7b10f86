// Keeps the page within what a phone's keyboard leaves of the screen. Android shrinks the page itself. iOS lays
// the keyboard over it and slides it upwards, and only the visual viewport tells how far.
const frame = document.querySelector("main");

function fit() {
  const { height, offsetTop, scale } = visualViewport;
  if (scale > 1.01) return; // someone who zooms in wants to look around
  frame.classList.toggle("covered", document.documentElement.clientHeight - height > 1);
  frame.style.setProperty("--seen-top", `${offsetTop}px`);
  frame.style.setProperty("--seen-height", `${height}px`);
}

export function stayAboveKeyboard() {
  for (const name of ["resize", "scroll"]) visualViewport.addEventListener(name, fit);
  fit();
}
