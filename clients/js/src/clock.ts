/** Seconds that never run backward. */
export const clock = (): number => performance.now() / 1000;

/** As `setTimeout`, in seconds. That takes a wait of over 24 days for none at all. */
export function after(seconds: number, call: () => void): ReturnType<typeof setTimeout> {
  return setTimeout(call, Math.min(seconds * 1000, 2 ** 31 - 1));
}
