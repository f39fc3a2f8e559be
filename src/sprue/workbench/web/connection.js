// The tab's websocket to its session. The page calls actions by name, and keeps what comes back in `store`.
import { shallowReactive } from "vue";

const ARRAY_TYPES = { float32: Float32Array, uint32: Uint32Array, uint8: Uint8Array };
const RETRY_MS = 1000;
/** The call that playback makes by itself. */
const TICK = "view.tick";

/** Each panel's data under its name, and the state that only the page has. */
export const store = shallowReactive({
  connected: false,
  busy: true,
  notice: null,
  question: null,
  clock: { time: 0, duration: 0, clip: null },
  /** The weight that each of `morphs.names` has in this frame. */
  weights: [],
  tab: "look",
  tool: "move",
  /** Whether the list is pulled out, on a page that is too narrow to show it always. */
  isBrowsing: false,
  /** Where the Object builder will put the next part, such as "hull.Bay3". */
  spot: null,
  /** Where the camera is, in degrees. */
  angles: { azimuth: 0, elevation: 0 },
});

const listeners = new Set();
let prepare = () => {};
let received = Promise.resolve();
let socket;
let waiting = [];
let asked = null;

export function connect() {
  socket = new WebSocket(`ws://${location.host}/session`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    store.connected = true;
    [asked, ...waiting].forEach((call) => call?.resolve(false));
    waiting = [];
    asked = null;
    resume();
  };
  socket.onmessage = ({ data, target }) => {
    const message = unpack(data);
    received = received
      .then(() => prepare(message))
      .catch(reportError)
      .then(() => target === socket && receive(message))
      .catch(reportError);
  };
  socket.onclose = () => {
    store.connected = false;
    setTimeout(connect, RETRY_MS);
  };
}

/** Gives a new session this tab's unsaved edits and its view. Edits that cannot be had back are listed. */
async function resume() {
  const { unsaved = [] } = store.edits ?? {};
  const query = store.view?.query ?? location.search.slice(1);
  send("edits.recover", { journal: sessionStorage.journal ?? null, is_new_page: !store.edits });
  await send("view.restore", { query });
  const lost = unsaved.filter((file) => !store.edits.unsaved.includes(file));
  const text = "They could not be stored, or another tab has taken them over. These are shown as on disk:";
  if (lost.length) store.question = { title: "Unsaved edits are not here", text, items: lost, answers: [] };
}

/** Calls `listener` with every message, and returns a function that stops that. */
export function listen(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Makes each message wait, in order, until the promise that `work` returns for it has settled. */
export function prepareWith(work) {
  prepare = work;
}

/** Queues a call of an action, and resolves to whether it succeeded. Calls are sent one at a time. */
export function send(action, args = {}) {
  if (!store.connected && store.edits && action !== TICK)
    return Promise.resolve(refuse("That was not done, since the workbench has stopped", "start it again"));
  return new Promise((resolve) => {
    waiting.push({ action, args, resolve });
    advance();
  });
}

/** Sends a call in place of a waiting one of the same action and name, so that a drag's do not pile up. */
export function sendLatest(action, args) {
  const last = waiting.at(-1);
  if (last?.action === action && last.args.name === args.name) waiting.pop().resolve(false);
  return send(action, args);
}

/** Shows why the page itself refuses a value, as the session would. Returns false, as a failed `send` does. */
export function refuse(text, hint = "") {
  store.notice = { text, hint, tone: "error" };
  return false;
}

function advance() {
  if (!asked && waiting.length && store.connected) {
    asked = waiting.shift();
    socket.send(JSON.stringify({ action: asked.action, args: asked.args }));
  }
  store.busy = [asked, ...waiting].some((call) => call && call.action !== TICK);
}

function receive(message) {
  Object.assign(store, message.panels);
  if (message.panels?.edits) sessionStorage.journal = message.panels.edits.journal;
  if (message.notice) store.notice = message.notice;
  if (message.question) store.question = message.question;
  if (message.frame) store.clock = message.frame.clock;
  if (message.frame?.morphs.length) store.weights = message.frame.morphs;
  if (message.download) download(message.download);
  if (message.succeeded !== undefined) {
    asked.resolve(message.succeeded);
    asked = null;
    advance();
  }
  listeners.forEach((listener) => listener(message));
}

/** Decodes a message that `wire.py` packed. */
function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const text = new TextDecoder().decode(new Uint8Array(buffer, 4, length));
  return JSON.parse(text, (_, value) => {
    if (!Array.isArray(value?.$array)) return value;
    const [type, offset, count] = value.$array;
    return new ARRAY_TYPES[type](buffer, 4 + length + offset, count);
  });
}

function download({ name, data }) {
  const href = URL.createObjectURL(new Blob([data]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
