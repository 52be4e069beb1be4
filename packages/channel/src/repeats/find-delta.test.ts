import { deflateRawSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyDelta } from './delta.ts';
import { findDelta } from './find-delta.ts';

const TOKENS = ['0', '00', '7', '19', '123456789', '9999999999', ',', '.', '-', 'oak ', '"id":', '😀', '😁', 'é', '\n'];

function drawing(seed: number): (below: number) => number {
  let state = seed + 1;
  return (below) => {
    state = (state * 48_271) % 0x7fffffff;
    return state % below;
  };
}

/** On the wire, against the whole text. */
function cost(base: string, text: string): number {
  const delta = findDelta(base, text);
  expect(applyDelta(base, delta, text.length) === text).toBe(true);
  return deflateRawSync(JSON.stringify(delta)).length / deflateRawSync(text).length;
}

test('whatever is inserted, removed, moved and renumbered, the delta gives the text, and splits no character', () => {
  const edit = fc.record({
    kind: fc.constantFrom('replace', 'move', 'shift', 'scramble'),
    at: fc.nat(3000),
    length: fc.oneof(fc.nat(3), fc.nat(1500)),
    put: fc.array(fc.constantFrom(...TOKENS), { maxLength: 3 }),
  });
  const property = fc.property(fc.nat(1e6), fc.nat(3000), fc.array(edit), (seed, length, edits) => {
    const draw = drawing(seed);
    const tokens = Array.from({ length }, () => TOKENS[draw(TOKENS.length)]);
    const base = tokens.join('');
    for (const { kind, at, length, put } of edits) {
      const part = tokens.splice(at, length);
      const shift = (token: string) =>
        token.replace(/\d+/, (digits) => `${+digits + (kind === 'shift' ? at : draw(99))}`);
      if (kind === 'move') tokens.push(...part);
      else tokens.splice(at, 0, ...(kind === 'replace' ? put : part.map(shift)));
    }
    const text = tokens.join('');
    const delta = JSON.parse(JSON.stringify(findDelta(base, text)));
    expect(applyDelta(base, delta, text.length) === text).toBe(true);
    expect(delta.fresh.isWellFormed()).toBe(true);
  });
  fc.assert(property, { seed: 20_270_102, numRuns: 400 });
});

const draw = drawing(5);
const word = () =>
  draw(36 ** 5)
    .toString(36)
    .replace(/\d/g, 'e');
const NAMES = Array.from({ length: 5000 }, () => `${word()} ${word()} ${word()}`);
const lines = (names: string[], firstRef = 1) =>
  names.map((name, index) => `- link "${name}" [ref=e${firstRef + index}]`).join('\n');

test.each([
  ['a word has changed', lines(NAMES.with(2500, 'brass hook'))],
  ['an item near the top has renumbered all below it', lines(NAMES.toSpliced(3, 0, 'brass hook'))],
  ['every id is new', lines(NAMES, 98_765)],
  ['its halves have traded places', lines([...NAMES.slice(2500), ...NAMES.slice(0, 2500)])],
  ['a long run has gone', lines(NAMES.toSpliced(100, 900))],
])('a list costs under a twentieth when %s', (_, text) => {
  expect(cost(lines(NAMES), text)).toBeLessThan(1 / 20);
});

test('columns of indices fall into step again after an insertion', () => {
  const parents = Array.from({ length: 20_000 }, (_, index) => Math.max(0, index - 1 - draw(50)));
  const shifted = parents.map((parent) => (parent > 10 ? parent + 3 : parent)).toSpliced(10, 0, 9, 10, 10);
  expect(cost(JSON.stringify([parents, parents]), JSON.stringify([shifted, shifted]))).toBeLessThan(1 / 20);
});
