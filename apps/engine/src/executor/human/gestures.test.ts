import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keystrokes, mousePath } from './gestures.ts';

const point = fc.record({ x: fc.nat(4000), y: fc.nat(4000) });
const randomness = fc
  .infiniteStream(fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true }))
  .map((stream) => () => stream.next().value as number);

test('a path stays on the page, ends on its target, and takes about a second at most', () => {
  fc.assert(
    fc.property(point, point, randomness, (from, to, random) => {
      const path = mousePath(from, to, random);
      expect(path.at(-1)).toMatchObject(to);
      expect(path.every(({ x, y, afterMs }) => x >= 0 && y >= 0 && afterMs > 0)).toBe(true);
      expect(path.reduce((sum, { afterMs }) => sum + afterMs, 0)).toBeLessThan(1100);
    }),
    { seed: 1 },
  );
});

test('keystrokes spell the text, one whole character each', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), randomness, (text, random) => {
      expect(keystrokes(text, 100, random).map(({ char }) => char)).toEqual([...text]);
    }),
    { seed: 1 },
  );
});

test('a line break is one key, however it is spelt', () => {
  expect(keystrokes('a\r\n\r', 100, Math.random).map(({ char }) => char)).toEqual(['a', '\n', '\n']);
});
