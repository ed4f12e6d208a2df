// A bot that connects to a daemon over a socket, and plays random moves.
// To write a bot for `noughts check`, a match or a class, run `noughts new javascript mybot` instead.
//
// Usage: node bot.js [HOST [PORT [CHOICE]]]
// CHOICE is a command that gets a game, such as "PLAY room=den" or "ENTER cup". The default is "BOT".
// The bot plays ten games, or with ENTER a whole tournament.
const net = require("node:net");
const readline = require("node:readline");

/**
 * Your bot goes here.
 * @param {string[]} board the rows, top first
 * @param {string} turn the TURN line
 * @returns {string} a move as "row,column"
 */
function choose(board, turn) {
  const free = board.flatMap((row, r) => [...row].flatMap((mark, c) => (mark === "-" ? [`${r},${c}`] : [])));
  const moves = turn.match(/ legal=(\S+)/)?.[1].split(";") ?? free;
  return moves[Math.floor(Math.random() * moves.length)];
}

const [host = "localhost", port = "3333", choice = "BOT"] = process.argv.slice(2);
const server = net.connect(Number(port), host);
server.write(`MODE bot\n${choice}\n`);
/** @type {string[]} */
let board = [];
let games = 0;
const inTournament = /^enter/i.test(choice);
readline.createInterface({ input: server }).on("line", (line) => {
  const [word, first] = line.split(" ");
  if (word === "BOARD") {
    board = first.split("/");
  } else if (word === "TURN") {
    server.write(`MOVE ${choose(board, line)}\n`);
  } else if (word === "RESULT") {
    console.log(line);
    server.write(inTournament || ++games < 10 ? "AGAIN\n" : "QUIT\n");
  } else if (word === "FINISHED") {
    console.log(line);
    process.exit(0);
  } else if (word === "ERR" && first !== "no-game") {
    // "no-game" only means that the game ended while our move was on its way.
    console.error(line);
    process.exit(1);
  }
});
