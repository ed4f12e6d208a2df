"""A bot for noughts. To make it stronger, improve choose_move."""

import sys

from position import GAME, Move, Position


def choose_move(position: Position) -> Move:
    """Win at once if possible. Otherwise play the first legal move."""
    # misere: """Play the first legal move that does not lose at once."""
    moves = position.legal_moves()
    for move in moves:
        after = position.copy()
        after.play(move)
        if after.winner == position.to_move:
            # misere: if after.winner is None:
            return move
    return moves[0]


def start_game(words: list[str]) -> Position:
    """Return the position that a START line describes."""
    fields = {}
    for word in words:
        if "=" in word:
            key, value = word.split("=", 1)
            fields[key] = value

    game = f"size={fields['size']} k={fields['k']} rules={fields['rules']}"
    if "tiebreak" in fields:
        game += f" tiebreak={fields['tiebreak']}"
    if game != GAME:
        sys.exit(f"This bot plays {GAME}, but the game is {game}.")

    # A game may begin with some moves already made, as in moves=1,1;0,2.
    position = Position()
    if fields.get("moves"):
        for cell in fields["moves"].split(";"):
            row, col = cell.split(",")
            position.play(Move(int(row), int(col)))
    return position


def main() -> None:
    """Follow each game on standard input, and answer each TURN."""
    position = Position()
    for line in sys.stdin:
        words = line.split()
        if not words:
            continue
        if words[0] == "START":
            position = start_game(words)
        elif words[0] == "MOVED":
            # The bot's own moves come back as MOVED lines too.
            position.play(Move(int(words[2]), int(words[3])))
        elif words[0] == "TURN":
            move = choose_move(position.copy())
            print("MOVE", move.row, move.col, flush=True)


if __name__ == "__main__":
    main()
