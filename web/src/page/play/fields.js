// The fields and buttons that several views have.

import { button, html, remark } from "../dom.js";

/** @typedef {import("../dom.js").Child} Child */

/** Each with a picture of a few moves, as digits of rows and columns, and a guess at the minutes of a game between people. */
export const KINDS = [
  { id: "classic", title: "Classic", aim: "3 in a row", options: "", minutes: 0.7, side: 3, sample: "11 00 02" },
  {
    id: "ultimate",
    title: "Ultimate",
    aim: "Nine boards in one",
    options: "rules=ultimate",
    minutes: 6,
    side: 9,
    sample: "44 35 17 53 71",
  },
  {
    id: "five",
    title: "Five in a row",
    aim: "On 15×15",
    options: "size=15",
    minutes: 5,
    side: 7,
    sample: "33 23 24 42 15 34",
  },
  {
    id: "exact",
    title: "Exactly five",
    aim: "Six is too many",
    options: "size=15&rules=exact",
    minutes: 5,
    side: 7,
    sample: "31 22 32 43 33 24 34 45 35",
  },
  {
    id: "misere",
    title: "Misère",
    aim: "3 in a row loses",
    options: "rules=misere",
    minutes: 0.7,
    side: 3,
    sample: "11 01 21",
  },
  {
    id: "custom",
    title: "Your own",
    aim: "Any size and rules",
    options: null,
    minutes: 2,
    side: 5,
    sample: "22 12 13",
  },
];

/** @type {[string, string][]} */
export const CLOCKS = [
  ["600+5", "10 min + 5 s"],
  ["180+2", "3 min + 2 s"],
  ["60+0", "1 min"],
];

/** @param {Record<string, string>} settings @param {string} label @param {string} name @param {[string, string][]} choices */
export const select = (settings, label, name, choices) =>
  html(
    "label",
    {},
    label,
    html(
      "select",
      { name },
      choices.map(([value, text]) => html("option", { value, selected: settings[name] === value }, text)),
    ),
  );

/** @param {string} label @param {import("../dom.js").Attributes} attributes */
export const textField = (label, attributes) =>
  html("input", {
    placeholder: label,
    "aria-label": label,
    required: true,
    pattern: ".*\\S.*",
    autocapitalize: "off",
    autocorrect: "off",
    spellcheck: "false",
    ...attributes,
  });

/** @param {string} key @param {Child[]} fields */
export const form = (key, ...fields) => html("form", { class: "fields", "data-key": key }, fields);

/** @param {string} command @param {string} text */
export const submit = (command, text) => html("button", { type: "submit", value: command }, text);

/**
 * A button for what cannot be undone. After a first tap it `isAsking` its `question`.
 * @param {string} action @param {string} text @param {string} question @param {boolean} isAsking
 */
export const riskyButton = (action, text, question, isAsking) =>
  button(action, { class: isAsking && "danger" }, isAsking ? question : text);

/** @param {import("./menu.js").Site} site */
export const loginForm = (site) =>
  html(
    "details",
    { "data-key": "login", hidden: !site.can_log_in },
    html("summary", {}, "Log in"),
    !site.can_register && remark("This server's operator makes the accounts, and gives out their keys."),
    form(
      "login",
      textField("Name", { name: "name", autocomplete: "username" }),
      textField("Key", { name: "key", type: "password", autocomplete: "current-password" }),
      submit("LOGIN", "Log in"),
    ),
  );
