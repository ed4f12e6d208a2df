// The choice of a game, a name and a tournament.

import { board } from "../board.js";
import { button, buttonRow, html, remark, small } from "../dom.js";
import { playerLink } from "../links.js";
import { takesEntries, terms } from "../tournaments.js";
import { counted } from "../words.js";
import { CLOCKS, KINDS, form, loginForm, riskyButton, select, submit, textField } from "./fields.js";
import { notice } from "./game.js";
import { isRated } from "./seat.js";
import { ULTIMATE_RULE } from "./wording.js";

/** @typedef {import("../dom.js").Child} Child */
/** @typedef {import("./tab.js").Tab} Tab */
/** @typedef {import("./seat.js").Seat} Seat */
/**
 * What the server offers, from `/api/join` and `/api/overview`.
 * @typedef {{url: string | null, can_log_in: boolean, can_register: boolean, perfect_cells: number,
 *   tournaments: import("../tournaments.js").Summary[]}} Site
 */

const KEY = "settings";
const LEVELS = ["random", "easy", "medium", "hard", "perfect"];
/** The seconds for a move where nobody else must ask for the same, which outlast a phone's nap. */
const RELAXED_TURN = "900";
/** The fields of the form, as they were last left. @type {Record<string, string>} */
const settings = {
  kind: "classic",
  rows: "4",
  cols: "4",
  k: "4",
  rules: "standard",
  clock: "",
  side: "",
  rated: "",
  ...JSON.parse(localStorage.getItem(KEY) ?? "{}"),
};

/** @param {HTMLInputElement | HTMLSelectElement} field */
export const valueOf = (field) =>
  field instanceof HTMLInputElement && field.type === "checkbox" && !field.checked ? "" : field.value;

/** @param {HTMLInputElement | HTMLSelectElement} field */
export function noteSetting(field) {
  settings[field.name] = valueOf(field);
  localStorage.setItem(KEY, JSON.stringify(settings));
}

/** The options of the game that the form describes. @param {string} against @param {Seat} seat */
export function chosenOptions(against, seat) {
  const { kind, rows, cols, k, rules, clock, rated } = settings;
  const options = new URLSearchParams(
    KINDS.find(({ id }) => id === kind)?.options ?? { size: `${rows}x${cols}`, k, rules },
  );
  if (clock) options.set("clock", clock);
  else if (against !== "anyone") options.set("turn", RELAXED_TURN);
  if (rated && seat.isLoggedIn && against !== "computer") options.set("rated", "yes");
  return options;
}

export const chosenSide = () => (settings.side ? ` side=${settings.side}` : "");

/** The levels that play the game which the form describes. @param {Site} site */
function levels({ perfect_cells }) {
  const cells = { classic: 9, misere: 9, custom: Number(settings.rows) * Number(settings.cols) }[settings.kind];
  return LEVELS.filter((level) => level !== "perfect" || (cells ?? Infinity) <= perfect_cells);
}

/** @param {typeof KINDS[number]} kind */
function kindCard({ id, title, aim, side, sample }) {
  const setup = { rows: side, cols: side, k: 3, rules: id, tiebreak: null };
  const moves = sample.split(" ").map((digits) => /** @type {import("../board.js").Cell} */ ([...digits].map(Number)));
  return html(
    "label",
    { class: "card" },
    html("input", { type: "radio", class: "unseen", name: "kind", value: id, checked: settings.kind === id }),
    board({ setup, moves, line: [] }, null),
    html("strong", {}, title),
    small(aim),
  );
}

/** @param {string} label @param {string} name */
const number = (label, name) =>
  html("label", {}, label, html("input", { type: "number", name, min: 3, max: 26, value: settings[name] }));

