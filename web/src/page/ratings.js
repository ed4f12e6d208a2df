// The view of ratings.

import { code, footnote, html, placeholder, subtitle } from "./dom.js";
import { playerLink } from "./links.js";
import { cell, heading, table, who, whoHeading } from "./table.js";
import { counted, describe } from "./words.js";

/** @typedef {{name: string, setup: import("./board.js").Setup}} Pool */
/** @typedef {{place: number, name: string, rating: number, rd: number, games: number}} Rating */

/** @param {{has_store: boolean, pool: Pool, pools: Pool[], rated_players: number, ratings: Rating[]}} data */
export function ratings(data) {
  const chip = (/** @type {Pool} */ pool) =>
    html(
      "a",
      { href: `/ratings/${pool.name}`, "aria-current": pool.name === data.pool.name && "page" },
      describe(pool.setup),
    );
  const rows = data.ratings.map(({ place, name, rating, rd, games }) =>
    html("tr", {}, who(place, playerLink(name), rating), cell(`± ${2 * rd}`, "quiet"), cell(games)),
  );
  const advice = data.has_store
    ? [
        "Nobody is rated here yet. Make an account with ",
        code("REGISTER name"),
        ", and then ",
        code("PLAY rated"),
        ". A ladder has ratings of its own, under ",
        html("a", { href: "/tournaments" }, "Tournaments"),
        ".",
      ]
    : ["This server keeps no accounts, so it has no ratings."];
  const players = counted(data.rated_players, "rated player");
  return [
    html("h1", {}, "Ratings"),
    html("nav", { class: "chips", "aria-label": "Kinds of game" }, data.pools.map(chip)),
    rows.length
      ? html(
          "div",
          { class: "narrow" },
          subtitle(data.rated_players > rows.length ? `The best ${rows.length} of ${players}.` : `${players}.`),
          table("Ratings", [whoHeading("Rating"), heading("Margin"), heading("Games")], rows),
          footnote(
            "Everyone starts at 1500. There is a 95% chance that a player's true strength is within the margin of their rating. The margin shrinks as they play more games.",
          ),
        )
      : placeholder(advice),
  ];
}
