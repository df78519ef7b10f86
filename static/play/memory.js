// How far this browser has got with the waiting step, so that a reload, Back or another tab goes on from there.
const { memory: key, sentMsAgo } = document.getElementById("play").dataset;
const sentAt = Date.now() - Number(sentMsAgo);

// A recruiter's frame may be denied storage. The history's own state still outlives a reload and Back.
function read() {
  try {
    return JSON.parse(localStorage.getItem(key)) ?? history.state;
  } catch {
    return history.state;
  }
}

function write(record) {
  try {
    localStorage.setItem(key, JSON.stringify(record));
  } catch {
    history.replaceState(record, "");
  }
}

// A step's record has when each of its parts `began`, what was `observed`, and the `answer` if it was given.
// Where another browser may have shown it, every part counts as begun at the time `assumed`.
const fresh = (step, assumed) => ({ step, began: {}, observed: {}, assumed });

// On coming to a step other than by answering the one before.
// A record that is ahead of the server is from before a restore.
export function open(step) {
  const kept = read();
  if (kept?.step === step || (kept?.step === step - 1 && kept.answer)) return;
  write(fresh(step, step > 1 && !(kept?.step > step) ? sentAt : undefined));
}

export function recall(step) {
  const kept = read();
  if (kept?.step === step) return kept;
  return fresh(step, kept?.step > step ? 0 : undefined);
}

export function keep(record) {
  if (!(read()?.step > record.step)) write(record);
}

export function forget() {
  try {
    localStorage.removeItem(key);
  } catch {} // then nothing was stored
}

export function whenAnotherTabGoesOn(react) {
  addEventListener("storage", (event) => event.key === key && react());
}
