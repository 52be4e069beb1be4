import { setImmediate as turn } from 'node:timers/promises';
import type { ToPage } from '@tabhold/protocol/exposure';
import { expect, test } from 'vitest';
import { Delivery } from './delivery.ts';

test('a burst crosses in one call, and the server waits while the page is a window behind', async () => {
  let paused = false;
  const calls: { messages: ToPage[]; answer(value?: unknown): void }[] = [];
  const source = { pause: () => (paused = true), resume: () => (paused = false) };
  const delivery = new Delivery(source, (messages) => new Promise((answer) => calls.push({ messages, answer })));
  const piece: ToPage = { type: 'data', data: 'x'.repeat(400_000), binary: false };

  delivery.push(piece);
  delivery.push(piece);
  await turn();
  expect([calls.map(({ messages }) => messages.length), paused]).toEqual([[2], false]);
  delivery.push(piece);
  await turn();
  expect([calls.length, paused]).toEqual([2, true]);
  calls[0]?.answer();
  await turn();
  expect(paused).toBe(false);
});
