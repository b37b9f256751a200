/** Prints a Markdown table, whose first column names the rows. */
export function printTable(columns, rows) {
  const lines = [columns, ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  lines.splice(1, 0, `|---|${'--:|'.repeat(columns.length - 1)}`);
  console.log(`\n${lines.join('\n')}\n`);
}

/** The value that this share of the values does not exceed: 0.5 for the median, and 1 for the greatest. */
export function quantile(values, share) {
  return [...values].sort((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

/** Wraps a method, and returns the list that the milliseconds of each call go into. */
export function timed(owner, name) {
  const [times, method] = [[], owner[name]];
  owner[name] = function (...given) {
    const start = performance.now();
    const result = method.apply(this, given);
    times.push(performance.now() - start);
    return result;
  };
  return times;
}

/** Empties the list. */
export function summary(times) {
  const taken = times.splice(0);
  return [0.5, 0.9].map((share) => quantile(taken, share).toFixed(3)).join(' / ');
}
