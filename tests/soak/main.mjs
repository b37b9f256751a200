// The full soak. Usage: node main.mjs MINUTES USERS

import { soak } from './soak.mjs';

const [minutes, users] = process.argv.slice(2).map(Number);
if (!(minutes >= 5 && minutes <= 1400 && Number.isInteger(users) && users >= 20 && users <= 2000)) {
  console.error('soak: it takes 5 to 1400 minutes, and 20 to 2000 users');
  process.exit(2);
}

let minute = 0;
let recent = [];
function progress(sample) {
  recent.push(sample);
  if (performance.now() < (minute + 1) * 60_000) return;
  const least = (name) => (Math.min(...recent.map((values) => values[name])) / 2 ** 20).toFixed(2);
  console.error(
    `minute ${++minute}: ${sample.holdfast_users} users; at the least ${least('holdfast_allocated_bytes')} MiB of heap, ` +
      `${least('process_resident_memory_bytes')} MiB resident`,
  );
  recent = [];
}

// Node's test runner would hold back all output until the end, so this stands in for its context.
const endings = [];
try {
  const mostGrowth = { heap: 2 ** 20, resident: 4 * 2 ** 20 };
  const context = { after: (ending) => endings.push(ending) };
  await soak(context, { users, seconds: minutes * 60, concurrency: 2, mostGrowth, say: console.log, progress });
  console.log('soak: passed');
} catch (error) {
  console.error(`soak: FAILED\n${error.stack}`);
  process.exitCode = 1;
} finally {
  for (const ending of endings) await ending();
}
process.exit();
