// One tab of the play page, as a state machine: an event goes in, and commands come out. It has no DOM, socket or clock.
//
// A browser is one player, whose seat is in its storage. One tab holds the seat and has the link. That is the tab that
// was last opened or looked at.

import { follow } from "./events.js";
import { greet } from "./greeting.js";
import { Link, parse } from "./link.js";
import {
  FRESH_MS,
  choiceInAddress,
  emptySeat,
  hasTimedOut,
  isAgainstComputer,
  isRated,
  isSamePlace,
  runningGame,
  takeUp,
} from "./seat.js";
import { isOver, refresh } from "./standing.js";
import { accept, again, asHost, betweenGames, inGame, learnKind } from "./wishes.js";
import { NOT_CONNECTED, lastResult } from "./wording.js";

/** @typedef {import("./seat.js").Seat} Seat */
/** @typedef {import("./seat.js").Account} Account */
/** @typedef {import("../board.js").Cell} Cell */
/** @typedef {import("./wishes.js").MenuWish} MenuWish */
/** What the tabs share. `holder` is the id of the tab that has the seat. @typedef {{holder: string | null, seat: Partial<Seat> | null, account: Account | null, name: string | null}} Stored */
/** All that a tab may look at. A second player has a storage of their own. @typedef {{now: number, random: number, isHidden: boolean, isSecond: boolean, stored: Stored}} World */
/**
 * `shown` is the tab's opening, its return to the screen or the network's return. `tick` is any other cause to look at the world.
 * @typedef {{type: "shown" | "tick" | "closing" | "opened" | "lost" | "playHere" | "beSecond" | "decline" | "logOut"}
 *   | {type: "form", isOpen: boolean} | {type: "host", wish: import("./wishes.js").HostWish}
 *   | {type: "message", text: string} | {type: "answer", isYes: boolean}
 *   | {type: "menu", wish: MenuWish} | {type: "game", wish: import("./wishes.js").GameWish}} Event
 */
/**
 * @typedef {import("./link.js").LinkCommand | {type: "clearAddress" | "useOwnStorage" | "callPlayer"}
 *   | {type: "store", key: keyof Stored, value: Stored[keyof Stored]}} Command
 */

/** How long a tournament's result is on show before the next game is asked for. */
const BETWEEN_GAMES_MS = 4000;
/** How long a wish waits for a link. Later, the player may no longer be looking. */
const WISH_MS = 20000;
/** A wait expires by the age of the stored seat, so an open tab stores it again this often. */
const RENEWAL_MS = 60000;

export class Tab {
  seat = emptySeat();
  holdsSeat = false;
  /** @type {Command[]} */
  commands = [];
  link = new Link((command) => this.commands.push(command));
  /** The seat as it was last stored. */
  saved = "";

  /** Whether the server speaks of this player yet, on this link. */
  isListening = false;
  /** Whether this link has been told of the seat's game. */
  isGameConfirmed = false;
  /** Whether this link has asked for the game that the player waits for. */
  hasAsked = false;
  /** A game that was running when last seen, and that a newer one has overtaken. @type {import("./seat.js").Game | null} */
  unsettled = null;

  /** The board, as in `BOARD`. @type {string[]} */
  rows = [];
  /** Null unless a move is owed and can be sent. @type {Cell[] | null} */
  legal = null;
  /** @type {Cell | null} */
  hint = null;
  /** @type {import("../clock.js").Clocks | null} */
  clocks = null;
  /** What the last opponent has done about another game. */
  intent = "undecided";
  nextGameAt = Infinity;
  /** The game after which another was refused, and is not asked for again unasked. */
  refusedAfter = "";

  /** The unfinished tournaments, as this link was told at its start. @type {import("./link.js").Line[]} */
  listed = [];
  /** The table of the tournament on show. @type {import("./standing.js").Table | null} */
  standings = null;
  standingsDueAt = 0;
  /** When the last game of a tournament that is over gives way to its table. */
  closingAt = Infinity;

