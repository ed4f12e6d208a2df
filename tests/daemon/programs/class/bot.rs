// Takes the first free cell.
fn main() {
    let mut cells = String::new();
    for line in std::io::stdin().lines().map_while(Result::ok) {
        match line.split_once(' ') {
            Some(("BOARD", board)) => cells = board.replace('/', ""),
            Some(("TURN", _)) => println!("MOVE {}", cells.find('-').unwrap_or_default() + 1),
            _ => {}
        }
    }
}
