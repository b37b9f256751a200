/** Seconds that never run backward. */
export const clock = (): number => performance.now() / 1000;
