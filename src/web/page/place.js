// Keeps the reader's place through Back and a reload. The browser cannot, as a view is drawn after it has loaded.

const key = () => `place ${location.pathname}${location.search}`;
const scrollers = () => [document.documentElement, ...document.querySelectorAll(".scroller")];

/** Call it once the view is first drawn. */
export function keepPlace() {
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (navigation?.type !== "navigate") {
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
