#!/bin/sh
# A CodinGame bot that takes the last legal move, and fails if it is given a second game.
turns=0
while read -r last && read -r count; do
  [ "$last" = "-1 -1" ] && [ "$turns" -gt 0 ] && exit 1
  turns=$((turns + 1))
  while [ "$count" -gt 0 ] && read -r move; do count=$((count - 1)); done
  echo "$move good luck"
done
