// Turns model files into one GLB. Each format's reader, with its library, is loaded when it is first needed.

import { latin1, type Bytes, type Host, type InputFile, type Model, type Reader, type Source } from './model-file.js';
import { badFile, baseNameOf, ConvertError, extensionOf, isModel, MODEL_EXTENSIONS, type Converted } from './types.js';

// Text formats are read as one string, which cannot be much longer.
const MOST_MEGABYTES = 500;

const step = async () => (await import('./step.js')).readStep;
const READERS: Record<string, () => Promise<Reader>> = {
  '.ifc': async () => (await import('./ifc/ifc.js')).readIfc,
  '.step': step,
  '.stp': step,
  '.fbx': async () => (await import('./fbx.js')).readFbx,
  '.obj': async () => (await import('./obj.js')).readObj,
  '.ply': async () => (await import('./ply.js')).readPly,
  '.stl': async () => (await import('./stl.js')).readStl,
};

const isGltf = ({ name }: InputFile) => !(extensionOf(name) in READERS);

function unavailable(error: unknown): never {
  throw new ConvertError('unavailable', `the converter could not be loaded (${(error as Error).message}); check the connection, and try again`);
}

async function read(file: InputFile): Promise<Bytes> {
  if (file.size > MOST_MEGABYTES * 1e6) throw new ConvertError('too_large', `${baseNameOf(file.name)} has ${Math.ceil(file.size / 1e6)} MB, and the limit is ${MOST_MEGABYTES} MB; export a part of it`);
  return new Uint8Array(await file.arrayBuffer());
}

async function open(file: InputFile, host: Host, warn: Source['warn']): Promise<Source> {
  const name = baseNameOf(file.name);
  host.progress({ step: `Reading ${name}` });
  const bytes = await read(file);
  const head = latin1(bytes.subarray(0, 32));
  if (bytes.length === 0) throw badFile('it is empty');
  if (head.startsWith('version https://git-lfs')) throw badFile('it is a Git LFS pointer, not the file itself; run "git lfs pull"');
  if (head.startsWith('PK\x03\x04')) throw badFile('it is a ZIP archive; unpack it first');
  return {
    name,
    bytes,
    warn,
    progress: (step, fraction) => host.progress({ step, fraction }),
    library: (library, step) => host.library(library, (fraction) => host.progress({ step, fraction })).catch(unavailable),
    companion: async (path) => {
      const found = host.find(file, path);
      return found && read(found);
    },
  };
}

/** Whatever goes wrong in `work` is said of `file`. */
async function blaming<T>({ name }: InputFile, work: () => Promise<T> | T): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const file = baseNameOf(name);
    if (error instanceof ConvertError) throw new ConvertError(error.code, error.message.startsWith(file) ? error.message : `${file}: ${error.message}`, error.file ?? file);
    const cause = error instanceof Error ? error.message.replace(/^THREE\.\w+: /, '') : 'its reader gave up';
    if (/allocation failed|out of memory|Invalid (typed )?array length|Aborted\(OOM/i.test(cause)) throw new ConvertError('too_large', `${file}: there is not enough memory to convert it; export a part of it`, file);
    throw new ConvertError('bad_file', `${file}: it is damaged, or is not what its name says (${cause})`, file);
  }
}

/** Several models are put together where they stand, as the trades of a building or the parts of a machine are. */
export async function convert(files: readonly InputFile[], host: Host): Promise<Converted> {
  const inputs = files.filter(({ name }) => isModel(name));
  if (inputs.length === 0) throw new ConvertError('no_model', `There is no model among these files. The formats are ${MODEL_EXTENSIONS.join(', ')}`);
  if (inputs.length > 1 && inputs.some(isGltf)) throw new ConvertError('several_models', 'A glTF or GLB cannot be put together with another model; choose one');
  const [first] = inputs;
  const name = baseNameOf(first.name).split('.')[0];
  const warnings: string[] = [];
  const sourceOf = (file: InputFile) => open(file, host, (sentence) => warnings.push(inputs.length > 1 ? `${baseNameOf(file.name)}: ${sentence}` : sentence));
  if (isGltf(first)) {
    const { packGltf } = await import('./pack.js').catch(unavailable);
    return { glb: await blaming(first, async () => packGltf(await sourceOf(first), warnings)), name, warnings };
  }

  const models: Model[] = [];
  for (const file of inputs) {
    const readModel = async (source: Source) => (await READERS[extensionOf(file.name)]().catch(unavailable))(source);
    models.push(await blaming(file, async () => readModel(await sourceOf(file))));
  }
  host.progress({ step: 'Writing the scene' });
  const agreed = <Key extends 'unit' | 'up' | 'ground'>(key: Key) => (models.every((model) => model[key] === models[0][key]) ? models[0][key] : undefined);
  const facts = { unit: agreed('unit'), up: agreed('up'), warnings };
  const { writeGlb } = await import('./gltf-writer.js').catch(unavailable);
  return { glb: await blaming(first, () => writeGlb(models.map(({ root }) => root), { holdfast: { ...facts, ground: agreed('ground') } })), name, ...facts };
}
