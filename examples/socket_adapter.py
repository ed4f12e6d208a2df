"""Lets `noughts check` and `noughts match` run a bot that only knows how to use a socket.

Usage: noughts check -- python3 socket_adapter.py python3 bot.py 127.0.0.1 {port}

The adapter listens on a free port, and starts the bot with that port in place of {port}.
It then passes lines between the bot's socket and its own standard input and output.
The bot's standard output is thrown away, so print any debugging to standard error.
"""

import os
import socket
import subprocess
import sys
import threading


def pass_input_to(connection: socket.socket) -> None:
    """Sends the bot all that noughts says."""
    while data := os.read(sys.stdin.fileno(), 4096):
        connection.sendall(data)
    connection.shutdown(socket.SHUT_WR)


if not any("{port}" in word for word in sys.argv[1:]):
    sys.exit("Give the bot's command, with {port} where the bot takes the daemon's port.")

listener = socket.create_server(("127.0.0.1", 0))
port = str(listener.getsockname()[1])
command = [word.replace("{port}", port) for word in sys.argv[1:]]
bot = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
connection, _ = listener.accept()
connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

threading.Thread(target=pass_input_to, args=[connection], daemon=True).start()
for line in connection.makefile("r"):
    # noughts decides how many games are played, so the bot's own QUIT is dropped.
    if line.strip().upper() != "QUIT":
        print(line, end="", flush=True)
sys.exit(bot.wait())
