const reported = new Set<string>();

/**
 * Runs one part of a frame, and gives nothing if it throws, so that the rest is still drawn. The error
 * is reported as uncaught: once for each place in the code, and not in every frame.
 */
export function guarded<T>(part: () => T): T | undefined {
  try {
    return part();
  } catch (error) {
    if (!reported.has(String(part))) reportError(error);
    reported.add(String(part));
    return undefined;
  }
}
