// Keys, clicks and touches, as the two things that a person can ask of a card.
import { field } from "./typing.js";

const DOUBLE_TAP_MS = 350;
const form = document.getElementById("play");
const isTouched = matchMedia("(pointer: coarse)");
let turnedAt = -Infinity;

// A phone need not count taps, as a mouse counts clicks.
const isSecondHalf = ({ detail, timeStamp }) =>
  detail > 1 || (isTouched.matches && timeStamp - turnedAt < DOUBLE_TAP_MS);

// `proceed` gets the button that was pressed, if any.
export function listen(proceed, turnOver) {
  const inView = () => form.querySelector(".interlude:not([hidden])") ?? form.querySelector(".stage:not([hidden])");

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    proceed(event.submitter);
  });
  form.addEventListener("click", (event) => {
    if (event.target.closest(".continue")) {
      event.preventDefault();
      proceed();
    }
    // The grades appear where the button that turns the card was, under the second half of a double click.
    if (isSecondHalf(event) && event.target.closest(".grades")) event.preventDefault();
    if (event.target.closest(".stage summary")) {
      event.preventDefault();
      turnedAt = event.timeStamp;
      turnOver();
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // Safari ends a composition before it reports the Enter that confirmed it, and marks that one 229.
    if (event.isComposing || event.keyCode === 229) return;
    const goesOn = event.key === "Enter" || (event.key === " " && !event.target.matches("input, textarea"));
    if (goesOn && (event.repeat || !event.target.closest("button, a, summary"))) {
      event.preventDefault();
      if (event.repeat) return;
      if (inView().querySelector("details:not([open])")) turnOver();
      else proceed(inView().querySelector(".next, .grades [value=good]"));
    } else if (/^\d$/.test(event.key) && !event.repeat && event.target !== field) {
      const option = inView().querySelector(`[data-key="${event.key}"]:enabled`);
      if (!option || option.closest("details:not([open]), [hidden]")) return;
      event.preventDefault();
      proceed(option);
    }
  });
}
