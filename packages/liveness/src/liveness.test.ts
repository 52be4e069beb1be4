import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Liveness } from './liveness.ts';

const limits = { pingAfter: 5000, deadAfter: 20_000 };

/** Checks on schedule from `from` to `to`, and returns each verdict other than `wait` with its time. */
function watch(liveness, from, to, hears = (_now) => false) {
  const verdicts = [];
  for (let now = from + liveness.checkEvery; now <= to; now += liveness.checkEvery) {
    if (hears(now)) liveness.heard(now);
    const verdict = liveness.check(now);
    if (verdict !== 'wait') verdicts.push([verdict, now]);
    if (verdict === 'dead') break;
  }
  return verdicts;
}

test('a silent peer is pinged once, and is dead when nothing follows for deadAfter', () => {
  expect(watch(new Liveness(limits, 0), 0, 60_000)).toEqual([
    ['ping', 5000],
    ['dead', 25_000],
  ]);
});

test('a busy peer is never pinged', () => {
  expect(watch(new Liveness(limits, 0), 0, 600_000, (now) => now % 4000 === 0)).toEqual([]);
});

test('a byte now and then keeps a peer whose pong never comes', () => {
  const verdicts = watch(new Liveness(limits, 0), 0, 600_000, (now) => now % 24_000 === 0);
  expect(new Set(verdicts.map(([verdict]) => verdict))).toEqual(new Set(['ping']));
});

test('waking from a pause probes at once, and the peer gets its full time again', () => {
  const liveness = new Liveness(limits, 0);
  expect(watch(liveness, 0, 24_000)).toEqual([['ping', 5000]]);
  expect(liveness.check(3_600_000)).toBe('ping');
  expect(watch(liveness, 3_600_000, 3_700_000)).toEqual([['dead', 3_620_000]]);
});

test('a clock that is set back does not hide a dead peer', () => {
  const liveness = new Liveness(limits, 1_000_000);
  expect(liveness.check(0)).toBe('ping');
  expect(watch(liveness, 0, 60_000)).toEqual([['dead', 20_000]]);
  expect(liveness.silentFor(20_000)).toBe(0);
});

test('under any timing, a peer is dead only after a ping and deadAfter of watched silence', () => {
  const step = fc.record({
    gap: fc.oneof({ arbitrary: fc.nat(3000), weight: 30 }, { arbitrary: fc.nat(100_000), weight: 1 }),
    hears: fc.nat(20).map((draw) => draw === 0),
  });
  let deaths = 0;
  fc.assert(
    fc.property(fc.array(step, { minLength: 50, maxLength: 200 }), (steps) => {
      const liveness = new Liveness(limits, 0);
      let now = 0;
      let pingedAt = null;
      for (const { gap, hears } of steps) {
        if (hears) liveness.heard(now);
        if (hears) pingedAt = null;
        now += gap;
        const verdict = liveness.check(now);
        if (gap >= limits.deadAfter / 2) expect(verdict).toBe('ping');
        if (verdict === 'ping') pingedAt = now;
        expect(verdict === 'dead').toBe(pingedAt !== null && now - pingedAt >= limits.deadAfter);
        if (verdict === 'dead') return void deaths++;
      }
    }),
    { seed: 1, numRuns: 200 },
  );
  expect(deaths).toBeGreaterThan(20);
});
