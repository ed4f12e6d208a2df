// Takes the centre, or else the first free cell.
let cells = "";
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const [keyword, board] = line.split(" ");
  if (keyword === "BOARD") cells = board.replaceAll("/", "");
  if (keyword === "TURN") console.log("MOVE", cells[4] === "-" ? 5 : cells.indexOf("-") + 1);
});
