// The card page. The server decides everything; this shows its stages in turn and delivers answers.
(() => {
  const DEAF_MS = 350; // the second click of a double click must not answer the next card
  const [form, screen, typing, field, check, connection, announcer] = [
    "play", "screen", "typing", "response", "check", "connection", "announcer",
  ].map((id) => document.getElementById(id));

  let stage, shownAt, pasted, tabbedAway, timer;
  let sending = false;

  const step = () => screen.querySelector("[name=step]").value;
  const isReview = () => stage.classList.contains("review");
  const isDeaf = () => sending || performance.now() - shownAt < DEAF_MS;
  const textOf = (selector) => stage.querySelector(selector)?.innerText ?? "";

  function show(next) {
    clearInterval(timer);
    for (const each of screen.querySelectorAll(".stage")) each.hidden = each !== next;
    stage = next;
    if (stage.classList.contains("finished")) return location.replace(form.action);
    const typed = stage.dataset.typed;
    const isRefusal = Boolean(typed) && !isReview();
    shownAt = performance.now();
    if (!isRefusal) observeAfresh();
    typing.hidden = typed === undefined;
    typing.className = isReview() ? `reviewing ${verdictClass()}` : "";
    check.textContent = isReview() ? "Continue" : "Check";
    if (!(isReview() && field.value)) field.value = typed ?? ""; // keep the learner's own spelling
    (typing.hidden ? stage.querySelector(".phrase") : field).focus({ preventScroll: true });
    if (!isReview()) history.replaceState(null, "", `?seen=${step()}`);
    if (stage.dataset.seconds) startTimer(Number(stage.dataset.seconds));
    if (typing.hidden && stage.getBoundingClientRect().top < 0) scrollTo(0, 0);
    announce();
    tellShown(isReview());
  }

  // static/voice.js listens. A card is turned when its front was already seen.
  function tellShown(isTurned) {
    stage.dispatchEvent(new CustomEvent("melil:shown", { bubbles: true, detail: { isTurned } }));
  }

  function turnOver() {
    if (isDeaf()) return;
    stage.querySelector("details").open = true;
    stage.querySelector(".meaning").focus();
    announcer.textContent = textOf("details .verdict");
    tellShown(true);
  }

  let observedSince;
  function observeAfresh() {
    observedSince = performance.now();
    pasted = false;
    tabbedAway = document.hidden;
  }

  function verdictClass() {
    if (stage.querySelector(".verdict > .good")) return "right";
    return stage.querySelector(".verdict > .bad") ? "wrong" : "";
  }

  function announce() {
    const question = isReview() ? [] : [".task", ".stimulus"];
    announcer.textContent = [...question, ".verdict"].map(textOf).filter(Boolean).join(". ");
  }

  // Only time in view counts, so that every participant gets the whole exposure.
  function startTimer(seconds) {
    const dial = stage.querySelector(".timer");
    let left = seconds;
    let last = performance.now();
    timer = setInterval(() => {
      const now = performance.now();
      if (!document.hidden) left -= Math.min(now - last, 250) / 1000;
      last = now;
      dial.style.setProperty("--left", Math.max(left, 0) / seconds);
      dial.firstElementChild.textContent = Math.max(Math.ceil(left), 0);
      if (left <= 0) send("");
    }, 50);
  }

  async function send(response, option) {
    clearInterval(timer);
    sending = true;
    const values = {
      step: step(),
      ...(option ? { option } : { response }),
      client_ms: Math.round(performance.now() - observedSince),
      client_at: Date.now(),
      pasted: Number(pasted),
      tabbed_away: Number(tabbedAway),
    };
    const slow = setTimeout(() => warn("Saving your answer…"), 2500);
    // The server stores a step once, so the same values can be sent until a reply gets through.
    for (let failures = 1; !(await delivered(values)); failures++) {
      clearTimeout(slow);
      warn("No connection. Your answer is kept and will be sent again: please leave this page open.");
      await new Promise((resume) => setTimeout(resume, Math.min(failures, 5) * (500 + 500 * Math.random())));
    }
    clearTimeout(slow);
    connection.hidden = true;
    sending = false;
    if (!response) field.value = "";
    show(screen.querySelector(".stage"));
  }

  function warn(message) {
    connection.hidden = false;
    connection.textContent = message;
  }

  async function delivered(values) {
    const before = screen.firstElementChild;
    await htmx.ajax("POST", form.action, { source: connection, target: screen, values }).catch(() => {});
    return screen.firstElementChild !== before;
  }

  screen.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (detail.target !== screen) return;
    if (detail.xhr.status === 404) location.reload();
    // A hotel's login page also says 200.
    detail.shouldSwap = detail.xhr.status === 200 && detail.xhr.getResponseHeader("Melil-Step") !== null;
  });
  // Graded feedback on a synonym arrives by itself, after the stage.
  screen.addEventListener("htmx:afterSettle", ({ detail }) => detail.target !== screen && announce());

  function proceed(button) {
    if (isDeaf()) return;
    if (isReview()) return show(stage.nextElementSibling);
    if (stage.dataset.seconds) return;
    if (["choice", "option"].includes(button?.name)) {
      button.classList.add("chosen");
      if (button.name === "option") send("", button.value);
      else send(button.value);
    } else if (!typing.hidden && field.value.trim()) {
      send(field.value);
    }
  }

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
    if (event.detail > 1 && event.target.closest(".grades")) event.preventDefault();
    if (event.target.closest(".stage summary")) {
      event.preventDefault();
      turnOver();
    }
    const letter = event.target.dataset.letter;
    if (letter && !isReview()) {
      field.setRangeText(letter, field.selectionStart, field.selectionEnd, "end");
      field.focus();
    }
  });
  // Pressing a button must not take the focus, or a phone's keyboard would close.
  typing.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
  field.addEventListener("beforeinput", (event) => (isReview() || sending) && event.preventDefault());
  for (const name of ["paste", "drop"]) field.addEventListener(name, () => (pasted = true));
  document.addEventListener("visibilitychange", () => (tabbedAway ||= document.hidden));

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // Safari ends a composition before it reports the Enter that confirmed it, and marks that one 229.
    if (event.isComposing || event.keyCode === 229) return;
    const goesOn = event.key === "Enter" || (event.key === " " && !event.target.matches("input, textarea"));
    if (goesOn && (event.repeat || !event.target.closest("button, a, summary"))) {
      event.preventDefault();
      if (event.repeat) return;
      if (stage.querySelector("details:not([open])")) turnOver();
      else proceed(stage.querySelector(".next, .grades [value=good]"));
    } else if (/^\d$/.test(event.key) && !event.repeat && event.target !== field) {
      const option = stage.querySelector(`[data-key="${event.key}"]:enabled`);
      if (option && !option.closest("details:not([open])")) proceed(option);
    }
  });
  // Safari may bring a page back from memory, with a card that has since been answered.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  addEventListener("beforeunload", (event) => sending && !connection.hidden && event.preventDefault());

  form.classList.add("scripted");
  show(screen.querySelector(".stage"));
})();
