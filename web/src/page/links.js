// Where a game and a player are shown, and the links between the pages of a list.

import { html } from "./dom.js";

/** A report, which has no server, has addresses of its own. */
export const addresses = {
  ofGame: (/** @type {{id: string, x: string, o: string}} */ game) => `/game/${game.id}`,
  /** The address of the tournament on show, unless that is this page's own. */
  tournament: "",
  /** The games of a pair in that tournament. @param {string} player @param {string} opponent */
  ofGamesOf: (player, opponent) => `${addresses.tournament}?player=${player}&opponent=${opponent}`,
  // A browser takes a name of dots for a step in the path, unless more follows it.
  ofPlayer: (/** @type {string} */ name) => `/player/${name}${/^\.+$/.test(name) ? "%20" : ""}`,
};

/** @param {string} name @param {import("./dom.js").Attributes} [attributes] */
export const playerLink = (name, attributes) =>
  html("a", { class: "to-player", href: addresses.ofPlayer(name), ...attributes }, name);

/** The address of this page, with another query. @param {URLSearchParams} query */
export const withQuery = (query) => `${location.pathname}${String(query) ? "?" : ""}${query}`;

/** Links to the first page and the next. @param {string | null} next */
export function pageLinks(next) {
  const query = new URLSearchParams(location.search);
  const link = (/** @type {string} */ text, /** @type {string | null} */ from) => {
    const wanted = new URLSearchParams(query);
    if (from) wanted.set("from", from);
    else wanted.delete("from");
    return html("a", { class: "button", href: withQuery(wanted) }, text);
  };
  return html(
    "nav",
    { class: "pages", "aria-label": "Pages" },
    query.has("from") && link("« First page", null),
    next && link("Next page ›", next),
  );
}
