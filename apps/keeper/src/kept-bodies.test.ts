import { expect, test } from 'vitest';
import { KeptBodies } from './kept-bodies.ts';

const fulfil = (params: object) =>
  JSON.stringify({ id: 1, method: 'Fetch.fulfillRequest', params: { requestId: 'r', ...params }, sessionId: 's' });

test('a body is put in for its name once it has crossed, and the browser never sees the name', () => {
  const bodies = new KeptBodies();
  const whole = fulfil({ body: 'YQ==' });
  expect(bodies.complete(fulfil({ keptAs: 'a' }))).toBeUndefined();
  expect(bodies.complete(whole)).toBe(whole);
  expect(bodies.complete(fulfil({ keptAs: 'a', body: 'YQ==' }))).toBe(whole);
  expect(bodies.complete(fulfil({ keptAs: 'a' }))).toBe(whole);
});
