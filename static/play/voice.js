// The sound of the card page: recordings, and the browser's own speech where there is none.
import { isDecoded, silence, sound } from "./media.js";

const form = document.getElementById("play");
const speech = "speech" in form.dataset ? window.speechSynthesis : undefined;
const FRONT = ".stimulus";
const BACK = ".verdict, .after";
const NOT_LATIN = /[^\P{L}\p{Script=Latin}]/u;
let stage;
let waiting = []; // recordings that follow the one that is playing

const base = (language) => language.toLowerCase().split(/[-_]/)[0];
const languageOf = (element) => element?.closest(".stage [lang]")?.lang ?? "";
const scriptOf = (language) => new Intl.Locale(base(language)).maximize().script ?? "Latn";
const isOpen = (element) => !element.closest(".stage:has(details:not([open])) .back, .interlude");
const within = (parts, selector) => [...stage.querySelectorAll(`:is(${parts}) ${selector}`)].filter(isOpen);
const answers = () => within(BACK, ".answer");

export function hush() {
  silence();
  waiting = [];
  speech?.cancel();
  for (const audio of form.querySelectorAll("audio")) audio.pause();
}

export function play([audio, ...rest]) {
  hush();
  if (!audio) return;
  if ([audio, ...rest].every(isDecoded)) return sound([audio, ...rest]);
  waiting = rest;
  audio.currentTime = 0;
  audio.play().catch(() => {}); // a browser may want a touch first, and the button is there for it
}

function voiceFor(language) {
  const voices = speech.getVoices().filter((voice) => base(voice.lang) === base(language));
  const fit = (voice) => 2 * (voice.lang.replace("_", "-") === language) + voice.localService;
  return voices.sort((one, other) => fit(other) - fit(one))[0];
}

function wordsOf(element) {
  const copy = element.cloneNode(true);
  for (const each of copy.querySelectorAll("rt, math, br")) each.replaceWith(each.matches("br") ? ". " : "");
  return copy.textContent.trim();
}

function say(element) {
  hush();
  const utterance = new SpeechSynthesisUtterance(wordsOf(element));
  utterance.lang = languageOf(element);
  const voice = voiceFor(utterance.lang);
  if (voice) utterance.voice = voice;
  speech.speak(utterance);
}

function offerSpeech(element) {
  const language = languageOf(element);
  if (!language || element.querySelector(".sound") || !wordsOf(element)) return;
  // A deck may have notes in English among its Russian.
  if (scriptOf(language) !== "Latn" && !NOT_LATIN.test(element.textContent)) return;
  // Some browsers list no voices until they have spoken.
  if (speech.getVoices().length && !voiceFor(language)) return;
  const button = Object.assign(document.createElement("button"), { type: "button", className: "sound speak" });
  button.setAttribute("aria-label", "Listen");
  button.addEventListener("click", () => say(element));
  element.append(button);
}

// The answer may be how the prompt is said: the reading of a kanji, or the sound of a letter.
function mayGiveAway(prompt) {
  const answerLanguage = stage.dataset.answerLanguage;
  if (answerLanguage) return base(answerLanguage) === base(languageOf(prompt));
  return NOT_LATIN.test(prompt.textContent);
}

function addSpeech() {
  if (!speech || within(`${FRONT}, ${BACK}`, "audio").length) return;
  const prompt = stage.querySelector(".phrase");
  if (prompt && (answers().length || !mayGiveAway(prompt))) offerSpeech(prompt);
  // A learner needs no help with their own language.
  const own = (answer) => base(languageOf(answer)) === base(navigator.language);
  for (const answer of answers()) if (!own(answer)) offerSpeech(answer);
}

function replay() {
  const recordings = within(`${FRONT}, ${BACK}`, "audio");
  if (recordings.length) play(recordings);
  else within(`${FRONT}, ${BACK}`, ".speak").at(-1)?.click();
}

// A card is turned when its front was already seen.
export function present(shown, isTurned, isSilent) {
  stage = shown;
  for (const audio of form.querySelectorAll("audio")) if (!isDecoded(audio)) audio.preload = "auto";
  play(isSilent ? [] : within(isTurned ? BACK : `${FRONT}, ${BACK}`, "audio"));
  addSpeech();
}

form.addEventListener("ended", () => play(waiting), true);
form.addEventListener("click", (event) => {
  if (!event.target.closest(".sound")) return;
  waiting = [];
  silence();
});
// A click must leave the focus where it is, so that Enter still goes on and a phone's keyboard stays up.
form.addEventListener("mousedown", (event) => event.target.closest(".sound") && event.preventDefault());
document.addEventListener("keydown", (event) => {
  // By its place too, so that it works under a Russian or a Japanese layout.
  const isR = event.key?.toLowerCase() === "r" || (event.code === "KeyR" && !/^[a-z]$/i.test(event.key));
  if (!["card", "feedback"].includes(form.dataset.part)) return;
  const isTyping = event.target.matches("input, textarea") && !stage.classList.contains("review");
  if (!isR || event.ctrlKey || event.metaKey || event.repeat || (isTyping && !event.altKey)) return;
  if (!stage.querySelector(".sound")) return;
  event.preventDefault();
  replay();
});
