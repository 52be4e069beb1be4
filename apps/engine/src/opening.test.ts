import { expect, test } from 'vitest';
import { Opening } from './opening.ts';

const AUTO_ATTACH = { method: 'Target.setAutoAttach', params: { autoAttach: true, flatten: true } };

function start() {
  const heard: object[] = [];
  const opening = new Opening((message) => heard.push(message));
  opening.expect([
    { id: 900, method: 'Browser.getVersion' },
    { id: 901, ...AUTO_ATTACH },
  ]);
  return { heard, opening };
}

test('a reply is given once, whether it comes before or after Playwright asks', async () => {
  const { heard, opening } = start();
  opening.receive({ id: 900, result: 'early' });
  expect(heard).toEqual([]);

  expect(opening.covers({ id: 1, method: 'Browser.getVersion' })).toBe(true);
  expect(opening.covers({ id: 2, ...AUTO_ATTACH, params: { flatten: true, autoAttach: true } })).toBe(true);
  await Promise.resolve();
  opening.receive({ id: 901, result: 'late' });

  expect(heard).toEqual([
    { id: 1, result: 'early' },
    { id: 2, result: 'late' },
  ]);
  expect(opening.covers({ id: 3, method: 'Browser.getVersion' })).toBe(false);
});

test('tabs are told of only once Playwright has asked for them, also if it asks in another way', async () => {
  const { heard, opening } = start();
  const attached = { method: 'Target.attachedToTarget' };
  opening.receive(attached);
  expect(opening.covers({ id: 1, ...AUTO_ATTACH, sessionId: 'P' })).toBe(false);
  await Promise.resolve();
  expect(heard).toEqual([]);

  expect(opening.covers({ id: 2, ...AUTO_ATTACH, params: { autoAttach: true } })).toBe(false);
  await Promise.resolve();
  expect(heard).toEqual([attached]);
});
