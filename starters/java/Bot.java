import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;

/** A bot for noughts. To make it stronger, improve chooseMove. */
public final class Bot {
    /** Wins at once if possible. Otherwise plays the first legal move. */
    // misere: /** Plays the first legal move that does not lose at once. */
    static Position.Move chooseMove(Position position) {
        List<Position.Move> moves = position.legalMoves();
        for (Position.Move move : moves) {
            Position after = position.copy();
            after.play(move);
            if (after.winner() == position.toMove()) {
                // misere: if (after.winner() == Position.EMPTY) {
                return move;
            }
        }
        return moves.get(0);
    }

    /** Returns the position that a START line describes. */
    private static Position startGame(String[] words) {
        Map<String, String> fields = new HashMap<>();
        for (String word : words) {
            String[] parts = word.split("=");
            if (parts.length == 2) {
                fields.put(parts[0], parts[1]);
            }
        }

        String game = "size=" + fields.get("size") + " k=" + fields.get("k");
        game += " rules=" + fields.get("rules");
        if (fields.containsKey("tiebreak")) {
            game += " tiebreak=" + fields.get("tiebreak");
        }
        if (!game.equals(Position.GAME)) {
            System.err.printf("This bot plays %s, but the game is %s.%n", Position.GAME, game);
            System.exit(1);
        }

        // A game may begin with some moves already made, as in moves=1,1;0,2.
        Position position = new Position();
        if (fields.containsKey("moves")) {
            for (String cell : fields.get("moves").split(";")) {
                String[] parts = cell.split(",");
                position.play(parseMove(parts[0], parts[1]));
            }
        }
        return position;
    }

    private static Position.Move parseMove(String row, String col) {
        return new Position.Move(Integer.parseInt(row), Integer.parseInt(col));
    }

    /** Follows each game on standard input, and answers each TURN. */
    public static void main(String[] args) {
        Position position = new Position();
        Scanner input = new Scanner(System.in);
        while (input.hasNextLine()) {
            String[] words = input.nextLine().trim().split("\\s+");
            if (words[0].equals("START")) {
                position = startGame(words);
            } else if (words[0].equals("MOVED")) {
                // The bot's own moves come back as MOVED lines too.
                position.play(parseMove(words[2], words[3]));
            } else if (words[0].equals("TURN")) {
                Position.Move move = chooseMove(position.copy());
                System.out.println("MOVE " + move.row + " " + move.col);
                System.out.flush();
            }
        }
    }
}
