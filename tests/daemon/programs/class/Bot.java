// Takes the last free cell.
import java.util.Scanner;

public class Bot {
    public static void main(String[] arguments) {
        String cells = "";
        for (Scanner input = new Scanner(System.in); input.hasNextLine();) {
            String[] words = input.nextLine().split(" ");
            if (words[0].equals("BOARD")) cells = words[1].replace("/", "");
            if (words[0].equals("TURN")) System.out.println("MOVE " + (cells.lastIndexOf('-') + 1));
        }
    }
}
