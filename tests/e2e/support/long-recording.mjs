// Makes a long recording out of a short one.

import { blocksOf, crc32 } from './recording-reader.mjs';

const [HEADER, OPENING, END] = [1, 2, 4];

function shifted(file, { offset, next }, milliseconds) {
  const block = Buffer.from(file.subarray(offset, next));
  for (const at of [4, 8]) block.writeUInt32LE(block.readUInt32LE(at) + milliseconds, at);
  block.writeUInt32LE(crc32(block.subarray(0, 20)), 20);
  return block;
}

/**
 * The blocks of an ended recording's file over and over with later times, until it is `seconds` long or
 * more. Each round is `period` seconds after the one before.
 */
export function repeatRecording(file, seconds) {
  const blocks = blocksOf(file);
  const round = blocks.filter(({ kind }) => kind !== HEADER && kind !== END);
  const period = Math.round(1000 * blocks.at(-1).end) + 50;
  const rounds = Math.ceil((1000 * seconds + 50) / period);
  const parts = [file.subarray(0, blocks.find(({ kind }) => kind === OPENING).offset)];
  for (let count = 0; count < rounds; count++) parts.push(...round.map((block) => shifted(file, block, count * period)));
  parts.push(shifted(file, blocks.at(-1), (rounds - 1) * period));
  return { file: Buffer.concat(parts), period: period / 1000 };
}
