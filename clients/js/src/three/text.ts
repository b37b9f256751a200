// Text files in whichever encoding they were saved in, told apart as the server does it.

function decodeUtf32(bytes: ArrayBuffer, littleEndian: boolean): string {
  const view = new DataView(bytes);
  const letter = (index: number) => String.fromCodePoint(view.getUint32(4 * (index + 1), littleEndian));
  return Array.from({ length: Math.floor(bytes.byteLength / 4) - 1 }, (_, index) => letter(index)).join('');
}

export function decodeText(bytes: ArrayBuffer): string {
  const [a, b, c, d] = new Uint8Array(bytes);
  if (a === 0xff && b === 0xfe && c === 0 && d === 0) return decodeUtf32(bytes, true);
  if (a === 0 && b === 0 && c === 0xfe && d === 0xff) return decodeUtf32(bytes, false);
  // Without a byte-order mark, the zero half of the first two characters gives UTF-16 away.
  if ((a === 0xff && b === 0xfe) || (b === 0 && d === 0)) return new TextDecoder('utf-16le').decode(bytes);
  if ((a === 0xfe && b === 0xff) || (a === 0 && c === 0)) return new TextDecoder('utf-16be').decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    const marked = a === 0xef && b === 0xbb && c === 0xbf;
    return new TextDecoder('windows-1252').decode(bytes.slice(marked ? 3 : 0));
  }
}
