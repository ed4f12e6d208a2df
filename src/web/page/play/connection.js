// The WebSocket: commands matched with their answers, other lines passed on, and a lost link found again.

/** A line from the server. @typedef {{keyword: string, words: string[], fields: Record<string, string | undefined>}} Line */
/** The answer to a command. `text` is what an error says to a person. @typedef {Line & {ok: boolean, text: string}} Answer */
/**
 * @typedef {object} Listener
 * @property {() => Promise<void>} greet runs first on each new link
 * @property {(line: Line) => void} take is given each line that is no answer
 * @property {() => void} settle is called after each batch of lines, and when the link changes
 */

const ANSWER_MS = 10000;
/** After a sleep, a link that looks open is often dead. */
const ANSWER_AFTER_SLEEP_MS = 2500;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;

/** The link was lost before a command was answered. */
export class LinkLost extends Error {}

/** @param {string} text @returns {Line} */
function parse(text) {
  const [keyword, ...words] = text.split(" ");
  return {
    keyword,
    words,
    fields: Object.fromEntries(words.filter((word) => word.includes("=")).map((word) => word.split("="))),
  };
}

export class Connection {
  /** @type {WebSocket | null} */
  socket = null;
  /** @type {{resolve: (answer: Answer) => void, reject: (error: Error) => void, timer: number}[]} */
  unanswered = [];
  /** Settles once the greeting is over. @type {Promise<void>} */
  greeting = Promise.resolve();
  /** Why there is no link: a goodbye, or "lost". Null once there is one. @type {string | null} */
  trouble = null;
  retryMs = FIRST_RETRY_MS;
  retryTimer = 0;

  /** @param {Listener} listener */
  constructor(listener) {
    this.listener = listener;
    document.addEventListener("visibilitychange", () => document.hidden || this.check());
    addEventListener("online", () => this.check());
  }

  /** After these goodbyes, only the player asks for another link. */
  get isResting() {
    return this.trouble === "idle" || this.trouble === "replaced";
  }

  open() {
    this.drop();
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws`);
    this.socket = socket;
    this.retryTimer = setTimeout(() => this.lose("lost"), ANSWER_MS);
    socket.onclose = () => this.lose("lost");
    socket.onmessage = ({ data }) => this.receive(data);
    this.greeting = new Promise((resolve) => {
      socket.onopen = () => {
        clearTimeout(this.retryTimer);
        resolve(this.greet());
      };
    });
  }

  async greet() {
    try {
      await this.listener.greet();
      this.trouble = null;
      this.retryMs = FIRST_RETRY_MS;
      this.listener.settle();
    } catch (error) {
      if (!(error instanceof LinkLost)) throw error;
    }
  }

  /** Waits for a link on which the player's own commands can go. */
  ready() {
    if (!this.socket) this.open();
    return this.greeting;
  }

  /** @param {string} command @returns {Promise<Answer>} */
  ask(command, patience = ANSWER_MS) {
    return new Promise((resolve, reject) => {
      if (this.socket?.readyState !== WebSocket.OPEN) return reject(new LinkLost());
      // What is typed, or comes in a link, stays within its one command.
      this.socket.send(command.replace(/\s+/g, " "));
      this.unanswered.push({ resolve, reject, timer: setTimeout(() => this.lose("lost"), patience) });
    });
  }

  check() {
    if (this.socket?.readyState === WebSocket.OPEN) this.ask("PING", ANSWER_AFTER_SLEEP_MS).catch(() => {});
    else if (!this.isResting) this.open();
  }

  /** @param {string} message */
  receive(message) {
    for (const line of message.split(/\r?\n/).map(parse)) {
      if (line.keyword === "BYE") return this.lose(line.words[0]);
      if (line.keyword === "OK" || line.keyword === "ERR") {
        const asked = this.unanswered.shift();
        clearTimeout(asked?.timer);
        asked?.resolve({ ...line, ok: line.keyword === "OK", text: line.words.slice(1).join(" ") });
      } else {
        this.listener.take(line);
      }
    }
    this.listener.settle();
  }

  /** @param {string} trouble */
  lose(trouble) {
    this.drop();
    this.trouble = trouble;
    if (!this.isResting) {
      // A class that has lost one server does not come back in one instant.
      this.retryTimer = setTimeout(() => this.open(), this.retryMs * (0.5 + Math.random()));
      this.retryMs = Math.min(2 * this.retryMs, LAST_RETRY_MS);
    }
    this.listener.settle();
  }

  drop() {
    clearTimeout(this.retryTimer);
    for (const { reject, timer } of this.unanswered.splice(0)) {
      clearTimeout(timer);
      reject(new LinkLost());
    }
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = null;
  }
}
