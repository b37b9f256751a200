// Generated buildings, for the benchmark and for the tests of `holdfast inspect`.

import { Mesh } from './shapes.mjs';

export const ROOM = 5;
export const STOREY = 3;
const SLAB = 0.2;
const HALF_WALL = 0.06;
const DOOR = { from: 0.6, to: 1.5, height: 2.05 };

/** One side of a room, from its corner at (x, y, z) along X, or along Z if `turned`. */
function wall(mesh, [x, y, z], turned, door) {
  const piece = (from, to, bottom) => {
    const along = turned ? [z + from, z + to] : [x + from, x + to];
    const across = turned ? [x - HALF_WALL, x + HALF_WALL] : [z - HALF_WALL, z + HALF_WALL];
    mesh.box(turned ? across : along, [y + bottom, y + STOREY - SLAB], turned ? along : across);
  };
  if (!door) return piece(0, ROOM, 0);
  piece(0, DOOR.from, 0);
  piece(DOOR.from, DOOR.to, DOOR.height);
  piece(DOOR.to, ROOM, 0);
}

function furnish(mesh, [x, y, z], triangles) {
  mesh.part('table').box([x + 2.6, x + 4.2], [y + 0.7, y + 0.75], [z + 3.6, z + 4.4]);
  for (const legX of [x + 2.65, x + 4.1]) mesh.box([legX, legX + 0.05], [y, y + 0.7], [z + 3.65, z + 4.35]);
  for (const along of triangles ? [2.4, 3.1, 3.8, 4.5] : []) mesh.part('vase').vase([x + along, y, z + 0.5], triangles / 4);
}

/** Open treads along the east wall, rising toward -Z. */
function stairs(mesh, [x, y, z]) {
  mesh.part('stairs');
  for (let i = 1; i < 15; i++) mesh.box([x + 4, x + 4.9], [y + 0.2 * i - 0.04, y + 0.2 * i], [z + 4.2 - 0.23 * i, z + 4.45 - 0.23 * i]);
}

function slab(mesh, [x, y, z], stairwell) {
  const heights = [y - SLAB, y];
  if (!stairwell) return mesh.box([x, x + ROOM], heights, [z, z + ROOM]);
  mesh.box([x, x + 3.9], heights, [z, z + ROOM]).box([x + 3.9, x + ROOM], heights, [z, z + 1]);
}

/**
 * Adds `storeys` of `columns` by `rows` rooms under a flat roof, from the corner `at` toward +X and
 * +Z. Doorways join all the rooms of a storey. The first room has the stairs and, on storey 0, the
 * entrance in its north wall; each other has a table, and `detail` triangles of vases.
 */
export function addBuilding(mesh, { at = [0, 0, 0], columns = 3, rows = 2, storeys = 1, basements = 0, detail = 0, entrance = true, stairway = true } = {}) {
  for (let storey = -basements; storey <= storeys; storey++) {
    for (let index = 0; index < columns * rows; index++) {
      const [column, row] = [index % columns, Math.floor(index / columns)];
      const corner = (east = 0, south = 0) => [at[0] + (column + east) * ROOM, at[1] + storey * STOREY, at[2] + (row + south) * ROOM];
      const hall = index === 0 && stairway;
      slab(mesh.part('room'), corner(), hall && storey > -basements && storey < storeys);
      if (storey === storeys) continue;
      wall(mesh, corner(), false, row > 0 || (entrance && index === 0 && storey === 0));
      wall(mesh, corner(), true, column > 0 && index !== 1);
      if (row === rows - 1) wall(mesh, corner(0, 1), false, false);
      if (column === columns - 1) wall(mesh, corner(1, 0), true, false);
      if (hall && storey < storeys - 1) stairs(mesh, corner());
      if (index > 0) furnish(mesh, corner(), detail);
    }
  }
  return mesh;
}

/** Level ground of two triangles, this wide, around the origin. */
export function ground(width) {
  return new Mesh().part('ground').sheet([-width / 2, 0, -width / 2], [0, 0, width], [width, 0, 0]);
}

/** Four storeys, with as many rooms of 4,000 triangles as make about this many. */
export function offices(triangles) {
  return addBuilding(new Mesh(), { storeys: 4, rows: 4, columns: Math.round(triangles / 64_000), detail: 3900 });
}

/** 2 km of ground, and far from its middle a few rooms with about this many triangles in them. */
export function campus(triangles) {
  return addBuilding(ground(2000), { at: [310, 0, -420], columns: 2, rows: 2, detail: triangles / 3 });
}

/** A pitch of 105 by 68 m, in an oval of 40 rows of seats under a roof, of about this many triangles. */
export function stadium(triangles) {
  const ROWS = 40;
  const mesh = new Mesh().part('pitch').sheet([-110, 0, -90], [0, 0, 180], [220, 0, 0]).part('stands');
  const at = (share, out, y) => [(62 + out) * Math.cos(2 * Math.PI * share), y, (44 + out) * Math.sin(2 * Math.PI * share)];
  const ring = (from, to) => mesh.surface((u, v) => at(u, from[0] + v * (to[0] - from[0]), from[1] + v * (to[1] - from[1])), 96);
  const seats = Math.floor((triangles - 4 * 96 * (ROWS + 1)) / 12 / ROWS);
  for (let row = 0; row < ROWS; row++) {
    const [out, y] = [0.85 * row, 0.33 * (row + 1)];
    ring([out, y - 0.33], [out, y]);
    ring([out, y], [out + 0.85, y]);
    for (let seat = 0; seat < seats; seat++) {
      const [x, , z] = at(seat / seats, out + 0.6, y);
      if (seat % 20 > 1) mesh.box([x - 0.2, x + 0.2], [y, y + 0.42], [z - 0.2, z + 0.2]);
    }
  }
  ring([0.85 * ROWS, 0], [0.85 * ROWS, 24]);
  ring([0.85 * ROWS, 24], [4, 27]);
  return mesh;
}
