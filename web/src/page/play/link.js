// One tab's link to the server, with no socket: which answers are owed, when it counts as lost, and when to try again.

/** A line from the server. @typedef {{keyword: string, words: string[], fields: Record<string, string | undefined>}} Line */
/** The answer to a command, with the data lines that came before it. @typedef {Line & {ok: boolean, data: Line[]}} Answer */
/**
 * An exchange with the server. It yields each command, and is resumed with the answer.
 * @template [Result=void]
 * @typedef {Generator<string, Result, Answer>} Exchange
 */
/** @typedef {{type: "connect" | "close"} | {type: "send", line: string}} LinkCommand */

/** After this long a silence it asks for a sign of life. With the wait for that, a dead link shows within 10 seconds. */
const QUIET_MS = 3000;
const ANSWER_MS = 6000;
/** After a sleep, a link that looks open is often dead. */
const ANSWER_AFTER_SLEEP_MS = 2500;
const CONNECT_MS = 8000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;
const DATA_KEYWORDS = ["RECORD", "RATING", "STANDING", "TOURNAMENT"];

/** @param {string} text @returns {Line} */
export function parse(text) {
  const [keyword, ...words] = text.split(" ");
  const pairs = words.filter((word) => word.includes("=")).map((word) => word.split("="));
  return { keyword, words, fields: Object.fromEntries(pairs) };
}

export class Link {
  /** It is `ready` once the player is known and the server has said how they stand. @type {"closed" | "connecting" | "greeting" | "ready"} */
  phase = "closed";
  /** Why it was lost: a goodbye, or "lost". Null once it is ready again. @type {string | null} */
  trouble = null;
  /** For each unanswered command, the exchange that waits for it, if any does. @type {(Exchange | null)[]} */
  waiting = [];
  /** @type {Line[]} */
  data = [];
  now = 0;
  heardAt = 0;
  /** When it gives up on the server or, while it is closed, tries again. */
  deadline = Infinity;
  retryMs = FIRST_RETRY_MS;

  /** @param {(command: LinkCommand) => void} output */
  constructor(output) {
    this.output = output;
  }

  /** Whether the player's next wish can go out. */
  get isFree() {
    return this.phase === "ready" && this.waiting.every((exchange) => exchange === null);
  }

  /** After these goodbyes, only the player asks for another link. */
  get isResting() {
    return this.phase === "closed" && (this.trouble === "idle" || this.trouble === "replaced");
  }

  open() {
    this.close();
    this.phase = "connecting";
    this.deadline = this.now + CONNECT_MS;
    this.output({ type: "connect" });
  }

  /** Exchanges that are under way end here, unfinished. */
  close() {
    if (this.phase !== "closed") this.output({ type: "close" });
    Object.assign(this, { phase: "closed", waiting: [], data: [], deadline: Infinity });
  }

  /** @param {string} trouble @param {number} random from 0 to 1, so that a class does not come back in one instant */
  lose(trouble, random) {
    this.close();
    this.trouble = trouble;
    if (this.isResting) return;
    this.deadline = this.now + this.retryMs * (0.5 + random);
    this.retryMs = Math.min(2 * this.retryMs, LAST_RETRY_MS);
  }

  /** Takes the opening of the socket, and begins the `greeting`. @param {Exchange} greeting */
  opened(greeting) {
    Object.assign(this, { phase: "greeting", deadline: Infinity, heardAt: this.now });
    this.run(greeting);
  }

  greeted() {
    Object.assign(this, { phase: "ready", trouble: null, retryMs: FIRST_RETRY_MS });
  }

  /** Goes on with an exchange until it has a command to send. @param {Exchange} exchange @param {[] | [Answer]} answer */
  run(exchange, ...answer) {
    const next = exchange.next(...answer);
    if (!next.done) this.send(next.value, exchange);
  }

  /** @param {string} command @param {Exchange | null} exchange */
  send(command, exchange, patience = ANSWER_MS) {
    this.waiting.push(exchange);
    this.deadline = Math.min(this.deadline, this.now + patience);
    // What is typed, or comes in an address, stays within its one command.
    this.output({ type: "send", line: command.replace(/\s+/g, " ") });
  }

  /** Takes a line, and tells whether it was an answer or part of one. @param {Line} line */
  hear(line) {
    const isAnswer = line.keyword === "OK" || line.keyword === "ERR";
    const exchange = isAnswer ? this.waiting.shift() : null;
    this.heardAt = this.now;
    this.deadline = this.waiting.length ? this.now + ANSWER_MS : Infinity;
    if (DATA_KEYWORDS.includes(line.keyword)) return this.data.push(line) > 0;
    if (!isAnswer) return false;
    const data = this.data.splice(0);
    if (exchange) this.run(exchange, { ...line, ok: line.keyword === "OK", data });
    return true;
  }

  /** Lets time pass. Only a link that `isNeeded` is probed, so that the server can close an idle one. @param {boolean} isNeeded @param {number} random */
  tick(isNeeded, random) {
    if (this.now >= this.deadline) {
      if (this.phase === "closed") this.open();
      else this.lose("lost", random);
    } else if (isNeeded && this.phase === "ready" && !this.waiting.length && this.now >= this.heardAt + QUIET_MS) {
      this.send("PING", null);
    }
  }

  /** Finds out quickly whether it has outlasted a sleep or a change of network. */
  check() {
    if (this.phase === "ready") this.send("PING", null, ANSWER_AFTER_SLEEP_MS);
    else if (this.phase === "closed" && !this.isResting) this.open();
  }
}