  /** A wish that waits for the link. @type {MenuWish | null} */
  deferred = null;
  deferredAt = 0;
  /** A wish that the player must confirm, and the key that it would cost. @type {{wish: MenuWish & {name: string}, lostAccount: Account | null} | null} */
  doubt = null;
  hasNewKey = false;
  /** They stay until the player next does something. @type {string[]} */
  notices = [];
  /** A remark on this turn, which goes with the next move. */
  aside = "";
  /** For a screen reader, what has happened since it was last told. @type {string[]} */
  news = [];

  /** @param {string} id @param {string} search the query of its address @param {World} world */
  constructor(id, search, world) {
    this.id = id;
    this.world = world;
    const choice = choiceInAddress(search);
    if (!choice && new URLSearchParams(search).has("room"))
      this.tell("That invitation is damaged. Ask for the link again.");
    /** What the address asks for, until it is taken up or declined. A name or a login may have to come first. */
    this.offer = choice && { choice, needsTap: Boolean(choice.tournament) || isRated(choice), isAccepted: false };
    const query = new URLSearchParams(search);
    /** Whether the form for a new tournament is open. */
    this.isCreating = query.has("host");
    /** The tournament whose controls the address asks for, until this tab has the seat. */
    this.managed = query.get("manage");
  }

  /** @param {Event} event @param {World} world @returns {Command[]} */
  take(event, world) {
    this.world = world;
    this.link.now = world.now;
    if (this.holdsSeat && world.stored.holder !== this.id) this.standDown();
    if (this.holdsSeat) this.takeAsHolder(event);
    else this.takeAsBystander(event);
    if (this.holdsSeat) this.advance();
    if (this.link.phase !== "ready" && !this.isGameConfirmed) this.legal = null;
    const needsRenewal = this.seat.isWaiting && world.now >= this.seat.savedAt + RENEWAL_MS;
    if (this.holdsSeat && (needsRenewal || JSON.stringify(this.seat) !== this.saved)) this.save();
    return this.commands.splice(0);
  }

  /** What is on the screen. @returns {"ownInvitation" | "elsewhere" | "doubt" | "clash" | "hosting" | "game" | "event" | "waiting" | "menu"} */
  get view() {
    const { seat, offer } = this;
    if (!this.holdsSeat) return this.hasOpenedOwnInvitation ? "ownInvitation" : "elsewhere";
    if (this.doubt) return "doubt";
    if (offer && !isSamePlace(offer.choice, seat.choice))
      return runningGame(seat) && this.isGameConfirmed ? "clash" : "menu";
    if (offer && !runningGame(seat)) return "menu";
    if (this.isCreating && !runningGame(seat)) return "hosting";
    if (seat.game) return "game";
    if (seat.event) return "event";
    return seat.isWaiting && seat.choice ? "waiting" : "menu";
  }

  /** Whether something may come over the link that the player is waiting for, such as a rematch. */
  get needsLink() {
    const { game, isWaiting, savedAt } = this.seat;
    return isWaiting || (game !== null && (!game.result || this.world.now < savedAt + FRESH_MS));
  }

  /** Nobody would see a game of a ladder begin in a hidden tab. Other tournaments' must be asked for, or it is forfeited. */
  get mayAsk() {
    const { choice } = this.seat;
    return !(this.world.isHidden && choice?.tournament && choice.isLadder !== false);
  }

  /** Whether another tab waits for a friend at the very invitation that this one was opened with. */
  get hasOpenedOwnInvitation() {
    const { holder, seat } = this.world.stored;
    const isWaiting = holder !== null && seat?.isWaiting && !seat.choice?.isInvited;
    const choice = this.offer?.choice;
    return Boolean(isWaiting && choice?.invitation && !isRated(choice) && isSamePlace(choice, seat.choice));
  }

  /** @param {Cell} cell */
  isLegal([row, col]) {
    return this.legal?.some((legal) => legal[0] === row && legal[1] === col) ?? false;
  }

  /** @param {string} notice */
  tell(notice) {
    if (!this.notices.includes(notice)) this.notices.push(notice);
  }

  /** @template {keyof Stored} Key @param {Key} key @param {Stored[Key]} value */
  store(key, value) {
    this.world.stored[key] = value;
    this.commands.push({ type: "store", key, value });
  }

  /** Makes this the tournament that is shown between games. @param {string | null} name */
  showEvent(name) {
    if (name?.toLowerCase() === this.seat.event?.toLowerCase()) return;
    this.seat.event = name;
    Object.assign(this, { standings: null, standingsDueAt: 0 });
  }

