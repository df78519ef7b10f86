// Time as the screen has it. What is drawn straight after one of these waits is painted in that same frame.
const HALF_FRAME_MS = 8; // at 60 Hz, so that a part ends on the frame nearest to its time

let hiddenBefore = 0;
let hiddenSince = document.hidden ? performance.now() : null;
let hasJustEnded = false;

document.addEventListener("visibilitychange", () => {
  hiddenBefore = hiddenMs();
  hiddenSince = document.hidden ? performance.now() : null;
});

// In all, since the page was loaded.
export const hiddenMs = () => hiddenBefore + (hiddenSince === null ? 0 : performance.now() - hiddenSince);

// A part that follows a timed one takes over its frame, so that nothing comes between them. Any other
// lets a frame pass first: the one that lays out a new screen is often late, which would shorten the part.
export async function onset() {
  if (hasJustEnded) return;
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
}

// Calls `end` once `left()` milliseconds have run down, and gives a function that cancels that.
export function countDown(left, end) {
  let request = requestAnimationFrame(function check() {
    if (left() > HALF_FRAME_MS) return (request = requestAnimationFrame(check));
    hasJustEnded = true;
    setTimeout(() => (hasJustEnded = false));
    end();
  });
  return () => cancelAnimationFrame(request);
}
