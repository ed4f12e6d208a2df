// The play page's state machine, in histories that are written out and in seeded ones.

import assert from "node:assert/strict";
import { test } from "node:test";

import { estimate, swissRounds } from "../../web/src/page/play/estimate.js";
import { plainName } from "../../web/src/page/play/wording.js";
import { ModelBrowser } from "./model-browser.js";

const HISTORIES = 200;
const MINUTE_MS = 60000;
const BOT = { type: "choose", choice: { command: "BOT easy" } };
const INVITE = { type: "choose", choice: { command: "PLAY room=den", invitation: "room=den" } };
const ANYONE = { type: "choose", choice: { command: "PLAY" } };
const RATED = { type: "choose", choice: { command: "PLAY rated" } };
const LADDER = { type: "enter", tournament: "ladder" };
const REGISTER = { type: "register", name: "ann" };

/** A browser with one tab, in which these wishes have been carried out. */
function after(...wishes) {
  const browser = new ModelBrowser();
  const page = browser.open();
  for (const wish of wishes) {
    browser.wish(page, wish);
    browser.wait();
  }
  return { browser, page, server: browser.server };
}

function playing(...wishes) {
  const state = after(...wishes);
  const [player] = state.browser.busy;
  if (player.wish) state.server.pair(player);
  state.browser.wait();
  return { ...state, player };
}

test("a second tab takes the game over, and the first takes it back", () => {
  const { browser, page, player } = playing(INVITE);
  const second = browser.open();
  browser.wait();
  assert.deepEqual([page.tab.view, second.tab.seat.game.id], ["elsewhere", player.game.id]);
  browser.close(second, true);
  browser.show(page);
  browser.wait();
  assert.ok(page.tab.isLegal([0, 0]));
});

test("a game that was lost offline shows its result when the invitation is opened again", () => {
  const { browser, page, server, player } = playing(INVITE);
  browser.isCut = true;
  browser.wait(9250);
  assert.equal(page.tab.link.trouble, "lost");
  server.finish(player, "O", "timeout");
  browser.close(page);
  browser.isCut = false;
  const { tab } = browser.open("?room=den");
  browser.wait();
  assert.deepEqual([tab.view, tab.seat.game.result.reason, browser.busy], ["game", "timeout", []]);
});

test("a rated result and its rating are found after a restart", () => {
  const { browser, page, server, player } = playing(REGISTER, RATED);
  browser.close(page);
  server.finish(player, "X", "line");
  server.restart();
  const { tab } = browser.open();
  browser.wait();
  assert.deepEqual([tab.seat.game.result.you, Number(tab.seat.game.result.rating)], ["win", player.rating]);
});

test("a link asks before it ends a running game, and then wins", () => {
  const { browser, page } = playing(BOT);
  browser.close(page);
  const linked = browser.open("?enter=cup");
  browser.wait(5000);
  assert.equal(linked.tab.view, "clash");
  browser.send(linked, { type: "game", wish: { type: "resignAndAccept" } });
  browser.wait();
  assert.deepEqual([linked.tab.view, browser.busy[0].wish.command], ["event", "ENTER cup"]);
});

test("one's own invitation makes a second player only when asked to", () => {
  const { browser } = after(INVITE);
  const second = browser.open("?room=den");
  browser.wait(1000);
  assert.deepEqual([second.tab.view, browser.busy.length], ["ownInvitation", 1]);
  browser.send(second, { type: "beSecond" });
  browser.wait();
  assert.equal(browser.busy.length, 2);
});

test("an invitation outlasts another app, a restart and a closed tab", () => {
  const { browser, page, server } = after(INVITE);
  browser.show(null);
  server.restart();
  browser.wait(5000);
  assert.equal(browser.busy[0].wish.command, "PLAY room=den");
  browser.close(page);
  const { tab } = browser.open();
  browser.wait();
  assert.deepEqual([tab.view, browser.busy[0].wish.command], ["waiting", "PLAY room=den"]);
});

test("a closed tab's wait lasts 15 minutes, or 12 hours for a friend or a tournament", () => {
  for (const [wish, minutes] of [
    [ANYONE, 15],
    [INVITE, 12 * 60],
    [{ type: "enter", tournament: "cup" }, 12 * 60],
  ]) {
    for (const [away, view, waiting] of [
      [minutes - 1, wish.tournament ? "event" : "waiting", 1],
      [minutes + 1, "menu", 0],
    ]) {
      const { browser, page } = after(wish);
      browser.close(page);
      browser.now += away * MINUTE_MS;
      const { tab } = browser.open();
      browser.wait();
      assert.deepEqual([tab.view, browser.busy.length], [view, waiting], `after ${away} minutes`);
    }
  }
});

test("a wait does not expire while its tab is open", () => {
  const { browser } = after(ANYONE);
  browser.wait(20 * MINUTE_MS);
  const { tab } = browser.open();
  browser.wait();
  assert.deepEqual([tab.view, browser.busy.length], ["waiting", 1]);
});

