// Undo, a card's menu and "I was right". Sending any of them again does it once.
import { isSending, persist } from "./delivery.js";
import { keep, recall } from "./memory.js";
import { field, typing } from "./typing.js";

const DOUBLE_CLICK_MS = 400;
const OWN = ".card-actions, .overruling";
const form = document.getElementById("play");
const inView = (selector) => form.querySelector(`.stage:not([hidden]) .card-actions ${selector}`);
let isBusy = false;
let doneAt = 0; // when the last action ended, which may be the one that loaded this page

document.getElementById("amend").addEventListener("submit", async (event) => {
  const button = event.submitter;
  if (!button?.closest(OWN)) return;
  event.preventDefault();
  // While an answer is on its way, Undo would overtake it and take back the one before.
  if (isBusy || isSending || form.dataset.part === "blank") return;
  if (performance.now() - doneAt < DOUBLE_CLICK_MS) return;
  isBusy = true;
  form.dispatchEvent(new Event("melil:stop"));
  const body = new URLSearchParams(button.name && { [button.name]: button.value });
  const isVerdict = button.closest(".overruling");
  const post = async () => {
    const request = { method: "POST", body, headers: { "HX-Request": "true" }, redirect: "manual" };
    const reply = await fetch(button.formAction, request);
    const isOurs = isVerdict ? reply.type === "opaqueredirect" : reply.headers.has("Melil-Step");
    return (isOurs || (reply.status >= 400 && reply.status < 500)) && reply;
  };
  const { status, headers } = await persist(post, "Saving…");
  // So that the next card is not taken for one that was interrupted.
  if (headers.has("Melil-Step")) keep(recall(Number(headers.get("Melil-Step"))));
  const refusal = status >= 400 ? `?${status === 429 ? "wait" : "behind"}` : "";
  await show(headers.get("Melil-Next") ?? form.action + refusal);
});

// Takes that page's card into this one, since loading it would close a phone's keyboard.
async function show(address) {
  const get = async () => new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
  const page = await persist(get, "Loading…");
  if (page.getElementById("play")?.dataset.version !== form.dataset.version) return location.replace(address);
  const [screen, told] = [document.getElementById("screen"), page.getElementById("last-action")];
  form.dataset.part = "blank";
  screen.innerHTML = page.getElementById("screen").innerHTML;
  htmx.process(screen);
  document.getElementById("last-action")?.remove();
  if (told) form.after(told);
  [isBusy, doneAt] = [false, performance.now()];
  form.dispatchEvent(new Event("melil:replaced"));
}

// Nor must pressing these take the focus from the typing field.
form.addEventListener("mousedown", (event) => event.target.closest(OWN) && event.preventDefault());

// The second half of a double click would close the menu again, and a tap beside it would answer the card.
let wasOpen;
document.addEventListener("pointerdown", () => (wasOpen = inView(":popover-open")), true);
document.addEventListener(
  "click",
  (event) => {
    const isBeside = wasOpen && event.detail && !event.target.closest(".card-actions");
    if (!isBeside && !(event.detail > 1 && event.target.closest(".more"))) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

form.addEventListener(
  "beforetoggle",
  ({ target }) => {
    if (!target.popover) return;
    const { bottom, right } = target.previousElementSibling.getBoundingClientRect();
    target.style.cssText = `--below: ${bottom}px; --beside: ${Math.max(innerWidth - right, 12)}px`;
  },
  true,
);

// Letters count only while the menu is open, since they may be the start of an answer.
document.addEventListener(
  "keydown",
  (event) => {
    const [menu, hasControl] = [inView(":popover-open"), event.ctrlKey || event.metaKey];
    if (menu || isBusy) event.stopPropagation();
    if (event.repeat || event.isComposing || event.altKey || isBusy) return;
    // A layout with no Latin letters has them by their place.
    const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.replace("Key", "");
    let wanted;
    if (hasControl) {
      if (letter === "Z" && !event.shiftKey && (typing.hidden || !field.value)) wanted = inView(".undo");
    } else if (menu) {
      wanted = [...menu.children].find((each) => each.getAttribute("aria-keyshortcuts") === letter);
    } else if (event.key === "Escape") {
      wanted = inView(".more");
    }
    if (!wanted) return;
    event.preventDefault();
    wanted.click();
    if (event.key === "Escape") inView(":popover-open > *").focus();
  },
  true,
);

// It is about the step before this card, so it goes when this card does.
form.addEventListener("htmx:afterSwap", () => document.getElementById("last-action")?.remove());
