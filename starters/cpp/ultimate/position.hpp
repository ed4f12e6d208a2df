// The rules of the game: which moves are legal, and who has won.
//
// The nine small boards are numbered 0 to 8 in reading order, and so are the nine places within
// a small board.

#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

// The game that this file implements, in the words of a START line.
constexpr char GAME[] = "size=9x9 k=3 rules=ultimate tiebreak=boards";

// The rows, columns and diagonals of a 3x3 board.
constexpr int LINES[8][3] = {
    {0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6}, {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6},
};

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

// A 3x3 board, in reading order.
using Board = std::array<Mark, 9>;

// Returns whether a mark has three in a row on a board.
inline bool has_line(const Board& board, Mark mark) {
    for (const auto& [a, b, c] : LINES) {
        if (board[a] == mark && board[b] == mark && board[c] == mark) {
            return true;
        }
    }
    return false;
}

// Counts the places of a board that hold a mark.
inline int count_marks(const Board& board, Mark mark) {
    return static_cast<int>(std::count(board.begin(), board.end(), mark));
}

// The state of one game. A new position is the empty board.
// A search can copy a position with =, and try a move on the copy.
struct Position {
    // small_boards[board][place] is the mark on that place.
    std::array<Board, 9> small_boards{};
    // large_board[board] is the winner of that small board.
    Board large_board{};
    // A small board is closed once it is won or full.
    std::array<bool, 9> closed{};
    // The next move must be in this small board. With no value, any open board is allowed.
    std::optional<int> next_board;
    Mark to_move = Mark::X;
    // The winner is None during the game, and after a draw.
    Mark winner = Mark::None;

    // Returns whether the game is won or drawn.
    bool is_over() const {
        return winner != Mark::None || std::count(closed.begin(), closed.end(), true) == 9;
    }

    // Returns the legal moves. There are none once the game is over.
    std::vector<Move> legal_moves() const {
        std::vector<Move> moves;
        if (is_over()) {
            return moves;
        }
        for (int board = 0; board < 9; ++board) {
            if (!is_playable(board)) {
                continue;
            }
            for (int place = 0; place < 9; ++place) {
                if (small_boards[board][place] == Mark::None) {
                    const int row = board / 3 * 3 + place / 3;
                    const int col = board % 3 * 3 + place % 3;
                    moves.push_back({row, col});
                }
            }
        }
        return moves;
    }

    // Makes a legal move for the player whose turn it is.
    void play(Move move) {
        const Mark mover = to_move;
        const int board = move.row / 3 * 3 + move.col / 3;
        const int place = move.row % 3 * 3 + move.col % 3;
        small_boards[board][place] = mover;
        to_move = opponent(mover);

        if (has_line(small_boards[board], mover)) {
            large_board[board] = mover;
            closed[board] = true;
            if (has_line(large_board, mover)) {
                winner = mover;
            }
        } else if (count_marks(small_boards[board], Mark::None) == 0) {
            closed[board] = true;
        }

        // The place of this move picks the small board for the next move.
        if (closed[place]) {
            next_board = std::nullopt;
        } else {
            next_board = place;
        }
        // begin tiebreak

        // A game with no line goes to whoever has won more small boards.
        if (winner == Mark::None && is_over()) {
            const int lead = count_marks(large_board, Mark::X) - count_marks(large_board, Mark::O);
            if (lead != 0) {
                winner = lead > 0 ? Mark::X : Mark::O;
            }
        }
        // end tiebreak
    }

private:
    // Returns whether the next move may be in this small board.
    bool is_playable(int board) const {
        if (!next_board.has_value()) {
            return !closed[board];
        }
        return board == *next_board;
    }
};
