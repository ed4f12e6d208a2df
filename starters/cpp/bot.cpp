// A bot for noughts. To make it stronger, improve choose_move.

#include <cstdlib>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "position.hpp"

// Wins at once if possible. Otherwise plays the first legal move.
// misere: // Plays the first legal move that does not lose at once.
Move choose_move(const Position& position) {
    const std::vector<Move> moves = position.legal_moves();
    for (Move move : moves) {
        Position after = position;
        after.play(move);
        if (after.winner == position.to_move) {
            // misere: if (after.winner == Mark::None) {
            return move;
        }
    }
    return moves.front();
}

// Returns the position that the words of a START line describe.
Position start_game(std::istream& words) {
    std::map<std::string, std::string> fields;
    std::string word;
    while (words >> word) {
        const std::size_t equals = word.find('=');
        if (equals != std::string::npos) {
            fields[word.substr(0, equals)] = word.substr(equals + 1);
        }
    }

    std::string game = "size=" + fields["size"] + " k=" + fields["k"] + " rules=" + fields["rules"];
    if (!fields["tiebreak"].empty()) {
        game += " tiebreak=" + fields["tiebreak"];
    }
    if (game != GAME) {
        std::cerr << "This bot plays " << GAME << ", but the game is " << game << ".\n";
        std::exit(EXIT_FAILURE);
    }

    // A game may begin with some moves already made, as in moves=1,1;0,2.
    Position position;
    std::istringstream cells(fields["moves"]);
    std::string cell;
    while (std::getline(cells, cell, ';')) {
        const std::size_t comma = cell.find(',');
        position.play({std::stoi(cell.substr(0, comma)), std::stoi(cell.substr(comma + 1))});
    }
    return position;
}

// Follows each game on standard input, and answers each TURN.
int main() {
    Position position;
    std::string line;
    while (std::getline(std::cin, line)) {
        std::istringstream words(line);
        std::string event;
        words >> event;
        if (event == "START") {
            position = start_game(words);
        } else if (event == "MOVED") {
            // The bot's own moves come back as MOVED lines too.
            std::string mark;
            Move move{};
            words >> mark >> move.row >> move.col;
            position.play(move);
        } else if (event == "TURN") {
            const Move move = choose_move(position);
            // std::endl flushes the line, so that it is sent at once.
            std::cout << "MOVE " << move.row << ' ' << move.col << std::endl;
        }
    }
    return 0;
}
