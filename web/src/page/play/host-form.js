// The form that opens a tournament.

import { button, buttonRow, html, remark } from "../dom.js";
import { counted } from "../words.js";
import { GAMES_OF_A_PAIRING, estimate } from "./estimate.js";
import { CLOCKS, KINDS, loginForm, select, textField } from "./fields.js";
import { notice } from "./game.js";
import { plainName } from "./wording.js";

/** @typedef {import("./menu.js").Site} Site */

/** Both outlast a minute's glance at another app. */
const TURN_SECONDS = 90;
const WAIT_SECONDS = 90;
/** @type {Record<string, [string, string]>} */
const FORMATS = {
  swiss: ["Swiss", "In each round, players with similar scores meet. People may join late."],
  "round-robin": ["Round robin", "Everyone plays everyone."],
  knockout: [
    "Knockout",
    "Losers drop out. A tied pairing is played again. If it is still tied, whoever joined first advances.",
  ],
  ladder: ["Ladder", "Players come and go, and each gets a rating. The ladder runs until you end it."],
};

/** The fields of the form. @type {Record<string, string>} */
export const hosting = {
  title: "cup",
  game: "classic",
  clock: "",
  format: "swiss",
  people: "16",
  accounts: "",
  own: "",
};

/** @param {Site} site */
const needsAccounts = ({ can_log_in }) => can_log_in && (hosting.format === "ladder" || Boolean(hosting.accounts));

const chosenKind = () => KINDS.find(({ id }) => id === hosting.game) ?? KINDS[0];

/** What the form asks for. @param {Site} site @returns {import("./wishes.js").MenuWish} */
export function hostingWish(site) {
  const { title, clock, format, own } = hosting;
  const options = [
    format,
    chosenKind().options?.replaceAll("&", " "),
    `turn=${TURN_SECONDS}`,
    clock && `clock=${clock}`,
    format !== "ladder" && `games=${GAMES_OF_A_PAIRING} wait=${WAIT_SECONDS}`,
    needsAccounts(site) && "accounts",
  ];
  const account = needsAccounts(site) ? own : undefined;
  return { type: "host", tournament: plainName(title), options: options.filter(Boolean).join(" "), account };
}

function length() {
  const people = Math.min(200, Math.max(2, Math.round(Number(hosting.people)) || 2));
  // Both clocks together bound a game.
  const limit = hosting.clock ? (2 * parseInt(hosting.clock)) / 60 : Infinity;
  const gameMinutes = Math.min(chosenKind().minutes, limit);
  const size = estimate(hosting.format, people, gameMinutes);
  if (!size) return `A ladder has no fixed length. A game takes about ${counted(Math.ceil(gameMinutes), "minute")}.`;
  return `${people} people play about ${counted(size.games, "game")}, in about ${counted(size.minutes, "minute")}.`;
}

/** @param {import("./tab.js").Tab} tab @param {Site} site */
function accounts({ seat }, site) {
  const isLadder = hosting.format === "ladder";
  const box = { type: "checkbox", name: "accounts", value: "yes", checked: needsAccounts(site), disabled: isLadder };
  const lacksAccount = needsAccounts(site) && !seat.isLoggedIn;
  return html(
    "div",
    { hidden: !site.can_log_in },
    html("label", { class: "check" }, html("input", { ...box, "data-key": String(isLadder) }), "Require accounts"),
    remark(
      isLadder && "A ladder needs accounts. ",
      "With accounts, the tournament goes on after a restart of the server. With guests, a restart ends it. ",
      site.can_register ? "A player gets an account by typing a name." : "The server's operator makes the accounts.",
    ),
    lacksAccount &&
      (site.can_register
        ? html("label", {}, "A name for your own account", textField("Your name", { name: "own", maxlength: 32 }))
        : remark("You need an account too. Log in below.")),
  );
}

/** @param {import("./tab.js").Tab} tab @param {Site} site */
export function hostFormView(tab, site) {
  const formats = Object.entries(FORMATS).filter(([id]) => id !== "ladder" || site.can_log_in);
  const games = KINDS.filter(({ options }) => options !== null);
  const people = { type: "number", name: "people", min: 2, max: 200, value: hosting.people };
  return html(
    "section",
    { class: "card hosting", "data-key": "hosting" },
    html("h1", {}, "Host a tournament"),
    html(
      "form",
      { id: "hosting" },
      html("label", {}, "Name", textField("Its name", { name: "title", maxlength: 32, value: hosting.title })),
      select(
        hosting,
        "Game",
        "game",
        games.map(({ id, title, aim }) => [id, `${title}: ${aim}`]),
      ),
      select(hosting, "Clock", "clock", [["", `${TURN_SECONDS} s a move`], ...CLOCKS]),
      select(
        hosting,
        "Format",
        "format",
        formats.map(([id, [text]]) => [id, text]),
      ),
      remark(FORMATS[hosting.format][1]),
      html("label", {}, "People you expect", html("input", people)),
      html("p", { id: "estimate", class: "strong", role: "status" }, length()),
      remark(
        `A move may take up to ${TURN_SECONDS} seconds, and an absent player has ${WAIT_SECONDS} seconds to come back for a game. `,
        `So somebody who has wandered off holds the others up for ${(TURN_SECONDS + WAIT_SECONDS) / 60} minutes at most.`,
      ),
      accounts(tab, site),
      notice(tab),
      buttonRow(
        button("host", { type: "submit", class: "primary" }, "Open the tournament"),
        button("closeForm", {}, "Cancel"),
      ),
    ),
    needsAccounts(site) && !tab.seat.isLoggedIn && loginForm(site),
  );
}
