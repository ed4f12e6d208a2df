// One browser's tabs, its storage and its network, around a model server.

import { Tab } from "../../web/src/page/play/tab.js";
import { ModelServer } from "./model-server.js";

const TICK_MS = 250;

export class ModelBrowser {
  server = new ModelServer();
  storage = new Map();
  pages = new Set();
  /** The page on the screen, if any is. */
  front = null;
  now = 1e12;
  /** While it is true, packets vanish and no socket notices. */
  isCut = false;
  opened = 0;
  /** Is told of each command, with the page that gave it. */
  onCommand = () => {};

  world(page) {
    const storage = page.storage ?? this.storage;
    const keys = ["holder", "seat", "account", "name"];
    const stored = Object.fromEntries(keys.map((key) => [key, JSON.parse(storage.get(key) ?? "null")]));
    return { now: this.now, random: 0.5, isHidden: page !== this.front, isSecond: Boolean(page.storage), stored };
  }

  open(search = "") {
    const page = { socket: null, storage: null };
    page.tab = new Tab(`tab${++this.opened}`, search, this.world(page));
    this.pages.add(page);
    this.show(page);
    return page;
  }

  /** Brings a page to the front, or with null switches to another app. */
  show(page) {
    const before = this.front;
    this.front = page;
    if (this.pages.has(before)) this.send(before, { type: "tick" });
    if (page) this.send(page, { type: "shown" });
  }

  /** A tab that `crashes` gets no last event. */
  close(page, crashes = false) {
    if (!crashes) this.send(page, { type: "closing" });
    this.dropSocket(page);
    this.pages.delete(page);
    if (this.front === page) this.front = null;
  }

  dropSocket(page) {
    if (page.socket?.link && !this.isCut) this.server.hangUp(page.socket.link);
    page.socket = null;
  }

  send(page, event) {
    for (const command of page.tab.take(event, this.world(page))) {
      this.onCommand(page, command, event);
      if (command.type === "connect") page.socket = { link: null, outbox: [], isDead: false };
      if (command.type === "close") this.dropSocket(page);
      if (command.type === "send") page.socket.outbox.push(command.line);
      if (command.type === "store") (page.storage ?? this.storage).set(command.key, JSON.stringify(command.value));
      if (command.type === "useOwnStorage") page.storage = new Map();
    }
  }

  wish(page, wish) {
    this.send(page, { type: "menu", wish });
  }

  /** Moves one packet of each page, and tells whether there was any. */
  step() {
    let hasMoved = false;
    for (const page of this.pages) {
      const { socket } = page;
      if (socket) socket.isDead ||= this.isCut;
      if (!socket || socket.isDead) continue;
      if (!socket.link) {
        socket.link = this.server.connect();
        this.send(page, { type: "opened" });
      } else if (socket.link.inbox.length) {
        this.send(page, { type: "message", text: socket.link.inbox.shift() });
      } else if (!socket.link.isOpen) {
        page.socket = null;
        this.send(page, { type: "lost" });
      } else if (socket.outbox.length) {
        this.server.take(socket.link, socket.outbox.shift());
      } else {
        continue;
      }
      hasMoved = true;
    }
    return hasMoved;
  }

  /** Lets time pass, with all packets delivered in between. */
  wait(ms = 0) {
    for (const end = this.now + ms; ; this.now += TICK_MS) {
      for (const page of this.pages) this.send(page, { type: "tick" });
      for (let steps = 0; this.step(); steps++) if (steps > 1000) throw new Error("the page never comes to rest");
      if (this.now >= end) return;
    }
  }

  /** The server's players who wait or play. */
  get busy() {
    return [...this.server.players].filter(({ game, wish }) => game || wish);
  }
}
