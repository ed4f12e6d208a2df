// Roughly how many games and minutes a tournament among people takes, for the form that opens one.

/** Each pair plays once from each side. */
export const GAMES_OF_A_PAIRING = 2;
/** A round lasts as long as its slowest game. */
const SLOWEST_GAME = 1.5;
/** The share of a knockout's rounds that wait for a level pairing to be played again. */
const REPLAYS = 0.5;

/** The daemon's default, as `docs/reference/formats.md` gives it. @param {number} people */
export function swissRounds(people) {
  if (people <= 6) return people <= 2 ? 1 : 3;
  return Math.min(Math.ceil(Math.log2(people)) + 2, Math.ceil(people / 2));
}

/**
 * @param {string} format @param {number} people @param {number} gameMinutes how long a usual game takes
 * @returns {{games: number, minutes: number} | null} null for a ladder, which has no end
 */
export function estimate(format, people, gameMinutes) {
  const [swiss, knockout] = [swissRounds(people), Math.ceil(Math.log2(people))];
  /** The pairings, and how many games' time passes for each game of a pairing. @type {Record<string, number[] | undefined>} */
  const sizes = {
    // Its games start wherever two are free, so nobody waits for the slowest.
    "round-robin": [(people * (people - 1)) / 2, people - 1 + (people % 2)],
    swiss: [swiss * Math.floor(people / 2), swiss * SLOWEST_GAME],
    knockout: [people - 1, knockout * SLOWEST_GAME * (1 + REPLAYS)],
  };
  const [pairings, turns] = sizes[format] ?? [];
  if (!pairings) return null;
  const minutes = turns * GAMES_OF_A_PAIRING * gameMinutes;
  const step = minutes < 10 ? 1 : 5;
  return { games: pairings * GAMES_OF_A_PAIRING, minutes: Math.ceil(minutes / step) * step };
}
