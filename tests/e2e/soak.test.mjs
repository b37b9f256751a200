// The soak, for a few seconds. `make soak` is the full one.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { floors } from '../soak/growth.mjs';
import { soak } from '../soak/soak.mjs';

test('users see no error among churn, stalled readers and malformed messages', (t) => {
  // Caches are still filling and lost users have yet to expire, so only a gross leak can show. The
  // allowance covers the whole queue of a client that never reads, which on a slow machine may
  // stand in every late sample.
  const mostGrowth = { heap: 24 * 2 ** 20, resident: 48 * 2 ** 20 };
  return soak(t, { users: 20, seconds: 9, concurrency: 1, mostGrowth, say: (line) => t.diagnostic(line) });
});

test('a slow leak is told from warming up and from passing queues', () => {
  const series = (leak) => Array.from({ length: 400 }, (_, i) => Math.min(i, 90) * 50 + (i % 5 < 3 ? i * 99 : 0) + leak * i);
  const growth = (samples) => floors(samples).late - floors(samples).early;
  assert.equal(growth(series(0)), 0);
  assert.equal(growth(series(1)), 200);
  assert.throws(() => floors([1, 2, undefined, 4]), /cannot judge/);
});
