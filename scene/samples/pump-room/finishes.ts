// The paints and surfaces of a plant room, beyond the common palette.

import { MathUtils } from 'three';
import type { Material } from '../materials.js';
import { mix, noise, piece } from '../textures.js';
import type { Rgb, Texture } from '../textures.js';

function blockwork(dark: Rgb, light: Rgb, joints: Rgb): Texture {
  return {
    metres: 1.8,
    pixels: 256,
    at(u, v) {
      const { tone, joint } = piece(u, v, { across: 4, up: 8, shift: 0.5 });
      return mix(joints, mix(dark, light, tone), MathUtils.smoothstep(joint, 0, 0.005));
    },
  };
}

function screed(dark: Rgb, light: Rgb, metres: number): Texture {
  return { metres, pixels: 128, at: (u, v) => mix(dark, light, 0.5 * noise(u, v, 3, 3) + 0.3 * noise(u, v, 9, 9) + 0.2 * noise(u, v, 40, 40)) };
}

/** Ribs that run along `u`, `count` to a metre. */
function ribbed(dark: Rgb, light: Rgb, count: number): Texture {
  return { metres: 1 / count, pixels: 32, at: (_, v) => mix(dark, light, MathUtils.smoothstep(Math.abs(v - 0.4), 0.02, 0.3)) };
}

const CHEQUERS: Texture = {
  metres: 0.1,
  pixels: 64,
  at(u, v) {
    const [x, y] = [((2 * u) % 1) - 0.5, ((2 * v) % 1) - 0.5];
    const flip = u < 0.5 === v < 0.5 ? 1 : -1;
    return mix([184, 190, 194], [136, 143, 149], MathUtils.smoothstep(Math.hypot((x + flip * y) / 0.7, (x - flip * y) / 0.17), 0.7, 1.1));
  },
};

const STRIPES: Texture = {
  metres: 0.2,
  pixels: 64,
  at: (u, v) => mix([232, 178, 40], [40, 42, 45], MathUtils.smoothstep(Math.abs(((u + v) % 1) - 0.5), 0.235, 0.265)),
};

export const BLOCKS: Material = { name: 'white blockwork', texture: blockwork([238, 240, 240], [243, 245, 245], [221, 223, 224]), roughness: 0.9 };
export const DADO: Material = { name: 'blue blockwork', texture: blockwork([104, 132, 150], [111, 139, 157], [88, 114, 131]), roughness: 0.6 };
export const RESIN: Material = { name: 'resin floor', texture: screed([140, 146, 148], [164, 169, 169], 4), roughness: 0.5 };
export const WALKWAY: Material = { name: 'walkway', texture: screed([84, 128, 108], [100, 144, 122], 4), roughness: 0.5 };
export const CONCRETE: Material = { name: 'concrete', texture: screed([172, 169, 161], [204, 201, 193], 1), roughness: 0.95 };
// Bluish, since the light from below is warm.
export const DECKING: Material = { name: 'roof deck', texture: ribbed([198, 212, 232], [226, 240, 255], 4), roughness: 0.7 };
export const SLATS: Material = { name: 'shutter', texture: ribbed([104, 113, 121], [176, 184, 190], 10), roughness: 0.5 };
export const CHEQUER: Material = { name: 'chequer plate', texture: CHEQUERS, roughness: 0.5, metalness: 0.2 };
export const HAZARD: Material = { name: 'hazard stripes', texture: STRIPES, roughness: 0.6 };
export const SLATE: Material = { name: 'structural steel', color: 0x566878, roughness: 0.55 };
export const GREY: Material = { name: 'cabinet grey', color: 0xd2d6d8, roughness: 0.45 };
export const PIPE_GREEN: Material = { name: 'water pipe', color: 0x35775e, roughness: 0.35 };
export const PUMP_BLUE: Material = { name: 'pump blue', color: 0x2a5f9e, roughness: 0.35 };
export const MOTOR_BLUE: Material = { name: 'motor blue', color: 0x4f7690, roughness: 0.4 };
export const RUBBER: Material = { name: 'orange rubber', color: 0xe2662a, roughness: 0.8 };
export const GO: Material = { name: 'green plastic', color: 0x2f9e58, roughness: 0.35 };
export const TUBE: Material = { name: 'lamp', color: 0xfffaf0, roughness: 1, glows: true };

/** For signs. */
export const INK = { black: 0x22262a, white: 0xfcfcfa, red: 0xc23a28, blue: 0x1f5591, green: 0x1f7d4c, yellow: 0xeab62e };
