// What is on the screen: one part of one stage, or a blank.
import { field, fitTo, typing } from "./typing.js";
import { hush, play, present } from "./voice.js";

const [form, screen, announcer] = ["play", "screen", "announcer"].map((id) => document.getElementById(id));

export function blank() {
  form.dataset.part = "blank";
  hush();
}

// `own` is the element of a part that takes the card's place. One that is resumed does not sound again.
export function draw(stage, part, own, isResumed) {
  form.dataset.part = part;
  for (const each of screen.querySelectorAll(".stage")) each.hidden = each !== stage;
  for (const each of stage.querySelectorAll(".interlude")) each.hidden = each !== own;
  fitTo(stage);
  // During a step the field is unseen but has the focus, so that the first key is not lost.
  if (own && part !== "step") typing.hidden = true;
  const heading = (own ?? stage).querySelector("[tabindex]:is(h1, h2, .page)");
  (typing.hidden ? heading : field)?.focus({ preventScroll: true });
  if (!own) present(stage, part === "feedback", isResumed);
  else play(isResumed ? [] : [...own.querySelectorAll("audio")]);
  announce(stage, own);
  if (!own) showVerdict(stage);
}

export function showVerdict(stage) {
  bringIntoView(stage.querySelector(".review .verdict, .verdict:has(> .bad, > .refusal)"), ".face");
  bringIntoView(stage.querySelector(".options .right") ?? stage.querySelector(".options .wrong"), ".options");
}

// Long text may have pushed it out of sight. Unlike scrollIntoView, this leaves a recruiter's page where it is.
function bringIntoView(element, scrollerSelector) {
  const scroller = element?.closest(scrollerSelector);
  if (!scroller) return;
  const [inner, outer] = [element, scroller].map((each) => each.getBoundingClientRect());
  scroller.scrollTop += Math.max(0, Math.min(inner.bottom - outer.bottom, inner.top - outer.top));
}

export function turn(stage) {
  stage.querySelector("details").open = true;
  stage.querySelector(".meaning").focus({ preventScroll: true });
  announcer.textContent = stage.querySelector(".back .verdict").innerText;
  present(stage, true);
  bringIntoView(stage.querySelector(".back .verdict"), ".face");
}

export function announce(stage, own) {
  const said = stage.classList.contains("review") ? [".verdict"] : [".task", ".stimulus", ".verdict"];
  const parts = own ? [own] : said.map((selector) => stage.querySelector(selector));
  announcer.textContent = parts.map((part) => part?.innerText).filter(Boolean).join(". ");
}

export function drawTimeLeft(stage, left, whole) {
  const timer = stage.querySelector("[role=timer]");
  if (!timer) return;
  timer.style.setProperty("--left", Math.max(left, 0) / whole);
  const seconds = String(Math.max(Math.ceil(left / 1000), 0));
  if (timer.firstElementChild.textContent !== seconds) timer.firstElementChild.textContent = seconds;
}
