// The globals that CodinGame gives a JavaScript bot.

const fs = require("fs");

let unread = "";

/** The next line of standard input, without its end. The bot exits when its input ends. */
function readline() {
  const buffer = Buffer.alloc(4096);
  while (!unread.includes("\n")) {
    const length = fs.readSync(0, buffer);
    if (length === 0) process.exit(0);
    unread += buffer.toString("utf8", 0, length);
  }
  const end = unread.indexOf("\n");
  const line = unread.slice(0, end);
  unread = unread.slice(end + 1);
  return line;
}

Object.assign(globalThis, { readline, print: console.log, printErr: console.error });
