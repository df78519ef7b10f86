// Behaviour that any page may ask for with an attribute, since the content policy allows no inline script.

// <div class="copy"><code>…</code><button type="button" data-copy>Copy</button></div>
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = button.previousElementSibling;
  getSelection().selectAllChildren(source);
  if (!navigator.clipboard) return; // only secure pages have one; the text is selected all the same
  await navigator.clipboard.writeText(source.textContent.trim());
  button.textContent = "Copied";
});

// <form data-confirm="Erase this?">, or the same on its button
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question.replace(/\s+/g, " "))) event.preventDefault();
});

// <button class="sound"><audio></audio></button>, as cards/media/drawing.py writes it. One plays at a time.
document.addEventListener("click", (event) => {
  const audio = event.target.closest(".sound")?.querySelector("audio");
  if (!audio) return;
  if (audio.error) audio.load(); // the connection may be back
  audio.currentTime = 0;
  audio.play().catch(() => {}); // an `error` event follows
});
for (const name of ["play", "pause", "error"]) {
  const mark = ({ target }) => {
    if (!target.matches?.(".sound audio")) return;
    target.parentElement.dataset.state = name;
    if (name === "error") target.parentElement.title = "This sound could not be played";
    if (name === "play") for (const other of document.querySelectorAll("audio")) if (other !== target) other.pause();
  };
  document.addEventListener(name, mark, true);
}

// <details class="menu"><summary>…</summary><div>buttons and links</div></details>
document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(target)) menu.open = false;
});
document.addEventListener("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector(".menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// <button type="button" data-back>
document.addEventListener("click", ({ target }) => target.closest("[data-back]") && history.back());

// A row of links that is too long for the screen starts at the current one, and fades where there are more.
htmx.onLoad((content) => {
  for (const row of content.querySelectorAll(".tabs, .sections")) {
    const fade = () => {
      row.classList.toggle("more-before", row.scrollLeft > 1);
      row.classList.toggle("more-after", row.scrollLeft + row.clientWidth < row.scrollWidth - 1);
    };
    const middle = (element) => element.getBoundingClientRect().left + element.offsetWidth / 2;
    new ResizeObserver(() => {
      const current = row.querySelector("[aria-current]");
      if (current) row.scrollLeft += middle(current) - middle(row);
      fade();
    }).observe(row);
    row.addEventListener("scroll", fade);
  }
});

// The server takes a repeated form once. This spares it the second click, and a download its twin.
document.addEventListener("click", (event) => {
  const form = event.target.closest("button:not([type=button])")?.form;
  if (event.detail > 1 && form?.elements.csrfmiddlewaretoken) event.preventDefault();
});

// Back may bring a page from memory, whose login has since ended. What was typed into one is not thrown away.
let edited = false;
document.addEventListener("input", () => (edited = true));
addEventListener("pageshow", (event) => event.persisted && !edited && location.reload());

// Any htmx request that fails says so in #trouble, marks what it should have replaced, and, if it only
// reads, is tried again. A page that explains a failure itself calls preventDefault() on the event.
{
  const RETRY_MS = 3000;
  const failures = new Map(); // by the element that made the request

  const isPassing = (status) => [0, 401, 429].includes(status) || status >= 500;

  function cause({ status, responseText }) {
    if (status === 0) return "The server cannot be reached.";
    if (status === 401) return "Your login has ended.";
    const explained = new DOMParser().parseFromString(responseText, "text/html").querySelector(".lead");
    return explained?.textContent ?? `The server answered with error ${status}.`;
  }

  function report() {
    for (const source of failures.keys()) if (!source.isConnected) failures.delete(source);
    const notice = document.getElementById("trouble");
    if (!notice) return; // participants' pages have notices of their own
    const latest = [...failures.values()].at(-1);
    notice.hidden = !latest;
    if (!latest) return;
    const [words, logIn] = notice.children;
    if (words.textContent !== latest.text) words.textContent = latest.text; // or it is read out every time
    logIn.hidden = latest.status !== 401;
  }

  function failed({ detail: { xhr, target, requestConfig }, defaultPrevented }) {
    if (defaultPrevented) return;
    const source = requestConfig.elt;
    const reads = requestConfig.verb === "get";
    const retries = reads && isPassing(xhr.status);
    let outcome = xhr.status ? "That was not saved." : "That may not have been saved.";
    if (reads) {
      outcome = retries ? "This page keeps trying." : "This page no longer updates.";
      if (document.getElementById("trouble")) {
        target.dataset.stale ??= `Out of date since ${new Date().toISOString().slice(11, 19)} UTC`;
        target.inert = !target.contains(source); // its links answer choices that have since been changed
      }
    }
    clearTimeout(failures.get(source)?.timer);
    const polls = source.getAttribute("hx-trigger")?.includes("every ");
    const again = () => source.isConnected && htmx.ajax("GET", requestConfig.path, { source }).catch(() => {});
    const timer = retries && !polls ? setTimeout(again, RETRY_MS) : undefined;
    failures.set(source, { status: xhr.status, text: `${cause(xhr)} ${outcome}`, timer });
    report();
  }

  for (const name of ["sendError", "timeout", "responseError"]) document.addEventListener(`htmx:${name}`, failed);
  document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, target, requestConfig } }) => {
    if (xhr.status >= 400 || !failures.has(requestConfig.elt)) return;
    clearTimeout(failures.get(requestConfig.elt).timer);
    failures.delete(requestConfig.elt);
    delete target.dataset.stale;
    target.inert = false;
    report();
  });
  document.addEventListener("htmx:afterSettle", report);
}
