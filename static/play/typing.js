// The typing field. It stands outside the screen, so that a phone's keyboard stays up between cards.
export const [typing, field] = ["typing", "response"].map((id) => document.getElementById(id));
const [check, pass] = ["check", "pass"].map((id) => document.getElementById(id));
const letters = typing.querySelector(".letters");

export function fitTo(stage) {
  const { typed, answerLanguage, letters: offered = "", asks } = stage.dataset;
  const isReview = stage.classList.contains("review");
  typing.hidden = typed === undefined;
  typing.className = isReview ? `reviewing ${verdictClass(stage)}` : "";
  if (!(isReview && field.value)) field.value = typed ?? ""; // keep the learner's own spelling
  field.lang = answerLanguage ?? "";
  field.inputMode = asks === "number" ? "decimal" : "text";
  check.textContent = isReview || asks ? "Continue" : "Check";
  check.hidden = "stays" in stage.dataset;
  pass.hidden = Boolean(asks);
  letters.hidden = !offered;
  if (letters.textContent !== offered) letters.replaceChildren(...Array.from(offered, letterButton));
}

function letterButton(letter) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: letter });
  button.dataset.letter = letter;
  return button;
}

function verdictClass(stage) {
  if (stage.querySelector(".verdict > .good")) return "right";
  return stage.querySelector(".verdict > .bad") ? "wrong" : "";
}

// `takesKey` is asked before each letter goes in.
export function guard(takesKey) {
  field.addEventListener("beforeinput", (event) => takesKey() || event.preventDefault());
  letters.addEventListener("click", ({ target: { dataset } }) => {
    if (!dataset.letter || !takesKey()) return;
    field.setRangeText(dataset.letter, field.selectionStart, field.selectionEnd, "end");
    field.focus();
  });
}

// Pressing a button must not take the focus, or a phone's keyboard would close.
typing.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
