// Draws the figures of `make bench`: node tests/bench/plot.mjs build/bench.json >docs/images/bench.svg

import { readFileSync } from 'node:fs';

const ENGINES = { Holdfast: '#0072b2', Jolt: '#e69f00', Bullet: '#8a8a8a' };
const PANELS = [
  { table: 'A walking step', title: 'A walking step at 1.4 m/s', wanted: /, 1\.4$/ },
  { table: 'A walking step', title: 'A walking step at 5 m/s', wanted: /, 5$/ },
  { table: 'A hand in moving contact', title: 'A hand in moving contact', wanted: /^ycb_/ },
];
const DECADES = [0.1, 1, 10, 100, 1000];
const [WIDTH, LEFT, RIGHT, ROW] = [760, 170, 660, 19];

const xOf = (time) => (LEFT + ((RIGHT - LEFT) * Math.log10(time / DECADES[0])) / (DECADES.length - 1)).toFixed(1);
const text = (x, y, words, style = '') => `<text x="${x}" y="${y + 4}" ${style}>${words}</text>`;
const dot = (x, y, engine) => `<circle cx="${x}" cy="${y}" r="5" fill="${ENGINES[engine]}"/>`;
const line = (x1, y1, x2, y2) => `<path d="M${x1} ${y1}L${x2} ${y2}" stroke="#ddd"/>`;

function drawRow(name, row, y) {
  const engines = Object.keys(ENGINES).filter((engine) => engine in row);
  const ratio = row['Jolt ratio'];
  return [
    text(LEFT - 10, y, name, 'text-anchor="end"'),
    line(xOf(row.Holdfast), y, xOf(row[engines.at(-1)]), y),
    ...engines.map((engine) => dot(xOf(row[engine]), y, engine)),
    ratio ? text(WIDTH - 16, y, `${ratio.toFixed(1)}×`, 'text-anchor="end"') : '',
  ];
}

/** Adds a panel's shapes, and returns where it ends. */
function drawPanel(shapes, tables, { table, title, wanted }, top) {
  const nameOf = (row) => Object.values(row)[0];
  const rows = (tables[table] ?? []).filter((row) => wanted.test(nameOf(row)));
  const bottom = top + ROW * (rows.length + 0.6);
  shapes.push(text(16, top, title, 'font-weight="bold"'), text(WIDTH - 16, top, 'Jolt ÷ Holdfast', 'text-anchor="end"'));
  for (const time of DECADES) {
    shapes.push(line(xOf(time), top + ROW / 2, xOf(time), bottom));
    shapes.push(text(xOf(time), bottom + 9, `${time} µs`, 'text-anchor="middle" fill="#666"'));
  }
  rows.forEach((row, i) => shapes.push(...drawRow(nameOf(row).replace(wanted, ''), row, top + ROW * (i + 1))));
  return bottom + 40;
}

const tables = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const shapes = Object.keys(ENGINES).flatMap((engine, i) => [
  dot(LEFT + 100 * i, 18, engine),
  text(LEFT + 100 * i + 10, 18, engine),
]);
shapes.push(text(WIDTH - 16, 18, 'CPU time a step; less is better', 'text-anchor="end" fill="#666"'));
const height = Math.round(PANELS.reduce((top, panel) => drawPanel(shapes, tables, panel, top), 50)) - 14;
console.log(`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="#fff"/>
${shapes.join('\n')}
</svg>`);
