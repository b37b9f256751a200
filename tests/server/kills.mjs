// Fails unless the store opens after every SIGKILL, at most a second old.
// Usage: kills.mjs KILLS SEED

import { killRepeatedly } from '../e2e/support/kills.mjs';

const ROOMS = 12;

const [kills, seed] = process.argv.slice(2).map(Number);
if (!(Number.isInteger(kills) && kills > 0)) {
  console.error('test-kills: KILLS must be a whole number from 1');
  process.exit(2);
}
const ages = await killRepeatedly({ kills, rooms: ROOMS, seed });
ages.sort((a, b) => a - b);
const late = ages.filter((age) => age > 1).length;
console.log(`${kills} kills, each halfway through a write; the store opened after each.`);
console.log(`The oldest of ${ROOMS} rooms was ${ages[kills >> 1].toFixed(2)} s old at the median, and ${ages.at(-1).toFixed(2)} s at worst.`);
if (late) console.error(`test-kills: it was over a second old after ${late} of them`);
process.exitCode = late ? 1 : 0;