test("a seat from the first release brings back its running game, but no result that was already shown", () => {
  for (const isOver of [false, true]) {
    const { browser, page, server, player } = playing(REGISTER, RATED);
    if (isOver) server.finish(player, "X", "line");
    browser.wait();
    browser.close(page);
    server.restart();
    const seat = JSON.parse(browser.storage.get("seat"));
    delete seat.savedAt;
    delete seat.game.isSeen;
    browser.storage.set("seat", JSON.stringify(seat));
    const { tab } = browser.open();
    browser.wait();
    assert.deepEqual([tab.view, tab.seat.name, tab.notices], [isOver ? "menu" : "game", "ann", []]);
  }
});

test("friends whose game is lost in a crash wait for each other again", () => {
  const { browser, page, server } = playing(INVITE);
  server.restart();
  browser.wait(2000);
  assert.deepEqual([page.tab.view, browser.busy[0].wish.command], ["waiting", "PLAY room=den"]);
  assert.match(page.tab.notices[0], /no result/);
});

test("a dead connection shows while a rematch may come", () => {
  const { browser, page, server, player } = playing(INVITE);
  server.finish(player, "X", "line");
  browser.wait();
  browser.isCut = true;
  browser.wait(9250);
  assert.equal(page.tab.link.trouble, "lost");
});

test("a move that is taken back is no game to report", () => {
  const { browser, page, player } = playing(BOT);
  player.link.inbox.push(`RESULT NONE aborted you=none game=${player.game.id}\nSTART next X house-easy size=3x3 k=3`);
  browser.wait();
  assert.deepEqual([page.tab.seat.game.id, page.tab.notices], ["next", []]);
});

test("a hidden tab stays out of a ladder's queue, but plays on in a round robin", () => {
  for (const [tournament, hiddenFrom, waiting] of [
    ["ladder", 1000, 0],
    ["ladder", 6000, 0],
    ["cup", 1000, 1],
  ]) {
    const { browser, page, server, player } = playing(REGISTER, { type: "enter", tournament });
    server.finish(player, "X", "line");
    browser.wait(hiddenFrom);
    browser.show(null);
    browser.wait(60000);
    assert.equal(browser.busy.length, waiting);
    browser.show(page);
    browser.wait(5000);
    assert.equal(browser.busy[0].wish.command, `ENTER ${tournament}`);
  }
});

test("the score goes on through a restart, and counts each game once", () => {
  const { browser, page, server, player } = playing(INVITE);
  server.finish(player, "X", "line");
  browser.wait();
  server.restart();
  browser.wish(page, { type: "again" });
  browser.wait(2000);
  const [again] = browser.busy;
  server.pair(again);
  server.finish(again, "O", "line");
  browser.wait();
  const { tab } = browser.open();
  browser.wait();
  assert.deepEqual([tab.seat.score.wins, tab.seat.score.losses], [1, 1]);
});

test("logging out logs every tab out", () => {
  const { browser, page } = after(REGISTER);
  const second = browser.open();
  browser.wait();
  browser.send(second, { type: "logOut" });
  browser.show(page);
  browser.wait();
  assert.deepEqual([page.tab.seat.isLoggedIn, page.tab.world.stored.account], [false, null]);
  assert.match(page.tab.seat.name, /^guest-/);
});

test("a stored key is replaced only after a warning that shows it", () => {
  const { browser, page, server } = after(REGISTER);
  const { account } = page.tab.world.stored;
  server.keys.clear();
  server.restart();
  browser.wait(2000);
  browser.wish(page, { type: "register", name: "bo" });
  browser.wait();
  assert.deepEqual([page.tab.doubt.lostAccount, page.tab.world.stored.account], [account, account]);
  browser.send(page, { type: "answer", isYes: true });
  browser.wait();
  assert.equal(page.tab.world.stored.account.name, "bo");
});

test("an invited friend may give a name first, which is made plain", () => {
  const browser = new ModelBrowser();
  const page = browser.open("?room=den");
  browser.wait(1000);
  assert.deepEqual(browser.busy, []);
  browser.wish(page, { type: "accept", name: "José" });
  browser.wait();
  assert.equal(browser.busy[0].name, "Jose");
  assert.deepEqual([" Siobhán  O'Neil ", "Groß-Ø", "李"].map(plainName), ["Siobhan_ONeil", "Gross-O", ""]);
});

test("a host is still the host in a new tab, and asks for the table only while it is in sight", () => {
  const { browser, page } = after({ type: "host", tournament: "cup", options: "swiss" });
  browser.close(page, true);
  const reopened = browser.open();
  browser.wait();
  assert.deepEqual([reopened.tab.view, reopened.tab.standings.isHosted], ["event", true]);

  const sent = [];
  browser.onCommand = (_, { line }) => line && sent.push(line);
  browser.send(reopened, { type: "host", wish: { verb: "REMOVE", entrant: "ben" } });
  browser.wait();
  browser.show(null);
  browser.wait(MINUTE_MS);
  assert.deepEqual(sent, ["REMOVE cup ben", "STANDINGS cup"]);
});