  dropOffer() {
    this.offer = null;
    this.commands.push({ type: "clearAddress" });
  }

  /** Takes a finished game off the screen. A result that has not been seen stays in words. */
  putResultAside() {
    const { game } = this.seat;
    const isTakenBack = game?.result?.reason === "aborted" && isAgainstComputer(this.seat);
    if (game?.result && !game.isSeen && !isTakenBack) this.tell(lastResult(game.opponent, game.result));
    if (game?.result) this.seat.game = null;
  }

  save() {
    this.seat.savedAt = this.world.now;
    this.saved = JSON.stringify(this.seat);
    this.store("seat", this.seat);
  }

  /** @param {Event} event */
  takeAsBystander({ type }) {
    const { isHidden, stored } = this.world;
    const isFree = type === "tick" && stored.holder === null;
    if (type === "beSecond") {
      this.commands.push({ type: "useOwnStorage" });
      this.world = { ...this.world, isSecond: true, stored: { holder: null, seat: null, account: null, name: null } };
      if (this.offer) this.offer.isAccepted = true;
      this.takeSeat();
    } else if (type === "playHere" || ((type === "shown" || isFree) && !isHidden && !this.hasOpenedOwnInvitation)) {
      this.takeSeat();
    }
  }

  takeSeat() {
    const { now, stored } = this.world;
    this.seat = takeUp(stored.seat, now);
    Object.assign(this, { holdsSeat: true, saved: "", clocks: null, nextGameAt: Infinity, standings: null });
    if (this.managed && !runningGame(this.seat)) {
      this.putResultAside();
      this.showEvent(this.managed);
    }
    if (this.managed || this.isCreating) this.commands.push({ type: "clearAddress" });
    this.managed = null;
    this.store("holder", this.id);
    this.link.trouble = null;
    this.reconnect();
  }

  standDown() {
    Object.assign(this, { holdsSeat: false, deferred: null, doubt: null, notices: [], aside: "", hasNewKey: false });
    this.link.close();
    this.link.trouble = null;
  }

  reconnect() {
    this.isGameConfirmed = false;
    this.link.open();
  }

  /** @param {Event} event */
  takeAsHolder(event) {
    const { link, world } = this;
    if (["menu", "game", "host", "form", "answer", "decline", "logOut"].includes(event.type))
      Object.assign(this, { notices: [], aside: "" });
    switch (event.type) {
      case "opened":
        Object.assign(this, { isListening: false, hasAsked: false, intent: "undecided", aside: "" });
        link.opened(greet(this));
        break;
      case "message":
        for (const text of event.text.split(/\r?\n/)) if (text && link.phase !== "closed") this.hear(parse(text));
        break;
      case "lost":
        link.lose("lost", world.random);
        break;
      case "tick":
        link.tick(this.needsLink, world.random);
        break;
      case "shown":
        link.check();
        break;
      case "closing":
        this.save();
        this.store("holder", null);
        this.standDown();
        break;
      case "playHere":
        this.reconnect();
        break;
      case "decline":
        this.dropOffer();
        break;
      case "answer":
        this.deferred = event.isYes && this.doubt ? this.doubt.wish : null;
        Object.assign(this, { doubt: null, deferredAt: world.now });
        break;
      case "menu":
        Object.assign(this, { deferred: event.wish, deferredAt: world.now });
        if (link.isResting) this.reconnect();
        break;
      case "game":
        // It must not wait for the link, as the game may be another by then.
        if (link.phase === "ready") link.run(inGame(this, event.wish));
        else this.aside = NOT_CONNECTED;
        break;
      case "host":
        if (link.phase === "ready") link.run(asHost(this, event.wish));
        else this.aside = NOT_CONNECTED;
        break;
      case "form":
        this.isCreating = event.isOpen;
        break;
      case "logOut":
        this.logOut();
    }
    if (link.phase === "closed" || link.phase === "connecting") this.isGameConfirmed = false;
  }

