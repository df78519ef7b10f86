// Sends a participant's form until it gets through, so that a dropped connection loses no answers.
// The server ignores a step that it has already taken, so sending twice is safe.

const TIMEOUT_MS = 15000;
const LONGEST_PAUSE_MS = 5000;
let sending = false;

async function deliver(address, body) {
  for (let pause = 500; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      const reply = await fetch(address, { method: "POST", body, signal: AbortSignal.timeout?.(TIMEOUT_MS) });
      if (reply.status < 500 && reply.status !== 429) return { reply, html: await reply.text() };
    } catch {
      // offline, or no reply in time
    }
    const notice = document.getElementById("connection");
    notice.textContent = "The connection was lost. Trying again: please keep this page open.";
    notice.hidden = false;
    notice.scrollIntoView({ block: "nearest" });
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-retry]")) return;
  event.preventDefault();
  if (sending) return;
  sending = true;
  const body = new URLSearchParams(new FormData(form));
  if (event.submitter?.name) body.set(event.submitter.name, event.submitter.value);
  const { reply, html } = await deliver(form.action, body);
  // Back must not lead to a form that sends itself.
  if (reply.redirected) return form.dataset.keyName ? location.replace(reply.url) : location.assign(reply.url);
  // The same questions, with what was wrong.
  document.querySelector("main").replaceWith(new DOMParser().parseFromString(html, "text/html").querySelector("main"));
  document.querySelector("[aria-invalid], .errorlist")?.scrollIntoView({ block: "center" });
  sending = false;
});

// A browser keeps its user's return key, so that the study's link alone brings them back on it.
try {
  const shown = document.getElementById("return-key");
  if (shown) localStorage.setItem(`melil-${shown.dataset.keyName}`, shown.textContent);
  const form = document.querySelector("form[data-key-name]:not([data-refused])");
  const kept = form && localStorage.getItem(`melil-${form.dataset.keyName}`);
  if (kept) {
    form.elements.key.value = kept;
    form.requestSubmit();
  }
} catch {
  // storage is blocked, so they type the key
}

// The server knows no time zone but UTC.
const local = new Intl.DateTimeFormat("en-GB", {
  weekday: "long",
  day: "numeric",
  month: "long",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
});
for (const time of document.querySelectorAll("time")) time.textContent = local.format(new Date(time.dateTime));

// A page brought back from the browser's memory shows a step that has passed.
addEventListener("pageshow", (event) => event.persisted && location.reload());
