import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The state of one game, and its rules: which moves are legal, and who has won.
 *
 * <p>The nine small boards are numbered 0 to 8 in reading order, and so are the nine places within
 * a small board.
 */
public final class Position {
    /** The game that this class implements, in the words of a START line. */
    public static final String GAME = "size=9x9 k=3 rules=ultimate tiebreak=boards";

    /** The rows, columns and diagonals of a 3x3 board. */
    public static final int[][] LINES = {
        {0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6}, {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6},
    };

    public static final char EMPTY = '-';
    private static final int ANY_BOARD = -1;

    /** A cell, by its row and column. Both count from 0 at the top left. */
    public static final class Move {
        public final int row;
        public final int col;

        public Move(int row, int col) {
            this.row = row;
            this.col = col;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Move && ((Move) other).row == row && ((Move) other).col == col;
        }

        @Override
        public int hashCode() {
            return 31 * row + col;
        }

        @Override
        public String toString() {
            return row + "," + col;
        }
    }

    private final char[][] smallBoards = new char[9][9];
    /** The large board holds the winner of each small board. */
    private final char[] largeBoard = new char[9];
    /** A small board is closed once it is won or full. */
    private final boolean[] closed = new boolean[9];
    /** The next move must be in this small board. ANY_BOARD allows any open board. */
    private int nextBoard = ANY_BOARD;
    private char toMove = 'X';
    private char winner = EMPTY;

    /** Creates the empty board. */
    public Position() {
        for (char[] board : smallBoards) {
            Arrays.fill(board, EMPTY);
        }
        Arrays.fill(largeBoard, EMPTY);
    }

    /** Returns the other player's mark. */
    public static char opponent(char mark) {
        return mark == 'X' ? 'O' : 'X';
    }

    /** Returns a separate position, on which a search can try a move. */
    public Position copy() {
        Position other = new Position();
        for (int board = 0; board < 9; board++) {
            System.arraycopy(smallBoards[board], 0, other.smallBoards[board], 0, 9);
            other.largeBoard[board] = largeBoard[board];
            other.closed[board] = closed[board];
        }
        other.nextBoard = nextBoard;
        other.toMove = toMove;
        other.winner = winner;
        return other;
    }

    /** Returns the mark on a place of a small board: 'X', 'O' or EMPTY. */
    public char markIn(int board, int place) {
        return smallBoards[board][place];
    }

    /** Returns the winner of a small board: 'X', 'O' or EMPTY. */
    public char winnerOf(int board) {
        return largeBoard[board];
    }

    /** Returns whose turn it is: 'X' or 'O'. */
    public char toMove() {
        return toMove;
    }

    /** Returns 'X' or 'O'. The winner is EMPTY during the game, and after a draw. */
    public char winner() {
        return winner;
    }

    /** Returns whether the game is won or drawn. */
    public boolean isOver() {
        if (winner != EMPTY) {
            return true;
        }
        for (boolean isClosed : closed) {
            if (!isClosed) {
                return false;
            }
        }
        return true;
    }

    /** Returns the legal moves. There are none once the game is over. */
    public List<Move> legalMoves() {
        List<Move> moves = new ArrayList<>();
        if (isOver()) {
            return moves;
        }
        for (int board = 0; board < 9; board++) {
            if (!isPlayable(board)) {
                continue;
            }
            for (int place = 0; place < 9; place++) {
                if (smallBoards[board][place] == EMPTY) {
                    int row = board / 3 * 3 + place / 3;
                    int col = board % 3 * 3 + place % 3;
                    moves.add(new Move(row, col));
                }
            }
        }
        return moves;
    }

    /** Makes a legal move for the player whose turn it is. */
    public void play(Move move) {
        char mover = toMove;
        int board = move.row / 3 * 3 + move.col / 3;
        int place = move.row % 3 * 3 + move.col % 3;
        smallBoards[board][place] = mover;
        toMove = opponent(mover);

        if (hasLine(smallBoards[board], mover)) {
            largeBoard[board] = mover;
            closed[board] = true;
            if (hasLine(largeBoard, mover)) {
                winner = mover;
            }
        } else if (count(smallBoards[board], EMPTY) == 0) {
            closed[board] = true;
        }

        // The place of this move picks the small board for the next move.
        nextBoard = closed[place] ? ANY_BOARD : place;
        // begin tiebreak

        // A game with no line goes to whoever has won more small boards.
        if (winner == EMPTY && isOver()) {
            int lead = count(largeBoard, 'X') - count(largeBoard, 'O');
            if (lead != 0) {
                winner = lead > 0 ? 'X' : 'O';
            }
        }
        // end tiebreak
    }

    /** Returns whether the next move may be in this small board. */
    private boolean isPlayable(int board) {
        if (nextBoard == ANY_BOARD) {
            return !closed[board];
        }
        return board == nextBoard;
    }

    /** Returns whether a mark has three in a row on a 3x3 board. */
    private static boolean hasLine(char[] board, char mark) {
        for (int[] line : LINES) {
            if (board[line[0]] == mark && board[line[1]] == mark && board[line[2]] == mark) {
                return true;
            }
        }
        return false;
    }

    /** Counts the places of a 3x3 board that hold a mark. */
    private static int count(char[] board, char mark) {
        int total = 0;
        for (char held : board) {
            if (held == mark) {
                total++;
            }
        }
        return total;
    }
}
