/** A function that gives the same numbers from 0 to 1 for the same seed. */
export const seeded = (seed) => () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