  /** @param {import("./link.js").Line} line */
  hear(line) {
    const { link, seat, world } = this;
    if (line.keyword === "BYE") {
      // Only this browser's tabs know a guest's token, and of those this one holds the seat.
      const isMistake = line.words[0] === "replaced" && seat.token && !world.isSecond;
      link.lose(isMistake ? "lost" : line.words[0], world.random);
    } else if (!link.hear(line) && this.isListening) {
      follow(this, line);
    }
  }

  logOut() {
    if (runningGame(this.seat)) return;
    this.store("account", null);
    this.news.push("You are logged out.");
    if (!this.seat.isLoggedIn) return;
    Object.assign(this, { seat: emptySeat(), deferred: null });
    this.reconnect();
  }

  /** Does the next thing that is due without the player's doing anything. */
  advance() {
    const { link, seat, world } = this;
    this.settleOffer();
    if (seat.game?.result && !world.isHidden && this.view === "game") seat.game.isSeen = true;
    this.moveOnFromResult();
    if (world.now > this.deferredAt + WISH_MS) this.deferred = null;
    // A wish that needs no command leaves the link free for the next.
    if (link.isFree && this.deferred) {
      link.run(this.carryOut(this.deferred));
    }
    if (link.isFree && this.needsStandings) link.run(refresh(this));
    if (!link.isFree) return;

    const { choice, game } = seat;
    const { offer } = this;
    const awaitsNextGame = game?.result && choice?.tournament && choice.command && !seat.isWaiting;
    const goesOn = awaitsNextGame && !offer && this.mayAsk && !hasTimedOut(game) && this.refusedAfter !== game.id;
    this.nextGameAt = goesOn ? Math.min(this.nextGameAt, world.now + BETWEEN_GAMES_MS) : Infinity;
    if (choice?.tournament && choice.command && choice.isLadder === undefined && (game || this.hasAsked)) {
      link.run(learnKind(choice));
    } else if (runningGame(seat)) {
      return;
    } else if (offer) {
      const isKnown = seat.isLoggedIn || world.stored.name !== null;
      if (!world.isHidden && (offer.isAccepted || (isKnown && !offer.needsTap))) link.run(accept(this));
    } else if (seat.isWaiting && this.hasAsked && !this.mayAsk) {
      // A new link is in no queue. LEAVE would resign a game that has just begun.
      this.reconnect();
    } else if (this.mayAsk && (seat.isWaiting ? !this.hasAsked : world.now >= this.nextGameAt)) {
      link.run(again(this));
    }
  }

  /** In a tournament, a result gives way to the table once the next game is asked for, or a moment after the end. */
  moveOnFromResult() {
    const { seat, world } = this;
    const hasResult = seat.game?.result && seat.event && seat.choice?.tournament;
    const hasEnded = hasResult && seat.game?.isSeen && !seat.choice?.command;
    this.closingAt = hasEnded ? Math.min(this.closingAt, world.now + BETWEEN_GAMES_MS) : Infinity;
    if (hasResult && (seat.isWaiting || world.now >= this.closingAt)) this.putResultAside();
  }

  /** During a game, only a host has a use for the table. */
  get needsStandings() {
    const { seat, standings, world } = this;
    const isOfUse = !runningGame(seat) || !standings || standings.isHosted;
    const isDue = world.now >= this.standingsDueAt && !isOver(standings);
    return Boolean(seat.event) && !world.isHidden && isOfUse && isDue;
  }

  /** The wish stays deferred until it is done, so that the next link takes it up if this one is lost. @param {MenuWish} wish @returns {import("./link.js").Exchange} */
  *carryOut(wish) {
    yield* betweenGames(this, wish);
    if (this.deferred === wish) this.deferred = null;
  }

  /** An offer of the place where the player is already asks for nothing new. Any other wins over what is remembered. */
  settleOffer() {
    const { offer, seat, link } = this;
    if (!offer || !link.isFree) return;
    const isSame = isSamePlace(offer.choice, seat.choice) && Boolean(seat.choice?.command);
    if (isSame && (seat.isWaiting || (seat.game && !seat.game.isSeen))) {
      this.dropOffer();
    } else if (isSame && seat.choice?.invitation) {
      Object.assign(offer, { choice: seat.choice, isAccepted: offer.isAccepted || !offer.needsTap });
    } else if (!runningGame(seat)) {
      this.putResultAside();
    }
  }
}
