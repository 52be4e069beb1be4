import { existsSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { keepState, takeState } from './state-file.ts';

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'tabhold-state-'));
});
afterEach(() => rmSync(folder, { recursive: true }));

function handOver(state: object, untold?: string[]): { next: Record<string, unknown>; warnings: string[] } {
  keepState(state, folder, untold);
  const next = {};
  return { next, warnings: takeState(next, folder, 'ended') };
}

test('data of every kind arrives as it was, with its cycles and shared parts, and only once', () => {
  const rows = [{ at: new Date(5), big: 2n ** 70n, gap: undefined, nan: Number.NaN, text: 'a\n\ud800' }];
  const ring: Record<string, unknown> = { bytes: Buffer.from('a\n'), floats: new Float64Array([0.5]), pattern: /a/gi };
  ring.self = ring;
  const state = { rows, again: rows, ring, seen: new Set([1, rows]), byId: new Map([[rows, new RangeError('far')]]) };
  const { next, warnings } = handOver(state, ['Printed earlier']);
  expect(next).toEqual(state);
  expect(next.again).toBe(next.rows);
  expect(warnings).toEqual(['Printed earlier', expect.stringContaining('The data in `state` was kept. ')]);
  expect(readdirSync(folder)).toEqual([]);
  expect(takeState({}, folder, 'crashed')).toEqual([expect.stringMatching(/`state` was lost.*executor crashed/)]);
});

test('what is not data is named by its path, and the data beside it is kept', () => {
  const work = (): void => {};
  const state = {
    work,
    job: { rows: [1, Promise.resolve(), 3], url: new URL('http://a.test/'), done: 2 },
    byName: new Map<unknown, unknown>([
      ['f', work],
      [work, 1],
      ['n', 1],
    ]),
    items: new Set([Symbol(), 1]),
    proxy: new Proxy({}, {}),
    get computed(): never {
      throw new Error('A getter was run.');
    },
  };
  const { next, warnings } = handOver(state);
  expect(next).toEqual({ job: { rows: [1, undefined, 3], done: 2 }, byName: new Map([['n', 1]]), items: new Set([1]) });
  expect(warnings[0]).toContain(
    'but not state.work, state.job.rows[1], state.job.url, state.byName.get("f"), state.byName.get(…), state.items (an item), state.proxy, state.computed. ',
  );
});

test('a key that cannot be written at all costs no other', () => {
  let deep = {};
  for (let depth = 0; depth < 100_000; depth++) deep = { deep };
  const { next, warnings } = handOver({ deep, frozen: Object.freeze({ work() {} }), rows: [1] });
  expect(next).toEqual({ rows: [1] });
  expect(warnings[0]).toContain('but not state.deep, state.frozen.work, state.frozen. ');
});

test('a long list of what was not kept is cut', () => {
  const { warnings } = handOver({ all: Array.from({ length: 60 }, () => Symbol()) });
  expect(warnings[0]).toContain('state.all[49], 10 more. ');
});

test('a write that fails leaves state whole', () => {
  const work = (): void => {};
  const make = (): object => ({ work, list: [work], map: new Map([[1, work]]), set: new Set([work]) });
  const state = make();
  expect(() => keepState(state, join(folder, 'absent'))).toThrow(/ENOENT/);
  expect(state).toEqual(make());
});

test('the file is private, and one that cannot be read is set aside and named', () => {
  const file = join(folder, 'state.bin');
  keepState({ rows: [1] }, folder);
  expect(statSync(file).mode & 0o077).toBe(0);
  writeFileSync(file, '{}\nbroken');
  expect(takeState({}, folder, 'ended')).toEqual([
    expect.stringMatching(/was lost.*could not be read.*state\.bin\.unread$/),
  ]);
  expect([existsSync(file), existsSync(`${file}.unread`)]).toEqual([false, true]);
});
