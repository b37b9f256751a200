// Whether a series of samples is flat.

// Queues come and go on top of what is really kept, so a low sample says more than the mean does.
function floorOf(samples) {
  return [...samples].sort((a, b) => a - b)[Math.floor(samples.length / 10)];
}

/** The floor of the second quarter and that of the last. The first is for caches to fill. */
export function floors(samples) {
  const quarter = Math.floor(samples.length / 4);
  if (quarter === 0 || !samples.every(Number.isFinite)) throw new Error(`cannot judge the samples ${samples}`);
  return { early: floorOf(samples.slice(quarter, 2 * quarter)), late: floorOf(samples.slice(-quarter)) };
}
