// From the name that a mesh gives a file to the URL at which the server offers it.

/** A hidden name, which no server has. */
const BLOCKED_URL = '.elsewhere';

/** A glTF's URI as a file's name. Exporters also write names as they are, so a `%` that starts no escape stands for itself. */
export function unescapeUri(uri: string): string {
  return uri.replace(/(?:%(?!00)[\da-f]{2})+/gi, (escapes) => new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split('%'), (digits) => parseInt(digits, 16))));
}

/** The path of the file that `from` names as `name`, perhaps with backslashes. Of an absolute path, which is on its author's disk, only the file's name counts. */
export function pathBeside(from: string, name: string): string {
  const path = name.replaceAll('\\', '/');
  if (/^([a-z]{2,}:)?\/\//i.test(path) && !/^file:/i.test(path)) return BLOCKED_URL;
  return from.slice(0, from.lastIndexOf('/') + 1) + (/^([a-z]+:)?\//i.test(path) ? path.slice(path.lastIndexOf('/') + 1) : path);
}

/** It never leads away from the mesh's site: fetching from another would tell that site who is looking, and when. */
export function urlOf(path: string, mesh: string): string {
  const steps = path.replace(/\p{Cc}/gu, '_').split('/').filter(Boolean);
  return new URL(`./${steps.map(encodeURIComponent).join('/')}`, mesh).href;
}