test("a player is called to a tournament's game, but not to one that they come back to", () => {
  const { browser, page, server } = after({ type: "enter", tournament: "cup" });
  let calls = 0;
  browser.onCommand = (_, { type }) => (calls += Number(type === "callPlayer"));
  server.pair(browser.busy[0]);
  browser.wait();
  browser.close(page);
  browser.open();
  browser.wait();
  assert.equal(calls, 1);
});

test("the form's estimate counts the games that the daemon will ask for", () => {
  assert.deepEqual([2, 3, 6, 7, 9, 11, 16, 17, 200].map(swissRounds), [1, 3, 3, 4, 5, 6, 6, 7, 10]);
  const games = ["round-robin", "swiss", "knockout", "ladder"].map((format) => estimate(format, 15, 1)?.games);
  assert.deepEqual(games, [210, 84, 28, undefined]);
});

/** Numbers from 0 to 1 that depend only on the seed. */
function randomNumbers(seed) {
  let state = seed * 7919 + 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

function history(seed) {
  const random = randomNumbers(seed);
  const any = (items) => [...items][Math.floor(random() * [...items].length)];
  const { browser, server } = seed % 2 ? after(REGISTER) : after();
  /** The games that a tab has shown as running, and those whose result it has shown. */
  const [known, told] = [new Set(), new Set()];
  const send = browser.send.bind(browser);
  browser.send = (page, event) => {
    const { tab } = page;
    const before = tab.holdsSeat ? tab.seat.game : tab.world.stored.seat?.game;
    send(page, event);
    const { game } = tab.seat;
    if (!tab.holdsSeat) return;
    if (game && !game.result) known.add(game.id);
    if (game?.result) {
      const record = server.records.get(game.id);
      assert.equal(game.result.you, record.you);
      assert.equal(Boolean(game.result.rating), record.isRated);
      if (tab.view === "game" && page === browser.front) told.add(game.id);
    }
    if (before && tab.notices.some((notice) => notice.includes("your last game"))) told.add(before.id);
  };
  browser.onCommand = (page, command, event) => {
    if (command.type !== "send") return;
    assert.ok(!(command.line === "ENTER ladder" && page !== browser.front), "a hidden tab asked for a ladder's game");
    assert.ok(command.line !== "RESIGN" || event.type === "game", "it resigned unasked");
  };

  const inFront = (act) => () => browser.front && act(browser.front);
  const deeds = [
    () => browser.open(any(["", "", "?room=den", "?room=other", "?enter=ladder"])),
    () => browser.pages.size && browser.close(any(browser.pages), random() < 0.3),
    () => browser.show(any([null, ...browser.pages])),
    () => (browser.isCut = random() < 0.4),
    () => random() < 0.3 && server.restart(),
    inFront(
      (page) =>
        page.tab.view === "menu" &&
        browser.wish(page, page.tab.offer ? { type: "accept" } : any([BOT, INVITE, LADDER])),
    ),
    inFront((page) => page.tab.view === "event" && browser.wish(page, any([LADDER, { type: "leave" }]))),
    inFront((page) => page.tab.view === "game" && page.tab.seat.game.result && browser.wish(page, { type: "again" })),
    inFront(
      (page) =>
        page.tab.view === "clash" &&
        browser.send(page, any([{ type: "decline" }, { type: "game", wish: { type: "resignAndAccept" } }])),
    ),
    () => browser.busy.filter(({ wish }) => wish).forEach((player) => server.pair(player)),
    () => browser.busy.filter(({ game }) => game).forEach((player) => server.finish(player, any("XO"), "line")),
    () => browser.step(),
    () => [1, 2, 3, 4, 5].forEach(() => browser.step()),
    () => browser.wait(any([0, 0, 1000, 10000])),
    () => browser.wait(),
  ];
  // Most of the time goes to playing, so that the troubles meet games.
  deeds.push(...deeds.slice(5), ...deeds.slice(5, 10));
  for (let count = 0; count < 150; count++) any(deeds)();

  browser.isCut = false;
  const { tab } = browser.open();
  browser.wait(1000);
  const games = browser.busy.filter(({ game }) => game).map(({ game }) => game.id);
  assert.deepEqual(
    games,
    tab.seat.game && !tab.seat.game.result ? [tab.seat.game.id] : [],
    "a running game is out of reach",
  );
  assert.ok(browser.busy.length <= 1, "the browser has become two players");
  const last = [...known].pop();
  assert.ok(!server.records.has(last) || told.has(last), "a result was never shown");
  return known.size;
}

test("no history of tabs, cuts and restarts loses a game or its result", () => {
  let games = 0;
  for (let seed = 1; seed <= HISTORIES; seed++) {
    try {
      games += history(seed);
    } catch (error) {
      throw new Error(`seed ${seed}`, { cause: error });
    }
  }
  assert.ok(games > HISTORIES, `only ${games} games were played`);
});
