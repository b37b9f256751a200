// The dialog that a dropped model opens. It and all that only it imports are fetched at the first drop.

import { useLayoutEffect, useReducer, useState } from 'preact/hooks';
import { FileButton } from '../scenes/cards.js';
import { Problem, Sheet } from '../scenes/dialogs.js';
import type { Dropped } from '../scenes/drop.js';
import type { Scenes } from '../scenes/scenes.js';
import { Plan } from './plan.js';
import { Advice, PlacementControls, Preview } from './preview.js';
import { Facts, Replacement, Warnings } from './report.js';
import { Upload } from './upload.js';

function Status({ upload, scenes }: { upload: Upload; scenes: Scenes }) {
  const { progress, problem } = upload;
  if (progress) {
    return (
      <div class="working row">
        <label class="wide">
          <span role="status">{progress.step}…</span>
          {progress.fraction === undefined ? <progress key="busy" /> : <progress value={progress.fraction} />}
        </label>
        <button onClick={() => upload.cancel()}>Cancel</button>
      </div>
    );
  }
  if (!problem) return null;
  return (
    <Problem text={problem.text}>
      {problem.remedy === 'retry' && <button onClick={() => upload.retry()}>Try again</button>}
      {problem.remedy === 'add_files' && <FileButton take={(files) => upload.add(files)}>Add files…</FileButton>}
      {problem.remedy === 'another_model' && <FileButton take={(files) => scenes.upload(files, upload.replace)}>Choose another…</FileButton>}
    </Problem>
  );
}

function Models({ upload }: { upload: Upload }) {
  const { models } = upload;
  return (
    <>
      <p>There are {models.length} models here. Which is the scene?</p>
      <ul class="models">
        {!models.some((path) => /\.(glb|gltf)$/i.test(path)) && <li><button class="primary" onClick={() => upload.choose(models)}>All of them together</button></li>}
        {models.map((path) => <li><button onClick={() => upload.choose([path])}><bdi>{path}</bdi></button></li>)}
      </ul>
    </>
  );
}

/** Under which name it is saved. A scene is replaced only by choosing that, and pressing a button that says so. */
function Saving({ upload, scenes }: { upload: Upload; scenes: Scenes }) {
  const { namesake, replace, report, progress } = upload;
  const nameProblem = !replace && upload.nameProblem;
  const ready = report && !progress && !nameProblem;
  const save = (then: (name: string) => Promise<void> | void) => ready && upload.save(then);
  return (
    <>
      {nameProblem && <p class="notice" role="alert">{nameProblem}</p>}
      {replace && report && <Replacement scene={replace} rooms={upload.rooms} report={report} />}
      <div class="saving">
        <div class="row">
          {namesake && <input type="radio" name="as" aria-label="Add a new scene" checked={!replace} onChange={() => upload.chooseToReplace(undefined)} />}
          <label class="row wide">New scene <input value={upload.name} autocomplete="off" onInput={({ currentTarget }) => upload.rename(currentTarget.value)} /></label>
        </div>
        {namesake && (
          <label class="row">
            <input type="radio" name="as" checked={Boolean(replace)} onChange={() => upload.chooseToReplace(namesake)} /> Replace <bdi>{namesake}</bdi>
          </label>
        )}
        <div class="row">
          <button aria-disabled={!ready} onClick={() => save(() => scenes.close())}>{replace ? 'Replace' : 'Save'}</button>
          <button class="primary" aria-disabled={!ready} onClick={() => save((scene) => scenes.walkIn(scene))}>{replace ? 'Replace and walk in' : 'Walk in'}</button>
        </div>
      </div>
    </>
  );
}

export function UploadDialog({ scenes, dropped, replace }: { scenes: Scenes; dropped: Dropped[]; replace?: string }) {
  const [upload] = useState(() => new Upload(scenes, replace));
  const [, redraw] = useReducer<number, void>((times) => times + 1, 0);
  useLayoutEffect(() => {
    upload.onChange = redraw;
    upload.add(dropped);
    scenes.onDrop = (files) => upload.add(files);
    return () => {
      scenes.onDrop = undefined;
      upload.cancel();
    };
  }, []);
  const { source, report, chosen, models, progress } = upload;
  const title = chosen.length === 0 ? 'Add a scene' : chosen.map((path) => path.split('/').at(-1)).join(', ');
  if (!source) {
    return (
      <Sheet title={title} class="upload" close={() => scenes.close()}>
        <div class="body">
          <Status upload={upload} scenes={scenes} />
          {models.length > 1 && !progress && <Models upload={upload} />}
        </div>
      </Sheet>
    );
  }
  return (
    <Sheet title={title} class="upload large" close={() => scenes.close()}>
      <div class="body">
        <Advice upload={upload} />
        {report && <Warnings report={report} add={(files) => upload.add(files)} />}
        <div class="halves">
          <Preview upload={upload} />
          <PlacementControls upload={upload} />
          <figure class="plan" aria-label="Floor plan">
            {report?.map ? <Plan map={report.map} start={report.spawn[0]?.position[1] ?? 0} name={source.name} /> : <p class="placeholder">{report ? 'The floor plan takes more than this server allows.' : progress ? 'The floor plan is on its way…' : 'There is no floor plan yet.'}</p>}
          </figure>
          <div class="report">{report && <Facts report={report} />}</div>
        </div>
      </div>
      <footer>
        <Status upload={upload} scenes={scenes} />
        <Saving upload={upload} scenes={scenes} />
      </footer>
    </Sheet>
  );
}
