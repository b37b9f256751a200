/** How many of the items, which are in the order of their times, are not after `time`. */
export function countUntil(items: readonly { time: number }[], time: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (items[middle].time <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}
