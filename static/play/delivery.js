// Talking to the server, for as long as it takes.
const [form, screen, connection] = ["play", "screen", "connection"].map((id) => document.getElementById(id));
const SLOW_MS = 2500;
export let isSending = false;

function warn(message) {
  connection.hidden = false;
  connection.textContent = message;
}

// Repeats `attempt` until it gives something.
export async function persist(attempt, slow, failed = "No connection. Trying again: please leave this page open.") {
  const timer = slow && setTimeout(() => warn(slow), SLOW_MS);
  let result;
  for (let failures = 1; !(result = await attempt().catch(() => {})); failures++) {
    clearTimeout(timer);
    warn(failed);
    await new Promise((resume) => setTimeout(resume, Math.min(failures, 5) * (500 + 500 * Math.random())));
  }
  clearTimeout(timer);
  connection.hidden = true;
  return result;
}

// The server stores a step once, so the same values can be sent until a reply gets through.
export async function deliver(answer) {
  const values = { ...answer, page: form.dataset.version };
  const before = screen.firstElementChild;
  const post = async () => {
    await htmx.ajax("POST", form.action, { source: connection, target: screen, values });
    return screen.firstElementChild !== before;
  };
  isSending = true;
  const failed = "No connection. Your answer is kept and will be sent again: please leave this page open.";
  await persist(post, "Saving your answer…", failed);
  isSending = false;
}

// A study's flip card comes without its back. Gives null if the session has moved on.
export async function fetchBack(step) {
  const get = async () => {
    const reply = await fetch(`${form.action}?turned=${step}`, { headers: { "HX-Request": "true" } });
    if (reply.status !== 404 && !reply.headers.has("Melil-Step")) return;
    return new DOMParser().parseFromString(await reply.text(), "text/html");
  };
  return (await persist(get, "Turning the card…")).querySelector(".back:not([data-withheld])");
}

screen.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target !== screen) return;
  if (detail.xhr.status === 404) location.reload();
  // A hotel's login page also says 200.
  detail.shouldSwap = detail.xhr.status === 200 && detail.xhr.getResponseHeader("Melil-Step") !== null;
  if (detail.shouldSwap) form.dataset.part = "blank"; // until its first part begins
});
addEventListener("beforeunload", (event) => isSending && !connection.hidden && event.preventDefault());
