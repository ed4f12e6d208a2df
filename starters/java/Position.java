import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The state of one game, and its rules: which moves are legal, and who has won. */
public final class Position {
    /** The game that this class implements, in the words of a START line. */
    public static final String GAME = "size=3x3 k=3 rules=standard";

    public static final int ROWS = 3;
    public static final int COLS = 3;
    /** How many marks in a row make a line. */
    public static final int K = 3;

    /** One step along a row, a column and each diagonal. */
    public static final int[][] DIRECTIONS = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};

    public static final char EMPTY = '-';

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

    private final char[][] cells = new char[ROWS][COLS];
    private char toMove = 'X';
    private int movesPlayed = 0;
    private char winner = EMPTY;

    /** Creates the empty board. */
    public Position() {
        for (char[] row : cells) {
            Arrays.fill(row, EMPTY);
        }
    }

    /** Returns the other player's mark. */
    public static char opponent(char mark) {
        return mark == 'X' ? 'O' : 'X';
    }

    /** Returns a separate position, on which a search can try a move. */
    public Position copy() {
        Position other = new Position();
        for (int row = 0; row < ROWS; row++) {
            System.arraycopy(cells[row], 0, other.cells[row], 0, COLS);
        }
        other.toMove = toMove;
        other.movesPlayed = movesPlayed;
        other.winner = winner;
        return other;
    }

    /** Returns the mark on a cell: 'X', 'O' or EMPTY. */
    public char markAt(int row, int col) {
        return cells[row][col];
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
        return winner != EMPTY || movesPlayed == ROWS * COLS;
    }

    /** Returns the legal moves. There are none once the game is over. */
    public List<Move> legalMoves() {
        List<Move> moves = new ArrayList<>();
        if (isOver()) {
            return moves;
        }
        for (int row = 0; row < ROWS; row++) {
            for (int col = 0; col < COLS; col++) {
                if (cells[row][col] == EMPTY) {
                    moves.add(new Move(row, col));
                }
            }
        }
        return moves;
    }

    /** Makes a legal move for the player whose turn it is. */
    public void play(Move move) {
        char mover = toMove;
        cells[move.row][move.col] = mover;
        toMove = opponent(mover);
        movesPlayed++;
        if (isInLine(move)) {
            winner = mover;
            // misere: winner = opponent(mover); // Whoever makes a line loses.
        }
    }

    /** Returns whether the mark on this cell is part of a line. */
    private boolean isInLine(Move move) {
        for (int[] step : DIRECTIONS) {
            int ahead = countBeyond(move, step[0], step[1]);
            int behind = countBeyond(move, -step[0], -step[1]);
            if (behind + 1 + ahead >= K) {
                // exact: if (behind + 1 + ahead == K) {
                return true;
            }
        }
        return false;
    }

    /** Counts the equal marks that follow this cell in one direction. */
    private int countBeyond(Move move, int down, int right) {
        char mark = cells[move.row][move.col];
        int row = move.row + down;
        int col = move.col + right;
        int count = 0;
        while (row >= 0 && row < ROWS && col >= 0 && col < COLS && cells[row][col] == mark) {
            count++;
            row += down;
            col += right;
        }
        return count;
    }
}
