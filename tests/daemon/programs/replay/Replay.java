import java.util.Scanner;

/** Prints what a starter's position says after each move. tests/daemon/starters.rs has the format. */
public final class Replay {
    public static void main(String[] args) {
        StringBuilder text = new StringBuilder(Position.GAME);
        Position position = new Position();
        Scanner input = new Scanner(System.in);
        while (input.hasNextInt()) {
            Position.Move played = new Position.Move(input.nextInt(), input.nextInt());
            if (played.row < 0) {
                position = new Position();
            } else {
                // A copy that shared anything with its original would be spoiled by the original's move.
                Position original = position;
                position = original.copy();
                original.play(original.legalMoves().get(0));
                position.play(played);
            }
            text.append('\n').append(position.toMove()).append(' ').append(position.winner());
            text.append(position.isOver() ? " 1" : " 0");
            for (Position.Move move : position.copy().legalMoves()) {
                text.append(' ').append(move);
            }
        }
        System.out.println(text);
    }
}
