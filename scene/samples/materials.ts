// The palette of the built-in scenes.

import type { Picture } from './picture.js';
import { BRICKWORK, FLOORBOARDS, OUTDOORS, TILING, wood } from './textures.js';
import type { Texture } from './textures.js';

export interface Material {
  readonly name: string;
  /** In sRGB, as 0xRRGGBB. A material has this, a texture or a picture. */
  readonly color?: number;
  readonly texture?: Texture;
  /** Shown once, by the solid's own texture coordinates. */
  readonly picture?: Picture;
  readonly roughness: number;
  readonly metalness?: number;
  /** Shines by itself, whatever lights the renderer has. */
  readonly glows?: boolean;
}

export const BRICK: Material = { name: 'brick', texture: BRICKWORK, roughness: 0.95 };
export const PLASTER: Material = { name: 'plaster', color: 0xf0e4cf, roughness: 0.95 };
export const BOARDS: Material = { name: 'boards', texture: FLOORBOARDS, roughness: 0.75 };
export const TILES: Material = { name: 'tiles', texture: TILING, roughness: 0.8 };
export const BEECH: Material = { name: 'beech', texture: wood([204, 164, 112], [232, 199, 148]), roughness: 0.65 };
export const OAK: Material = { name: 'oak', texture: wood([104, 70, 44], [142, 100, 62]), roughness: 0.8 };
export const GREEN: Material = { name: 'green paint', color: 0x3f6659, roughness: 0.6 };
export const YELLOW: Material = { name: 'yellow paint', color: 0xe5ad35, roughness: 0.6 };
export const RED: Material = { name: 'red paint', color: 0xc8452f, roughness: 0.5 };
export const BLUE: Material = { name: 'blue enamel', color: 0x2f6cab, roughness: 0.3 };
export const WHITE: Material = { name: 'white enamel', color: 0xf7f2e7, roughness: 0.3 };
export const CARD: Material = { name: 'cardboard', color: 0xbf9763, roughness: 0.95 };
export const CLAY: Material = { name: 'clay', color: 0xe2d3ba, roughness: 0.9 };
export const LEAF: Material = { name: 'leaves', color: 0x5c8a45, roughness: 0.9 };
export const IRON: Material = { name: 'iron', color: 0x34373a, roughness: 0.6 };
// Only partly metallic, since a true metal is black where there is no environment to reflect.
export const STEEL: Material = { name: 'steel', color: 0xa9b2bb, roughness: 0.35, metalness: 0.4 };
export const BRASS: Material = { name: 'brass', color: 0xd4a94e, roughness: 0.35, metalness: 0.4 };
export const BOTTLE_GLASS: Material = { name: 'bottle glass', color: 0x2c7a4b, roughness: 0.15 };
export const DAYLIGHT: Material = { name: 'daylight', texture: OUTDOORS, roughness: 1, glows: true };
export const BULB: Material = { name: 'bulb', color: 0xffe9b8, roughness: 1, glows: true };
