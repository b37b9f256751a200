// The full soak. Usage: node main.mjs MINUTES USERS

import { soak } from './soak.mjs';

const [minutes, users] = process.argv.slice(2).map(Number);
if (!(minutes >= 5 && minutes <= 1400 && Number.isInteger(users) && users >= 20 && users <= 2000)) {
  console.error('soak: it takes 5 to 1400 minutes, and 20 to 2000 users');
  process.exit(2);
}

let shown = -Infinity;
function progress(sample) {
  if (performance.now() - shown < 60_000) return;
  shown = performance.now();
  const size = (name) => (sample[name] / 2 ** 20).toFixed(1);
  console.error(
    `minute ${Math.round(shown / 60_000)}: ${sample.holdfast_users} users, heap ${size('holdfast_allocated_bytes')} MiB, ` +
      `resident ${size('process_resident_memory_bytes')} MiB`,
  );
}

// Node's test runner would hold back all output until the end, so this stands in for its context.
const endings = [];
try {
  const allowance = { heap: 2 ** 20, resident: 4 * 2 ** 20 };
  const context = { after: (ending) => endings.push(ending) };
  await soak(context, { users, seconds: minutes * 60, lanes: 2, allowance, say: console.log, progress });
  console.log('soak: passed');
} catch (error) {
  console.error(`soak: FAILED\n${error.stack}`);
  process.exitCode = 1;
} finally {
  for (const ending of endings) await ending();
}
process.exit();
