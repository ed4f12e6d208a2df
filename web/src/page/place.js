// Keeps the reader's place, in the address and through Back and a reload. The browser cannot keep the scroll
// position, as a view is drawn after it has loaded.

/** Safari throws after 100 changes of address in 30 seconds. These allow at most 80. */
const BURST = 20;
const REFILL_MS = 500;
const ADDRESS_KEY = "address";

/** When the changes so far will have been paid for, at one in each `REFILL_MS`. */
let paidAt = 0;
/** The change that waits for its turn. @type {number | undefined} */
let timer;
/** The latest address that was asked for, which may still wait. @type {{address: string, state: string | null} | null} */
let wanted = null;

/**
 * Replaces the address, at once unless it has been changing fast. A later call overrides one that waits.
 * @param {string} address from its path on @param {string | null} state
 */
export function replaceAddress(address, state) {
  clearTimeout(timer);
  wanted = { address, state };
  if (address === location.pathname + location.search + location.hash && state === history.state) return;
  const now = performance.now();
  const delay = paidAt - now - (BURST - 1) * REFILL_MS;
  if (delay > 0) {
    timer = setTimeout(() => replaceAddress(address, state), delay);
  } else {
    paidAt = Math.max(paidAt, now) + REFILL_MS;
    history.replaceState(state, "", address);
  }
}

function navigationType() {
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return entry?.type;
}

/**
 * Makes a reload land on the address that was last asked for. The browser picks the address to reload before
 * `pagehide`, so a change that still waits must go through the tab's storage. Call it before reading the address.
 */
export function keepAddress() {
  /** @type {typeof wanted} */
  const left = JSON.parse(sessionStorage.getItem(ADDRESS_KEY) ?? "null");
  sessionStorage.removeItem(ADDRESS_KEY);
  if (left && navigationType() === "reload") replaceAddress(left.address, left.state);
  addEventListener("pagehide", () => sessionStorage.setItem(ADDRESS_KEY, JSON.stringify(wanted)));
}

const key = () => `place ${location.pathname}${location.search}`;
const scrollers = () => [document.documentElement, ...document.querySelectorAll(".scroller")];

/** Call it once the view is first drawn. */
export function keepPlace() {
  if (navigationType() !== "navigate") {
    /** @type {[number, number][]} */
    const places = JSON.parse(sessionStorage.getItem(key()) ?? "[]");
    scrollers().forEach((element, index) => element.scrollTo(...(places[index] ?? [0, 0])));
  }
  history.scrollRestoration = "manual";
  addEventListener("pagehide", () =>
    sessionStorage.setItem(
      key(),
      JSON.stringify(scrollers().map((element) => [element.scrollLeft, element.scrollTop])),
    ),
  );
}
