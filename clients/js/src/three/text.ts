/** As the server reads a file: UTF-8 unless a byte-order mark says otherwise, with U+FFFD for stray bytes, and with no padding at the end. */
export function decodeText(bytes: ArrayBuffer): string {
  const startsWith = (...mark: number[]) => mark.every((byte, i) => new Uint8Array(bytes)[i] === byte);
  const littleEndian = startsWith(0xff, 0xfe);
  const view = new DataView(bytes);
  // TextDecoder lacks UTF-32.
  const text =
    startsWith(0xff, 0xfe, 0, 0) || startsWith(0, 0, 0xfe, 0xff)
      ? Array.from({ length: (bytes.byteLength >>> 2) - 1 }, (_, i) => String.fromCodePoint(view.getUint32(4 * (i + 1), littleEndian))).join('')
      : new TextDecoder(littleEndian ? 'utf-16le' : startsWith(0xfe, 0xff) ? 'utf-16be' : 'utf-8').decode(bytes);
  let end = text.length;
  while (end > 0 && '\0\x1a'.includes(text[end - 1])) end--;
  return text.slice(0, end).replace(/^\uFEFF+/, '');
}
