// Where the tabs keep what they share. A second player keeps the same in their one tab.

/** @typedef {import("./tab.js").Stored} Stored */

const SECOND = "second player";
/** The others are JSON. */
const PLAIN_KEYS = ["holder", "name"];

export const isSecond = () => sessionStorage.getItem(SECOND) !== null;

const area = () => (isSecond() ? sessionStorage : localStorage);

export function useOwnStorage() {
  sessionStorage.setItem(SECOND, "yes");
}

/** @returns {Stored} */
export function read() {
  const storage = area();
  const [seat, account] = ["seat", "account"].map((key) => JSON.parse(storage.getItem(key) ?? "null"));
  return { holder: storage.getItem("holder"), name: storage.getItem("name"), seat, account };
}

/** @param {keyof Stored} key @param {Stored[keyof Stored]} value */
export function write(key, value) {
  if (value === null) area().removeItem(key);
  else area().setItem(key, PLAIN_KEYS.includes(key) ? String(value) : JSON.stringify(value));
}
