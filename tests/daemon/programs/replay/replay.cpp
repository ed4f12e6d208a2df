// Prints what a starter's position says after each move. tests/daemon/starters.rs has the format.

#include <cstdio>

#include "position.hpp"

char letter(Mark mark) {
    return "-XO"[static_cast<int>(mark)];
}

int main() {
    std::puts(GAME);
    Position position;
    Move played{};
    while (std::scanf("%d %d", &played.row, &played.col) == 2) {
        if (played.row < 0) {
            position = Position();
        } else {
            position.play(played);
        }
        std::printf("%c %c %d", letter(position.to_move), letter(position.winner), position.is_over());
        for (Move move : position.legal_moves()) {
            std::printf(" %d,%d", move.row, move.col);
        }
        std::puts("");
    }
}
