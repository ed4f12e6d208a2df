// Prints what a starter's position says after each move. tests/daemon/starters.rs has the format.

const { GAME, Position } = require("./position.js");

const lines = [GAME];
let position = new Position();
for (const line of require("node:fs").readFileSync(0, "utf8").trim().split("\n")) {
  const [row, col] = line.split(" ").map(Number);
  if (row < 0) {
    position = new Position();
  } else {
    // A copy that shared anything with its original would be spoiled by the original's move.
    const original = position;
    position = original.copy();
    original.play(original.legalMoves()[0]);
    position.play({ row, col });
  }
  const copy = position.copy();
  const moves = copy.legalMoves().map((move) => `${move.row},${move.col}`);
  lines.push([position.toMove, position.winner ?? "-", Number(position.isOver()), ...moves].join(" "));
}
console.log(lines.join("\n"));
