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
  const spokes = points.map((point) => point.map((value, axis) => value - points[0][axis]));
  const normal = [0, 1, 2].map((axis) => {
    const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
    return spokes.reduce((sum, b, i) => (i < 2 ? sum : sum + (spokes[i - 1][u] * b[v] - spokes[i - 1][v] * b[u])), 0);
  });
  const sizes = normal.map(Math.abs);
  const along = sizes.indexOf(Math.max(...sizes));
  const ring = spokes.map((spoke, number) => ({ x: spoke[(along + 1) % 3], y: (normal[along] < 0 ? -1 : 1) * spoke[(along + 2) % 3], number }) as Corner);
  ring.forEach((corner, i) => Object.assign(corner, { previous: ring.at(i - 1), next: ring[(i + 1) % ring.length] }));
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
  if (reflexes.length === 0) return points.slice(2).flatMap((_, i) => [0, i + 1, i + 2]);
  const triangles: number[] = [];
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
