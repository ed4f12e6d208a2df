#!/usr/bin/env bash
# A bot that connects to a daemon over a socket, and plays random moves.
# To write a bot for `noughts check`, a match or a class, start from stdio_bot.py instead.
#
# Usage: bash bot.sh [HOST [PORT [CHOICE]]]
# CHOICE is a command that gets a game, such as "PLAY room=den" or "ENTER cup". The default is "BOT".
# The bot plays ten games, or with ENTER a whole tournament.
set -eu

# Your bot goes here. Sets `move` from the board ($1) and the rest of the TURN line ($2).
choose() {
  local cells=${1//\//} moves=() n
  if [[ $2 =~ legal=([^ ]+) ]]; then
    IFS=';' read -ra moves <<<"${BASH_REMATCH[1]}"
  else
    for ((n = 1; n <= ${#cells}; n++)); do
      if [[ ${cells:n-1:1} == - ]]; then moves+=("$n"); fi
    done
  fi
  move=${moves[RANDOM % ${#moves[@]}]}
}

exec 3<>"/dev/tcp/${1:-localhost}/${2:-3333}"
choice=${3:-BOT}
printf 'MODE bot\n%s\n' "$choice" >&3
games=0
while read -r word rest <&3; do
  case $word in
    BOARD) board=${rest%% *} ;;
    TURN) choose "$board" "$rest" && echo "MOVE $move" >&3 ;;
    RESULT)
      echo "$word $rest"
      if [[ $choice == [Ee][Nn][Tt][Ee][Rr]* ]] || ((++games < 10)); then echo AGAIN; else echo QUIT; fi >&3
      ;;
    FINISHED) echo "$word $rest" && exit 0 ;;
    # "no-game" only means that the game ended while our move was on its way.
    ERR) if [[ $rest != no-game* ]]; then echo "$word $rest" >&2 && exit 1; fi ;;
  esac
done
