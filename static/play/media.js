// A study's pictures and sounds, fetched and decoded before they are due.
import { persist } from "./delivery.js";

const AT_ONCE = 6; // as many connections as a browser opens to one host
const gate = document.getElementById("gate");
const loads = new Map(); // by address; each holds its picture, so that the browser keeps it
const sounds = new Map();
let speaker, playing;

// A file that is gone, or that this browser cannot decode, must not hold up the visit.
async function decode(address, isSound) {
  const reply = await fetch(address);
  if (reply.status === 404) return true;
  if (!reply.ok || reply.headers.get("Content-Type").startsWith("text/html")) return false;
  const data = await reply.arrayBuffer();
  if (isSound) {
    speaker ??= new AudioContext();
    await speaker.decodeAudioData(data).then((sound) => sounds.set(address, sound), console.warn);
    return true;
  }
  const picture = Object.assign(new Image(), { src: address });
  await picture.decode().catch(console.warn);
  return picture;
}

function load(address, isSound) {
  if (!loads.has(address)) loads.set(address, persist(() => decode(address, isSound)));
  return loads.get(address);
}

const addressOf = (element) => element.getAttribute("src");

export async function preload() {
  if (!gate) return;
  const { path, pictures, recordings } = gate.dataset;
  const listed = (names, isSound) => names.split(" ").filter(Boolean).map((name) => [path + name, isSound]);
  const files = [...listed(pictures, false), ...listed(recordings, true)];
  const bar = gate.querySelector("progress");
  bar.max = files.length;
  const loadInTurn = async () => {
    while (files.length) {
      await load(...files.pop());
      bar.value++;
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, loadInTurn));
  const [loading, ready] = gate.children;
  if (ready) {
    // A browser lets a page sound only after a touch or a key.
    [loading.hidden, ready.hidden] = [true, false];
    const button = ready.querySelector("button");
    button.focus();
    await new Promise((pressed) => button.addEventListener("click", pressed));
    if (navigator.audioSession) navigator.audioSession.type = "playback"; // an iPhone's silent switch
    (speaker ??= new AudioContext()).resume();
  }
  gate.hidden = true;
}

// Whatever these stages show. It takes no time unless the visit had too many files to preload.
export async function prepare(stages) {
  const files = gate ? [...stages.querySelectorAll("img, audio")] : [];
  await Promise.all(files.map((each) => load(addressOf(each), each.matches("audio"))));
  await Promise.allSettled(files.map((each) => each.decode?.()));
}

export const isDecoded = (audio) => sounds.has(addressOf(audio));

export function silence() {
  for (const source of playing ?? []) source.stop();
  playing = [];
}

// One after another, from now.
export function sound(audios) {
  let at = speaker.currentTime;
  speaker.resume(); // a phone suspends it during a call
  playing = audios.map((audio) => {
    const source = new AudioBufferSourceNode(speaker, { buffer: sounds.get(addressOf(audio)) });
    source.connect(speaker.destination);
    source.start(at);
    at += source.buffer.duration;
    return source;
  });
}
