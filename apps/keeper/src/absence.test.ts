import { expect, test, vi } from 'vitest';
import { Absence } from './absence.ts';

const HOUR = 3_600_000;

function absent() {
  let now = 0;
  let task: (() => void) | undefined;
  const after = (_ms: number, next: () => void) => {
    task = next;
    return () => {
      task = undefined;
    };
  };
  const [lasts, ranOut] = [vi.fn(), vi.fn()];
  const absence = new Absence({ clock: { now: () => now, after }, limitMs: 12 * HOUR, lasts, ranOut });
  const pass = (ms: number, stepMs = 60_000) => {
    for (let left = ms; left > 0; left -= stepMs) {
      now += stepMs;
      const due = task;
      task = undefined;
      due?.();
    }
  };
  absence.begin();
  return { absence, pass, lasts, ranOut };
}

test('an absence runs out at its limit, however often it is begun', () => {
  const { absence, pass, lasts, ranOut } = absent();
  expect(lasts).toHaveBeenCalledOnce();
  pass(11 * HOUR);
  absence.begin();
  pass(HOUR - 60_000);
  expect(ranOut).not.toHaveBeenCalled();
  pass(60_000);
  expect(ranOut).toHaveBeenCalledOnce();
});

test('each absence has the whole limit, and nothing happens between two', () => {
  const { absence, pass, lasts, ranOut } = absent();
  pass(11 * HOUR);
  absence.end();
  lasts.mockClear();
  pass(2 * HOUR);
  expect(lasts).not.toHaveBeenCalled();
  absence.begin();
  pass(11 * HOUR);
  expect(ranOut).not.toHaveBeenCalled();
});

test("a sleep of the browser's own machine does not use it up", () => {
  const { pass, ranOut } = absent();
  pass(60 * HOUR, 60 * HOUR);
  expect(ranOut).not.toHaveBeenCalled();
});
