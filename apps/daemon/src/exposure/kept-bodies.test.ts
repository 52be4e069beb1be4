import { NOT_KEPT } from '@tabhold/protocol/keeper/kept-bodies';
import { expect, test } from 'vitest';
import { KeptBodies } from './kept-bodies.ts';

test('a body crosses once, and again if it has changed or the keeper has lost it', async () => {
  const kept = new Map<string | undefined, string>();
  const bodies = new KeptBodies();
  const crosses = async (text: string) => {
    let crossed = false;
    const given = await bodies.send(text, async ({ keptAs, body }) => {
      crossed ||= body !== undefined;
      if (body) kept.set(keptAs, body);
      return kept.get(keptAs) ?? Promise.reject(new Error(NOT_KEPT));
    });
    expect(given).toBe(text);
    return crossed;
  };
  const text = 'a'.repeat(1000);
  expect([await crosses(text), await crosses(text), await crosses(`${text}b`)]).toEqual([true, false, true]);
  kept.clear();
  expect([await crosses(text), await crosses(text)]).toEqual([true, false]);
});
