// The model in 3D with a person for scale, and the choice of its units and up axis.

import { useEffect, useRef, useState } from 'preact/hooks';
import { ModelView } from './model-view.js';
import { PERSON_HEIGHT } from './person.js';
import { AXES, axisName, unitName, unitOf, UNITS, type Axis } from './placement.js';
import type { Upload } from './upload.js';

export function Preview({ upload }: { upload: Upload }) {
  const [canvas, tag] = [useRef<HTMLCanvasElement>(null), useRef<HTMLSpanElement>(null)];
  const [view, setView] = useState<ModelView | 'failed'>();
  const [cut, setCut] = useState(1);
  const ready = view instanceof ModelView ? view : undefined;
  useEffect(() => {
    let made: ModelView | undefined;
    const load = async () => {
      made = new ModelView(canvas.current!);
      made.onDraw = (head) => Object.assign(tag.current!.style, head ? { display: 'block', left: `${100 * head.x}%`, top: `${100 * head.y}%` } : { display: '' });
      await made.load(upload.source!.glb);
      return made;
    };
    load().then(setView, (error) => (console.warn('Cannot draw the model:', error), setView('failed')));
    return () => made?.dispose();
  }, []);
  const cutAt = (fraction: number) => (setCut(fraction), ready?.cutAt(fraction));
  useEffect(() => {
    if (!ready) return;
    cutAt(ready.place(upload.transform, upload.report));
    ready.lookAt('model');
  }, [ready, upload.placement, upload.report]);
  return (
    <figure class="preview" aria-label="Preview">
      <canvas ref={canvas} tabIndex={0} aria-label="The model, and a person for scale. Drag to turn it." style={{ visibility: ready ? 'visible' : 'hidden' }} />
      <span ref={tag} class="tag">{PERSON_HEIGHT} m</span>
      {!ready && <p class="placeholder">{view ? 'This browser cannot draw the model.' : 'Drawing the model…'}</p>}
      {ready && (
        <div class="tools row">
          <button onClick={() => ready.lookAt('model')}>Whole</button>
          <button onClick={() => ready.lookAt('person')}>Person</button>
          <label class="row last">
            Cut <input type="range" min={0} max={1} step="any" value={cut} onInput={({ currentTarget }) => cutAt(currentTarget.valueAsNumber)} />
          </label>
        </div>
      )}
    </figure>
  );
}

export function Advice({ upload }: { upload: Upload }) {
  const { advised, placement } = upload;
  if (!advised) return null;
  const unit = advised.unit !== placement.unit && unitName(advised.unit);
  const up = advised.up !== placement.up && `${axisName(advised.up)} up`;
  return (
    <div class="advice row" role="status">
      <p class="wide">This model looks as if it was made{unit && ` in ${unit}`}{up && ` with ${up}`}.</p>
      <button class="primary" onClick={() => upload.place(advised)}>Use {[unit, up].filter(Boolean).join(', ')}</button>
    </div>
  );
}

export function PlacementControls({ upload }: { upload: Upload }) {
  const { placement, stated, source } = upload;
  const setUnit = ({ currentTarget: field }: { currentTarget: HTMLInputElement }) => (field.valueAsNumber > 0 ? upload.place({ ...placement, unit: field.valueAsNumber }) : (field.value = String(placement.unit)));
  return (
    <div class="placement">
      <span>Units</span>
      <div class="row" role="group" aria-label="Units">
        {UNITS.map((unit) => (
          <button aria-label={unit.name} title={unit.name} aria-pressed={unit === unitOf(placement.unit)} onClick={() => upload.place({ ...placement, unit: unit.metres })}>{unit.symbol}</button>
        ))}
        <input key={placement.unit} type="number" min={0} step="any" aria-label="Metres in one unit" title="Metres in one unit" defaultValue={placement.unit} onChange={setUnit} /> m
      </div>
      <span>Up</span>
      <div class="row" role="group" aria-label="Up axis">
        {(Object.keys(AXES) as Axis[]).map((up) => <button aria-pressed={up === placement.up} onClick={() => upload.place({ ...placement, up })}>{axisName(up)}</button>)}
      </div>
      <small>{source?.unit ? `The file says that it is in ${unitName(stated.unit)}.` : 'If the person looks too large or too small, choose other units.'}</small>
    </div>
  );
}
