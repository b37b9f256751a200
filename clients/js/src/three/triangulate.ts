// Cuts an OBJ's faces into the very triangles that the server does (scene/import/obj/polygon.c), since a face that
// is not flat is another surface for each way of cutting it.

const MOST_SEARCHES = 8;

interface Corner {
  x: number;
  y: number;
  number: number;
  previous: Corner;
  next: Corner;
  ear?: boolean;
  clipped?: boolean;
}

/** Twice the signed area: positive when the path turns left. */
const turn = (a: Corner, b: Corner, c: Corner) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);

/** The corners as seen along the axis nearest to the face's normal, running counter-clockwise. */
function flatten(points: number[][]): Corner[] {
  const [origin, normal] = [points[0], [0, 0, 0]];
  for (let i = 2; i < points.length; i++) {
    for (let axis = 0, a = points[i - 1], b = points[i]; axis < 3; axis++) {
      const u = (axis + 1) % 3;
      const v = (axis + 2) % 3;
      normal[axis] += (a[u] - origin[u]) * (b[v] - origin[v]) - (a[v] - origin[v]) * (b[u] - origin[u]);
    }
  }
  let along = Number(Math.abs(normal[1]) > Math.abs(normal[0]));
  if (Math.abs(normal[2]) > Math.abs(normal[along])) along = 2;
  const [u, v, sign] = [(along + 1) % 3, (along + 2) % 3, normal[along] < 0 ? -1 : 1];
  const ring = points.map((point, number) => ({ x: point[u] - origin[u], y: sign * (point[v] - origin[v]), number }) as Corner);
  ring.forEach((corner, i) => {
    corner.next = ring[(i + 1) % ring.length];
    corner.next.previous = corner;
  });
  return ring;
}

function isEar(b: Corner, reflexes: Corner[]): boolean {
  const { previous: a, next: c } = b;
  const area = turn(a, b, c);
  if (area <= 0) return area === 0;
  // A corner on the cut itself must block it, also when rounding has put it just outside.
  const slack = -1e-9 * ((c.x - a.x) ** 2 + (c.y - a.y) ** 2);
  const isWithin = (other: Corner) => !other.clipped && turn(c, a, other) >= slack && turn(a, b, other) >= 0 && turn(b, c, other) >= 0;
  return !reflexes.some((other) => isWithin(other) && [a, b, c].every(({ x, y }) => x !== other.x || y !== other.y));
}

function findAround(from: Corner, test: (corner: Corner) => unknown): Corner | undefined {
  let at = from;
  do if (test(at)) return at;
  while ((at = at.next) !== from);
  return undefined;
}

/** Three numbers into `points` for each triangle. */
export function triangulate(points: number[][]): number[] {
  const ring = flatten(points);
  const reflexes = ring.filter((corner) => turn(corner.previous, corner, corner.next) <= 0);
  const triangles: number[] = [];
  if (reflexes.length === 0) {
    for (let i = 2; i < points.length; i++) triangles.push(0, i - 1, i);
    return triangles;
  }
  for (let [at, searches, left] = [ring[1], 0, ring.length]; left >= 3; left--) {
    if (!findAround(at, ({ ear }) => ear) && searches++ < MOST_SEARCHES) findAround(at, (corner) => void (corner.ear = isEar(corner, reflexes)));
    const ear = findAround(at, (corner) => corner.ear) ?? at;
    const { previous, next } = ear;
    triangles.push(previous.number, ear.number, next.number);
    [ear.clipped, previous.next, next.previous] = [true, next, previous];
    for (const corner of [previous, next]) corner.ear = isEar(corner, reflexes);
    at = next.next;
  }
  return triangles;
}
