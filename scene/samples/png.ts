// Writes 8-bit RGB PNG images.

import { deflateSync, gzipSync } from 'node:zlib';
import type { Rgb } from './textures.js';

const SIGNATURE = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a]);
const EIGHT_BIT_RGB = Buffer.from([8, 2, 0, 0, 0]);
/** The row filter that stores each byte as its difference from the pixel to the left. */
const FILTER_SUB = 1;

function word(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** Node.js 18 has no zlib.crc32, but a gzip stream's trailer holds the same checksum. */
function crc32(bytes: Buffer): number {
  return gzipSync(bytes, { level: 0 }).subarray(-8).readUInt32LE();
}

function chunk(type: string, ...pieces: Buffer[]): Buffer {
  const body = Buffer.concat([Buffer.from(type), ...pieces]);
  return Buffer.concat([word(body.length - type.length), body, word(crc32(body))]);
}

/** `at` gives the colour at each pixel's middle; `u` runs right and `v` up, each from 0 to 1. */
export function encodePng(width: number, height: number, at: (u: number, v: number) => Rgb): Buffer {
  const rows = new Uint8Array(height * (1 + 3 * width));
  let length = 0;
  for (let y = 0; y < height; y++) {
    rows[length++] = FILTER_SUB;
    let left = [0, 0, 0];
    for (let x = 0; x < width; x++) {
      const pixel = at((x + 0.5) / width, 1 - (y + 0.5) / height).map(Math.round);
      for (let i = 0; i < 3; i++) rows[length++] = pixel[i] - left[i];
      left = pixel;
    }
  }
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', word(width), word(height), EIGHT_BIT_RGB),
    chunk('IDAT', deflateSync(rows)),
    chunk('IEND'),
  ]);
}
