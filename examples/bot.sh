#!/usr/bin/env bash
# Plays ten games at random. Usage: bash bot.sh [HOST [PORT [CHOICE]]]
# CHOICE is any command that gets a game, such as "PLAY room=den". The default is "BOT".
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
printf 'MODE bot\n%s\n' "${3:-BOT}" >&3
games=0
while read -r word rest <&3; do
  case $word in
    BOARD) board=${rest%% *} ;;
    TURN) choose "$board" "$rest" && echo "MOVE $move" >&3 ;;
    RESULT)
      echo "$word $rest"
      if ((++games < 10)); then echo AGAIN; else echo QUIT; fi >&3
      ;;
    ERR) echo "$word $rest" >&2 && exit 1 ;;
  esac
done
