// Plays ten games at random. Usage: node bot.js [HOST [PORT [CHOICE]]]
// CHOICE is any command that gets a game, such as "PLAY room=den". The default is "BOT".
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
readline.createInterface({ input: server }).on("line", (line) => {
  const [word, first] = line.split(" ");
  if (word === "BOARD") {
    board = first.split("/");
  } else if (word === "TURN") {
    server.write(`MOVE ${choose(board, line)}\n`);
  } else if (word === "RESULT") {
    console.log(line);
    server.write(++games < 10 ? "AGAIN\n" : "QUIT\n");
  } else if (word === "ERR") {
    console.error(line);
    process.exit(1);
  }
});
