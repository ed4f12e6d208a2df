// The rules of the game: which moves are legal, and who has won.

#pragma once

#include <array>
#include <vector>

// The game that this file implements, in the words of a START line.
constexpr char GAME[] = "size=3x3 k=3 rules=standard";

constexpr int ROWS = 3;
constexpr int COLS = 3;
// How many marks in a row make a line.
constexpr int K = 3;

// One step along a row, a column and each diagonal.
constexpr int DIRECTIONS[4][2] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};

// None comes first, so that an array of marks starts out empty.
enum class Mark : char { None, X, O };

// A cell, by its row and column. Both count from 0 at the top left.
struct Move {
    int row;
    int col;
};

// Returns the other player's mark.
inline Mark opponent(Mark mark) {
    return mark == Mark::X ? Mark::O : Mark::X;
}

// The state of one game. A new position is the empty board.
// A search can copy a position with =, and try a move on the copy.
struct Position {
    // cells[row][col] is the mark on that cell.
    std::array<std::array<Mark, COLS>, ROWS> cells{};
    Mark to_move = Mark::X;
    int moves_played = 0;
    // The winner is None during the game, and after a draw.
    Mark winner = Mark::None;

    // Returns whether the game is won or drawn.
    bool is_over() const {
        return winner != Mark::None || moves_played == ROWS * COLS;
    }

    // Returns the legal moves. There are none once the game is over.
    std::vector<Move> legal_moves() const {
        std::vector<Move> moves;
        if (is_over()) {
            return moves;
        }
        for (int row = 0; row < ROWS; ++row) {
            for (int col = 0; col < COLS; ++col) {
                if (cells[row][col] == Mark::None) {
                    moves.push_back({row, col});
                }
            }
        }
        return moves;
    }

    // Makes a legal move for the player whose turn it is.
    void play(Move move) {
        const Mark mover = to_move;
        cells[move.row][move.col] = mover;
        to_move = opponent(mover);
        ++moves_played;
        if (is_in_line(move)) {
            winner = mover;
            // misere: winner = opponent(mover);  // Whoever makes a line loses.
        }
    }

private:
    // Returns whether the mark on this cell is part of a line.
    bool is_in_line(Move move) const {
        for (const auto& [down, right] : DIRECTIONS) {
            const int ahead = count_beyond(move, down, right);
            const int behind = count_beyond(move, -down, -right);
            if (behind + 1 + ahead >= K) {
                // exact: if (behind + 1 + ahead == K) {
                return true;
            }
        }
        return false;
    }

    // Counts the equal marks that follow this cell in one direction.
    int count_beyond(Move move, int down, int right) const {
        const Mark mark = cells[move.row][move.col];
        int row = move.row + down;
        int col = move.col + right;
        int count = 0;
        while (row >= 0 && row < ROWS && col >= 0 && col < COLS && cells[row][col] == mark) {
            ++count;
            row += down;
            col += right;
        }
        return count;
    }
};
