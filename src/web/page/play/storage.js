// Keeps a tab's state through a reload, and hands that of a closed tab to the next one that is opened.

import { state } from "./state.js";

const KEY = "seat";
/** How long an open tab has to say that a seat is its own. */
const ANSWER_MS = 150;

const tabs = new BroadcastChannel(KEY);
tabs.addEventListener(
  "message",
  ({ data }) => data.asked && data.asked === state.token && tabs.postMessage({ held: state.token }),
);

export function save() {
  const text = JSON.stringify(state);
  sessionStorage.setItem(KEY, text);
  if (!document.hidden) localStorage.setItem(KEY, text);
}

/** Whether an open tab plays with this token. @param {string} token @returns {Promise<boolean>} */
const isHeld = (token) =>
  new Promise((resolve) => {
    tabs.addEventListener("message", ({ data }) => data.held === token && resolve(true));
    tabs.postMessage({ asked: token });
    setTimeout(resolve, ANSWER_MS, false);
  });

/** Takes up this tab's own state; or else the last tab's, unless that is still open. */
export async function restore() {
  const [own, last] = [sessionStorage, localStorage].map((storage) => JSON.parse(storage.getItem(KEY) ?? "null"));
  if (own) {
    Object.assign(state, own);
  } else if (last && !(last.token && (await isHeld(last.token)))) {
    // Only what is under way is worth taking up.
    Object.assign(state, last, {
      game: last.game?.result ? null : last.game,
      isWaiting: last.isWaiting && Boolean(last.choice?.tournament),
    });
  }
  if (state.game) state.game.legal = null;
}