/** @param {Seat} seat @param {boolean} mayLogIn */
const gameForm = ({ isLoggedIn }, mayLogIn) =>
  html(
    "form",
    { id: "settings" },
    html("div", { class: "kinds", role: "radiogroup", "aria-label": "The game" }, KINDS.map(kindCard)),
    html("p", { class: "quiet", hidden: settings.kind !== "ultimate" }, ULTIMATE_RULE),
    html(
      "div",
      { class: "fields", hidden: settings.kind !== "custom" },
      number("Rows", "rows"),
      number("Columns", "cols"),
      number("In a row", "k"),
      select(settings, "A line", "rules", [
        ["standard", "wins"],
        ["exact", "wins, if no longer"],
        ["misere", "loses"],
      ]),
    ),
    html(
      "div",
      { class: "fields" },
      select(settings, "Clock", "clock", [["", "Relaxed"], ...CLOCKS]),
      select(settings, "Your side", "side", [
        ["", "Take turns"],
        ["X", "X, first"],
        ["O", "O, second"],
      ]),
      html(
        "label",
        { class: "check", hidden: !mayLogIn },
        html("input", {
          type: "checkbox",
          name: "rated",
          value: "yes",
          checked: Boolean(settings.rated),
          disabled: !isLoggedIn,
        }),
        isLoggedIn ? "Rated, against people" : "Rated (log in first)",
      ),
    ),
  );

/** @param {string} title @param {(Child | Child[])[]} children */
const panel = (title, ...children) =>
  html("section", { class: "card panel", "data-key": title }, html("h2", {}, title), ...children);

/** @param {Tab} tab @param {Site} site @param {boolean} isLoggingOut */
function identity({ seat, world }, site, isLoggingOut) {
  const { account } = world.stored;
  const saved = account && [
    html(
      "p",
      {},
      `The key of ${account.name} is stored only in this browser. Write it down: you need it to log in again, here or elsewhere.`,
    ),
    html("details", { id: "key" }, html("summary", {}, "Show the key"), html("code", { class: "name" }, account.key)),
    buttonRow(riskyButton("logOut", "Log out", "I have the key. Forget it here", isLoggingOut)),
  ];
  const forms = [
    form(
      "name",
      textField("Your name", { name: "name", maxlength: 32 }),
      submit("NAME", "Use it"),
      site.can_register && !world.isSecond && submit("REGISTER", "Make an account"),
    ),
    !world.isSecond && loginForm(site),
  ];
  return panel(
    "You",
    html(
      "p",
      {},
      seat.isLoggedIn ? "Logged in as " : "Playing as ",
      html("strong", { class: "name", id: "name" }, playerLink(seat.name, { target: "_blank" })),
      world.isSecond && ", a second player until this tab is closed",
    ),
    seat.isLoggedIn ? [] : forms,
    saved ?? [],
  );
}

/** @param {import("../tournaments.js").Summary} summary */
function entry(summary) {
  const { name, kind, entrants } = summary;
  const details = small(
    `${terms(summary)} · ${counted(entrants, "entrant")}`,
    ` · ${kind}`,
    summary.accounts && ", for accounts",
  );
  return html(
    "div",
    { class: "entry", "data-key": name },
    html("div", {}, html("strong", { class: "name" }, name), details),
    button("enter", { class: "primary", "data-name": name, "aria-label": `Enter ${name}` }, "Enter"),
  );
}

/** @param {import("../tournaments.js").Summary[]} tournaments @param {Seat} seat */
function entries(tournaments, seat) {
  const own = seat.choice?.tournament;
  const rows = tournaments.filter((it) => takesEntries(it) || (it.state === "running" && it.name === own)).map(entry);
  return panel(
    "A tournament",
    html(
      "p",
      { class: "quiet", hidden: rows.length > 0 && seat.isLoggedIn },
      rows.length ? "Choose your name first." : "No tournament is open. To enter a private tournament, type its name.",
    ),
    rows,
    form("enter form", textField("Its name", { name: "name" }), submit("ENTER", "Enter")),
    buttonRow(button("openForm", {}, "Host a tournament")),
  );
}

