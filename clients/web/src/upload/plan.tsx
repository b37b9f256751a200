// The server's floor plan, a level at a time. It is shown as an image, so nothing in it is a part of the page.

import { useEffect, useMemo, useState } from 'preact/hooks';

const PANEL = /<g id="panel-\d+" class="panel" transform="translate\((\S+) (\S+)\)"[^>]* data-y="([^"]+)"[^>]*>\s*<svg width="([^"]+)" height="([^"]+)">[^]*?<text class="heading"[^>]*>(Level \d+)(,?)/g;
// The scale bar lies this many pixels below a panel.
const [MARGIN, BELOW] = [8, 46];
// A panel is shown at about half its size, and without what is for whoever tunes the solver.
const STYLE = `<style>.grid,.upright-boxes,.axes,.heading,.note,.objects text,.spawns text,.leader{display:none}
.scale-bar text{font-size:22px}.walls{stroke-width:2.5}.objects{stroke:#b3261e;stroke-width:5}.spawns{stroke:#1347b8;stroke-width:4}</style>`;
const LEGEND = { upright: 'Walk', crouching: 'Crouch', 'one-way': 'No way back', 'not-reached': 'Not reached', start: 'Start', object: 'Object' };

function levelsOf(map: string) {
  return [...map.matchAll(PANEL)].map(([, x, y, height, width, depth, title, closeUp]) => ({
    title: closeUp ? `${title}, around the start` : title,
    height: Number(height),
    box: [Number(x) - MARGIN, Number(y) - MARGIN, Number(width) + 2 * MARGIN, Number(depth) + MARGIN + BELOW],
  }));
}

function useSvgUrl(svg: string): string {
  const url = useMemo(() => URL.createObjectURL(new Blob([svg], { type: 'image/svg+xml' })), [svg]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return url;
}

/** It opens on the level that is nearest to the height `start`. */
export function Plan({ map, start, name }: { map: string; start: number; name: string }) {
  const levels = useMemo(() => levelsOf(map), [map]);
  const gaps = levels.map(({ height }) => Math.abs(height - start));
  const [index, show] = useState(gaps.indexOf(Math.min(...gaps)));
  const [zoomed, zoom] = useState(false);
  const box = levels[index]?.box;
  const cropped = useMemo(() => (box ? map.replace(/<svg [^>]*>/, `<svg xmlns="http://www.w3.org/2000/svg" width="${box[2]}" height="${box[3]}" viewBox="${box.join(' ')}">`).replace('</style>', `</style>${STYLE}`) : map), [map, box]);
  const [shown, whole] = [useSvgUrl(cropped), useSvgUrl(map)];
  return (
    <>
      <div class="tools row">
        {levels.length > 1 && (
          <select aria-label="Level" value={index} onChange={({ currentTarget }) => show(currentTarget.selectedIndex)}>
            {levels.map(({ title }, at) => <option value={at}>{title}</option>)}
          </select>
        )}
        <button class="last" aria-pressed={zoomed} onClick={() => zoom(!zoomed)}>Zoom</button>
        <a href={whole} download={`${name}.svg`}>Download</a>
      </div>
      <div class={zoomed ? 'drawing zoomed' : 'drawing'}><img src={shown} alt={`Floor plan${box ? ` of ${levels[index].title}` : ''}`} draggable={false} /></div>
      <ul class="legend">{Object.entries(LEGEND).map(([kind, words]) => <li class={kind}>{words}</li>)}</ul>
    </>
  );
}
