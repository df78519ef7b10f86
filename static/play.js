// The card page. The server decides everything; this runs the parts of its stages in turn, and times them.
import { countDown, hiddenMs, onset } from "./play/clock.js";
import { listen } from "./play/controls.js";
import { deliver, fetchBack } from "./play/delivery.js";
import { preload, prepare } from "./play/media.js";
import * as memory from "./play/memory.js";
import { announce, blank, draw, drawTimeLeft, showVerdict, turn } from "./play/showing.js";
import { field, guard, typing } from "./play/typing.js";
import { stayAboveKeyboard } from "./play/viewport.js";

const DEAF_MS = 350; // the second click of a double click must not answer what comes next
const [form, screen, elsewhere] = ["play", "screen", "elsewhere"].map((id) => document.getElementById(id));

let stage;
let record; // of the waiting step, as memory.js keeps it
let onsets = {}; // of that step's parts that this page has shown
let running; // the part that is up: its `name`, its `ms` if it is timed, and how to `end` or `drop` it
let deafSince, wasCutShort, isTurning;

const step = () => Number(screen.querySelector("[name=step]").value);
const since = (moment) => Math.round(performance.now() - moment);
const isDeaf = () => !running || since(deafSince) < DEAF_MS;
const msOf = (element) => Math.round(1000 * (element.dataset.seconds ?? 0));
const add = (name, ms) => (record.observed[name] = (record.observed[name] ?? 0) + Math.round(ms));

// Shows a part until its time is up or a person ends it. Time that it had before a reload is not given again.
async function run(name, { own, key = name, ms = 0, isDeadline = false }) {
  if (ms) await onset();
  const began = record.began[key] ?? record.assumed;
  const spent = began === undefined ? 0 : Math.abs(Date.now() - began);
  const isResumed = began !== undefined && !(key in onsets);
  if (isResumed && (ms || name !== "feedback")) record.observed.interrupted = 1;
  if (ms && spent >= ms) return { isUp: true };
  record.began[key] = began ?? Date.now();
  memory.keep(record);
  const [start, hiddenBefore] = [(onsets[key] ??= performance.now() - (ms && spent)), hiddenMs()];
  draw(stage, name, own, Boolean(ms) && began !== undefined);

  // Only time in view counts towards an exposure, so that everyone gets all of it. A deadline runs on.
  function left() {
    const rest = ms - since(start) + (isDeadline ? 0 : hiddenMs() - hiddenBefore);
    if (!own) drawTimeLeft(stage, rest, ms);
    return rest;
  }
  const ending = await new Promise((end) => {
    running = { name, ms, end, drop: ms ? countDown(left, () => end({ isUp: true })) : () => {} };
  });
  running.drop();
  running = undefined;
  if (ending.isUp) record.began[key] = 0;
  if (name !== "feedback") add("hidden_ms", hiddenMs() - hiddenBefore);
  return { ...ending, lasted: since(start), isResumed, left };
}

async function review() {
  if (record.began.card !== undefined || record.began.step0 !== undefined) return;
  const { lasted, isResumed } = await run("feedback", { ms: msOf(stage) });
  if (lasted !== undefined && !isResumed) record.observed.prior_feedback_ms = lasted;
}

async function leadIn() {
  const opening = stage.querySelector(".opening");
  if (opening && (record.began.step0 ?? record.began.card) === undefined) {
    await run("notice", { own: opening });
    deafSince = performance.now();
  }
  for (const [index, own] of stage.querySelectorAll(".step").entries()) {
    const { lasted, isResumed } = await run("step", { own, key: `step${index}`, ms: msOf(own) });
    (record.steps ??= [])[index] ??= isResumed ? "" : (lasted ?? "");
  }
}

// Gives a function that stops the card from being blanked at its deadline, while the reply is on its way.
async function ask() {
  const [ms, isDeadline] = [msOf(stage), !("stays" in stage.dataset)];
  record.observed.tabbed_away ||= Number(document.hidden);
  const { isUp, button, lasted, left } = await run("card", { ms, isDeadline });
  const chosen = button ?? stage.querySelector(".chosen");
  const typed = lasted === undefined ? (stage.dataset.typed ?? "") : field.value;
  record.answer = {
    [chosen?.name === "option" ? "option" : "response"]: chosen?.value ?? (typing.hidden ? "" : typed),
    ...(lasted !== undefined && { client_ms: lasted }),
    ...(ms && { timed_out: Number(Boolean(isUp)) }),
    client_at: Date.now(),
  };
  wasCutShort = isUp && !typing.hidden;
  if (isUp) blank();
  else if (ms) return countDown(left, blank);
}