/** @param {import("./seat.js").Choice} choice @param {Seat} seat */
function offerInWords(choice, { isLoggedIn }) {
  const [what, advice] = isRated(choice)
    ? ["A rated game against a friend.", "It needs an account."]
    : ["A game against a friend.", "You may give your name first."];
  return isLoggedIn ? what : `${what} ${advice}`;
}

/** Why joining is likely to be refused. @param {Tab} tab @param {import("./link.js").Line | undefined} listing */
function joinWarning({ link }, listing) {
  if (link.phase !== "ready") return null;
  if (!listing) return "No public tournament of this name is open. It may be over.";
  const { state, kind, entered } = listing.fields;
  const isClosed = state === "running" && !entered && kind !== "swiss" && kind !== "ladder";
  return isClosed ? "It has begun, and takes no more entrants." : null;
}

/** What a tournament's link leads to: a name, and one button. @param {Tab} tab @param {Site} site @param {string} tournament */
function joinView(tab, site, tournament) {
  const { seat, world, listed } = tab;
  const listing = listed.find(({ words }) => words[0].toLowerCase() === tournament.toLowerCase());
  const lacksAccount = listing?.fields.accounts === "yes" && !seat.isLoggedIn;
  const field = textField("Your name", {
    name: "name",
    maxlength: 32,
    value: world.stored.name,
    autocapitalize: "words",
  });
  const attributes = { type: "submit", class: "primary", "data-account": lacksAccount && site.can_register };
  return html(
    "section",
    { class: "card waiting join-card", "data-key": "join" },
    html("h1", { class: "name" }, `Join ${tournament}`),
    html("p", { class: "strong" }, joinWarning(tab, listing)),
    seat.isLoggedIn && html("p", {}, "You are ", html("strong", { class: "name" }, seat.name)),
    form("name", !seat.isLoggedIn && field, button("accept", attributes, "Join")),
    lacksAccount &&
      remark(
        "This tournament needs an account. ",
        site.can_register && "Joining makes an account with this name, and stores its key in this browser.",
      ),
    notice(tab),
    !seat.isLoggedIn && loginForm(site),
    buttonRow(
      html("a", { class: "button", href: `/tournament/${encodeURIComponent(tournament)}` }, "Watch"),
      button("decline", {}, "Other games"),
    ),
  );
}

/** @param {Tab} tab @param {Site} site @param {boolean} isLoggingOut */
export function menuView(tab, site, isLoggingOut) {
  const { offer, seat, world } = tab;
  if (offer?.choice.tournament) return joinView(tab, site, offer.choice.tournament);
  const you = identity(tab, site, isLoggingOut);
  const opponents = [
    panel(
      "The computer",
      html(
        "div",
        { class: "buttons levels" },
        levels(site).map((level) => button("computer", { class: "primary", "data-level": level }, level)),
      ),
      Boolean(settings.rated) && seat.isLoggedIn && remark("A game against the computer is never rated."),
    ),
    panel(
      "Somebody else",
      buttonRow(
        button("friend", { class: "primary" }, "Invite a friend"),
        button("anyone", { class: "primary" }, "Play whoever comes"),
      ),
    ),
  ];
  const rest = offer
    ? [
        panel(
          "Your invitation",
          html("p", { class: "name" }, offerInWords(offer.choice, seat)),
          buttonRow(button("accept", { class: "primary" }, "Join"), button("decline", {}, "Other games")),
        ),
        you,
      ]
    : [...opponents, you, entries(site.tournaments, seat)];
  return html(
    "section",
    { class: "menu", "data-key": "menu" },
    html("h1", { class: "unseen" }, "Play"),
    html("div", { class: "floating" }, notice(tab)),
    html(
      "div",
      { hidden: offer !== null || !seat.hosted.length },
      buttonRow(
        seat.hosted.map((name) => button("manage", { class: "primary name", "data-name": name }, `Run ${name}`)),
      ),
    ),
    html("div", { hidden: offer !== null }, gameForm(seat, site.can_log_in && !world.isSecond)),
    html("div", { class: "panels" }, rest),
  );
}
