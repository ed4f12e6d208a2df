// As much of the protocol as the play page uses, in virtual time. It knows no rules: a game ends when it is told to.

export class ModelServer {
  /** These two are on disk. */
  keys = new Map();
  records = new Map();
  players = new Set();
  links = new Set();
  count = 0;

  connect() {
    const link = { inbox: [], player: null, isOpen: true };
    this.links.add(link);
    this.seat(link, this.add({ name: `guest-${++this.count}` }));
    return link;
  }

  add(fields) {
    const player = { token: null, link: null, game: null, wish: null, missed: [], ...fields };
    this.players.add(player);
    return player;
  }

  seat(link, player) {
    if (player.link && player.link !== link) this.hangUp(player.link, "replaced");
    if (link.player && link.player !== player) this.players.delete(link.player);
    link.player = player;
    player.link = link;
  }

  hangUp(link, goodbye) {
    if (goodbye) link.inbox.push(`BYE ${goodbye}`);
    if (link.player?.link === link) Object.assign(link.player, { link: null, wish: null });
    link.isOpen = false;
    this.links.delete(link);
  }

  /** Only accounts' rated games outlast it, and guests' names start again. */
  restart() {
    for (const link of this.links) this.hangUp(link);
    for (const player of this.players) {
      player.missed = [];
      if (!player.game?.isRated) this.players.delete(player);
    }
  }

  tell(player, ...lines) {
    player.link?.inbox.push(...lines);
  }

  show(player, extra) {
    const { id, opponent, isRated, tournament } = player.game;
    const status = `STATUS X ms=9000${isRated ? " rated=yes" : ""}${tournament ? ` tournament=${tournament}` : ""}`;
    this.tell(player, `START ${id} X ${opponent} size=3x3 k=3 rules=standard${extra}`, "BOARD ---/---/---");
    this.tell(player, "POSITION moves=", status, "TURN X ms=9000");
  }

  /** Gives a waiting player their game. */
  pair(player) {
    const { command, opponent } = player.wish;
    const tournament = command.match(/^ENTER (\w+)/)?.[1];
    const isRated = command.includes("rated") || tournament === "ladder";
    Object.assign(player, {
      game: { id: `g${++this.count}`, command, opponent, isRated, tournament },
      wish: null,
      missed: [],
    });
    this.show(player, "");
  }

  finish(player, winner, reason) {
    const { id, isRated } = player.game;
    const you = winner === "X" ? "win" : "loss";
    if (isRated) player.rating = 1000 + this.count;
    this.records.set(id, { winner, reason, you, isRated, name: player.name, rating: player.rating });
    const line = `RESULT ${winner} ${reason} you=${you} game=${id}${isRated ? ` rating=${player.rating}` : ""}`;
    Object.assign(player, { game: null, missed: [`${line} missed=yes`] });
    this.tell(player, line);
  }

  ratingOf(name) {
    return [...this.records.values()].filter((record) => record.name === name && record.isRated).pop()?.rating;
  }

  takeBack(link, player, verb) {
    this.seat(link, player);
    this.tell(player, `OK ${verb} ${player.name}`, ...player.missed);
    if (player.game) this.show(player, " resumed=yes");
  }

  take(link, command) {
    if (!link.isOpen) return;
    const { player } = link;
    const [verb, first, second] = command.split(" ");
    const say = (...lines) => this.tell(player, ...lines);
    const find = (test) => [...this.players].find(test);
    if (verb !== "MOVE") player.missed = [];
    if (["PLAY", "BOT", "ENTER"].includes(verb)) {
      if (player.game) return say("ERR in-game Finish this game first, or RESIGN.");
      if (first === "ladder" && !player.isAccount) return say("ERR denied Ladders are for accounts. Type LOGIN.");
      player.wish = { command, opponent: verb === "BOT" ? "house-easy" : "ben" };
      say(`OK ${verb}`);
      return verb === "BOT" ? this.pair(player) : say("WAITING");
    }
    switch (verb) {
      case "TOKEN":
        player.token ??= `token${++this.count}`;
        return say(`OK TOKEN ${player.token}`);
      case "RESUME": {
        const owner = find(({ token }) => token === first);
        if (owner === player) return say(`OK RESUME ${player.name}`);
        return owner ? this.takeBack(link, owner, verb) : say("ERR not-found No seat has that token.");
      }
      case "REGISTER":
        if (this.keys.has(first)) return say("ERR name-taken It is registered.");
        this.keys.set(first, `key${++this.count}`);
        Object.assign(player, { name: first, token: null, isAccount: true });
        return say(`OK REGISTER ${first} key=${this.keys.get(first)}`);
      case "LOGIN":
        if (this.keys.get(first) !== second) return say("ERR denied Wrong name or key.");
        return this.takeBack(
          link,
          find(({ name, isAccount }) => isAccount && name === first) ?? this.add({ name: first, isAccount: true }),
          verb,
        );
      case "NAME":
        player.name = first;
        return say(`OK NAME ${first}`);
      case "RESIGN":
      case "LEAVE":
        if (verb === "RESIGN" && !player.game) return say("ERR no-game You are not in a game.");
        player.wish = null;
        say(`OK ${verb}`);
        return player.game && this.finish(player, "O", "resign");
      case "RECORD": {
        const record = this.records.get(first);
        if (!record) return say("ERR not-found No finished game has that id.");
        const rated = record.isRated ? " rated=yes" : "";
        return say(
          `RECORD ${first} ${record.name} ben result=${record.winner} reason=${record.reason} moves=${rated}`,
          "OK RECORD",
        );
      }
      case "RATING":
        return say(`RATING ${first} ${this.ratingOf(first)} pool=3x3-k3-standard`, "OK RATING");
      case "STANDINGS": {
        const rating = first === "ladder" ? ` rating=${this.ratingOf(player.name) ?? 1500}` : "";
        return say(
          `STANDING 1 ${player.name} points=0${rating}`,
          `OK STANDINGS${player.hosts === first ? " host=yes" : ""}`,
        );
      }
      case "HOST":
        player.hosts = first;
        return say("OK HOST");
      case "TOURNAMENTS":
        return say(...(player.hosts ? [`TOURNAMENT ${player.hosts} host=yes`] : []), "OK TOURNAMENTS");
      default:
        return say(`OK ${verb}`);
    }
  }
}
