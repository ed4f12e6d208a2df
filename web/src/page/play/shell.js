// Runs a `Tab` in a browser. It gives the tab the socket's, the storage's and the clock's events, and carries out its commands.

import { callPlayer } from "./attention.js";
import * as storage from "./storage.js";
import { Tab } from "./tab.js";

const TICK_MS = 250;

/** Letters and digits that nobody can guess. */
export const randomWord = () =>
  [...crypto.getRandomValues(new Uint8Array(10))].map((byte) => (byte % 36).toString(36)).join("");

/** @returns {import("./tab.js").World} */
const world = () => ({
  now: Date.now(),
  random: Math.random(),
  isHidden: document.hidden,
  isSecond: storage.isSecond(),
  stored: storage.read(),
});

export const tab = new Tab(randomWord(), location.search, world());
/** @type {WebSocket | null} */
let socket = null;
/** From the moment when the page is left until Back may bring it to life again. */
let isClosed = false;
/** @type {(isIdle: boolean) => void} */
let onChange = () => {};

/** @param {import("./tab.js").Event} event */
export function dispatch(event) {
  if (isClosed) return;
  const commands = tab.take(event, world());
  commands.forEach(obey);
  onChange(event.type === "tick" && !commands.length);
}

/** @param {import("./tab.js").Command} command */
function obey(command) {
  switch (command.type) {
    case "connect":
      socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws`);
      socket.onopen = () => dispatch({ type: "opened" });
      socket.onmessage = ({ data }) => dispatch({ type: "message", text: data });
      socket.onclose = () => dispatch({ type: "lost" });
      break;
    case "close":
      if (!socket) break;
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
      break;
    case "send":
      socket?.send(command.line);
      break;
    case "store":
      storage.write(command.key, command.value);
      break;
    case "useOwnStorage":
      storage.useOwnStorage();
      break;
    case "callPlayer":
      callPlayer();
      break;
    case "clearAddress":
      history.replaceState(null, "", location.pathname);
  }
}

/** @param {(isIdle: boolean) => void} listener is called after each event, and told if that was only the passing of time */
export function start(listener) {
  onChange = listener;
  const look = () => dispatch({ type: document.hidden ? "tick" : "shown" });
  document.addEventListener("visibilitychange", look);
  addEventListener("online", () => tab.holdsSeat && dispatch({ type: "shown" }));
  addEventListener("storage", () => dispatch({ type: "tick" }));
  addEventListener("pagehide", () => {
    dispatch({ type: "closing" });
    isClosed = true;
  });
  addEventListener("pageshow", ({ persisted }) => {
    isClosed = false;
    if (persisted) look();
  });
  setInterval(() => dispatch({ type: "tick" }), TICK_MS);
  dispatch({ type: "shown" });
}
