// The scene's layers, each with its switch.

import type { PanelContext } from './context.js';

export function LayersTab({ panel: { room, attempt } }: { panel: PanelContext }) {
  const row = ([name, on]: [string, boolean]) => {
    const way = on ? 'off' : 'on';
    const flip = () => attempt(`switch ${name} ${way}`, () => room.command({ action: 'layer', name, on: !on }).then(() => `Switched ${name} ${way}.`));
    return (
      <li key={name}>
        <div class="row title">
          <bdi class="wide">{name}</bdi>
          <small>{on ? 'On' : 'Off'}</small>
          <button class="last" aria-label={`Switch ${name} ${way}`} onClick={flip}>Switch {way}</button>
        </div>
      </li>
    );
  };
  return (
    <>
      <p class="aside">A layer that is off is neither seen nor solid, for everyone in the room. Whatever stands on it falls.</p>
      <ul class="list tight">{[...room.layers].map(row)}</ul>
    </>
  );
}