async function rate(own) {
  own.querySelector(".late").hidden = !record.answer.timed_out || "stays" in stage.dataset;
  deafSince = performance.now();
  const { button, lasted } = await run("rating", { own });
  Object.assign(record.answer, { rating: button.value, rating_ms: lasted });
}

// Gives how long the network then took.
async function answer() {
  history.replaceState(history.state, "", `?seen=${step()}`);
  let spareBlank;
  if (record.answer) {
    record.observed.interrupted = 1;
  } else {
    await leadIn();
    spareBlank = await ask();
  }
  const rating = stage.querySelector(".rating");
  if (rating && !record.answer.rating) {
    spareBlank?.();
    await rate(rating);
  }
  memory.keep(record);
  const sentAt = performance.now();
  const steps = record.steps && { steps_ms: record.steps.join() };
  const unremarkable = { pasted: 0, tabbed_away: 0, interrupted: 0 };
  await deliver({ step: step(), ...unremarkable, ...record.observed, ...steps, ...record.answer });
  spareBlank?.();
  if (!record.answer.response) field.value = "";
  if (step() === record.step) {
    delete record.answer; // it was refused, and the card goes on
    memory.keep(record);
  } else if (step() !== record.step + 1) {
    memory.open(step());
  }
  await prepare(screen);
  return since(sentAt);
}

function proceed(button) {
  if (isDeaf() || running.name === "step") return;
  const isChoice = ["choice", "option", "rating"].includes(button?.name);
  if (running.name === "card" && isChoice && !button.matches(".next, #pass")) noteKey();
  if (running.ms && "stays" in stage.dataset) {
    if (!isChoice || !button.closest(".options")) return;
    for (const each of stage.querySelectorAll(".options > button")) {
      each.ariaPressed = each.classList.toggle("chosen", each === button);
    }
  } else if (isChoice) {
    button.classList.add("chosen");
    running.end({ button });
  } else if (running.name === "card") {
    if (!typing.hidden && (field.value.trim() || "optional" in stage.dataset)) running.end({});
  } else if (running.name !== "rating") {
    running.end({});
  }
}

const noteKey = () => (record.observed.first_key_ms ??= since(onsets.card));

async function turnOver() {
  if (isDeaf() || running.name !== "card" || isTurning) return;
  noteKey();
  const [card, withheld, askedAt] = [running, stage.querySelector("[data-withheld]"), performance.now()];
  if (withheld) {
    isTurning = true;
    const back = await fetchBack(step());
    if (back) await prepare(back);
    isTurning = false;
    if (running !== card) return;
    if (!back) return location.reload();
    withheld.replaceWith(back);
    add("prior_wait_ms", since(askedAt));
  }
  turn(stage);
}

stayAboveKeyboard();
visualViewport.addEventListener("resize", () => stage && showVerdict(stage));
listen(proceed, turnOver);
guard(() => {
  // The rest of a word that time cut short does not belong to the next card.
  if (running?.name !== "card" || (wasCutShort && isDeaf())) return false;
  noteKey();
  return true;
});
for (const name of ["paste", "drop"]) field.addEventListener(name, () => (record.observed.pasted = 1));
document.addEventListener("visibilitychange", () => {
  if (document.hidden && running && running.name !== "feedback") record.observed.tabbed_away = 1;
});
memory.whenAnotherTabGoesOn(() => {
  if (!running?.ms) return;
  running.drop();
  running = undefined;
  blank();
  elsewhere.hidden = false;
});
// Graded feedback on a synonym arrives by itself, after the stage.
screen.addEventListener("htmx:afterSettle", ({ detail }) => {
  if (detail.target === screen) return;
  announce(stage);
  showVerdict(stage);
});
// Safari may bring a page back from memory, with a card that has since been answered.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// A card's own actions leave its part unended, and then bring another screen.
form.addEventListener("melil:stop", () => {
  running?.drop();
  running = record = undefined;
});
form.addEventListener("melil:replaced", () => {
  field.value = "";
  main();
});

async function main() {
  form.classList.add("scripted");
  memory.open(step());
  await preload();
  await prepare(screen);
  stage = screen.querySelector(".stage");
  for (let waited; !stage.classList.contains("finished"); ) {
    if (record?.step !== step()) onsets = {};
    if (record) memory.keep(record);
    record = memory.recall(step());
    if (waited !== undefined) add("prior_wait_ms", waited);
    deafSince = performance.now();
    const isReview = stage.classList.contains("review");
    waited = await (isReview ? review() : answer());
    stage = isReview ? stage.nextElementSibling : screen.querySelector(".stage");
  }
  memory.forget();
  blank();
  location.replace(form.action);
}

main();
