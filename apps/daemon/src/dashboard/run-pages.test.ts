import { expect, test } from 'vitest';
import { entriesOf } from './run-pages.ts';

const at = (ms: number): string => new Date(ms).toISOString();
const entry = (ms: number, text: string, type = 'action') =>
  ({ id: ms, at: at(ms), type, text, level: 'info' }) as const;
const many = (from: number, text: string) => Array.from({ length: 300 }, (_, n) => entry(from + n, text));
const run = { id: 'r1', createdAt: at(1000), durationMs: 500 };
const textsOf = (entries) => entriesOf(run, entries).map(({ text }) => text);

test("a run's timeline ends with its end, however busy the runs around it were", () => {
  const own = [
    entry(1100, 'own'),
    entry(1200, 'r12: cancelled', 'run.finished'),
    entry(1600, 'r1: error', 'run.finished'),
  ];
  expect(textsOf([...many(0, 'earlier'), ...own, ...many(1600, 'later')])).toEqual([
    ...Array(5).fill('earlier'),
    'own',
    'r12: cancelled',
    'r1: error',
  ]);
});

test("a run whose entries have been pushed out is not given a later run's", () => {
  expect(textsOf(many(2000, 'later'))).toEqual([]);
});
