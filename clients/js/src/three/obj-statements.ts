// The statements of an OBJ or MTL file, by the server's rules.

/**
 * Each keyword, with the rest of its line and of those that continue it. A final backslash continues nothing in a comment,
 * or after a stray byte: in Shift JIS and Big5 it is then the second half of a character.
 */
export function* statementsOf(text: string): Generator<[keyword: string, rest: string]> {
  let statement = '';
  for (const [whole] of `${text}\n\n`.matchAll(/[^\r\n]*(?:\r\n?|\n)/g)) {
    const line = whole.trim();
    if (line.endsWith('\\') && !/^#| #|\uFFFD\\$/.test(line)) {
      statement += `${line.slice(0, -1)} `;
      continue;
    }
    const match = /^\s*([^\s#]+)\s*(.*)/s.exec(line.startsWith('#') ? statement : statement + line);
    if (match) yield [match[1], match[2]];
    statement = '';
  }
}

/** Up to any comment. */
export const wordsOf = (rest: string): string[] => (rest.includes('#') ? rest.slice(0, rest.indexOf('#')) : rest).match(/\S+/g) ?? [];

/** All of it as one name, which may hold spaces and #, and may be in quotes. */
export const nameOf = (rest: string): string => rest.split(' # ', 1)[0].trim().replace(/^(["'])(.*)\1$/, '$2');
