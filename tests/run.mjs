// Runs test programs side by side, starting them in the order given, and prints each one's output whole as it ends.
// Usage: node run.mjs TEST...    where a test is a Check program or a *.test.mjs file

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';

const CORES = availableParallelism();
// Only there to end a test that hangs.
const TIMEOUT_SECONDS = 3600;
const NODE = [process.execPath, '--test-reporter=spec'];

// A test joins the first queue that matches it, and each queue runs `jobs` tests at a time.
const QUEUES = [
  // Check programs only compute, so they take the processor time that the others leave.
  { pattern: /(?<!\.mjs)$/, jobs: CORES, command: ['nice', '-n', '5'] },
  // These need much of the processor, and have servers that will not wait for it.
  { pattern: /\/(data|threads)\//, jobs: 1, command: NODE },
  { pattern: /\/browser\//, jobs: CORES, command: NODE },
  // The rest mostly wait.
  { pattern: /./, jobs: 2 * CORES, command: NODE },
];

const running = new Set();
const failures = [];
const totals = { passed: 0, failed: 0, skipped: 0 };

/** Adds the counts at the end of either kind's output to the totals, and returns the output without Node's. */
function count(output, passed) {
  const number = (pattern) => Number(pattern.exec(output)?.[1] ?? 0);
  const failedChecks = number(/, Failures: (\d+)/) + number(/, Errors: (\d+)$/m);
  totals.passed += number(/^ℹ pass (\d+)/m) + number(/%: Checks: (\d+)/) - failedChecks;
  totals.failed += Math.max(passed ? 0 : 1, number(/^ℹ fail (\d+)/m) + number(/^ℹ cancelled (\d+)/m) + failedChecks);
  totals.skipped += number(/^ℹ skipped (\d+)/m);
  return output.replace(/^ℹ tests \d+\n(ℹ \w+ [\d.]+\n)*/m, '');
}

// `timeout` gives the test and its servers a process group of their own, so that they can be ended together. Also, the
// caller's group may be an orphan, in which the kernel would wake a server that a test has stopped.
async function run(command, test) {
  const started = performance.now();
  const child = spawn('timeout', ['--verbose', '--kill-after=10', TIMEOUT_SECONDS, ...command, test], { stdio: ['ignore', 'pipe', 'pipe'] });
  running.add(child);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  // A server that outlived its test would keep the pipes open.
  child.once('exit', () => endGroup(child));
  const [code] = await once(child, 'close');
  running.delete(child);
  if (code !== 0) failures.push(test);
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  process.stdout.write(`-- ${test}: ${code === 0 ? 'passed' : 'FAILED'} in ${seconds} s\n${count(output, code === 0)}`);
}

function endGroup({ pid }) {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

process.on('exit', () => running.forEach(endGroup));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const tests = process.argv.slice(2);
await Promise.all(QUEUES.flatMap((queue) => {
  const waiting = tests.filter((test) => QUEUES.find(({ pattern }) => pattern.test(test)) === queue);
  return Array.from({ length: queue.jobs }, async () => {
    while (waiting.length > 0) await run(queue.command, waiting.shift());
  });
}));

for (const test of failures) console.log(`FAILED: ${test}`);
console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
process.exitCode = failures.length > 0 || totals.passed === 0 ? 1 : 0;
