import { expect, test } from 'vitest';
import { Callers } from './callers.ts';

const LIVE = { SSH_AUTH_SOCK: process.execPath, https_proxy: 'http://office:1' };
const OTHER = { SSH_AUTH_SOCK: '/' };

function create(caller = LIVE) {
  const record = { source: { kind: 'attached', caller } };
  return { record, callers: new Callers(record, () => {}) };
}

test('variables that work are not changed by another caller', () => {
  const { callers } = create();
  callers.offer(OTHER, 'ready');
  expect(callers.variables).toEqual(LIVE);
});

test("during an outage another caller's get one attempt, and are stored only if it works", async () => {
  const { record, callers } = create();
  callers.offer(OTHER, 'reconnecting');
  await expect(
    callers.during(
      () => Promise.reject(callers.variables),
      () => false,
    ),
  ).rejects.toEqual(OTHER);
  expect([callers.variables, record.source.caller]).toEqual([LIVE, LIVE]);

  callers.offer(OTHER, 'failed');
  await callers.during(
    async () => {},
    () => true,
  );
  expect([callers.variables, record.source.caller]).toEqual([OTHER, OTHER]);
});

test("the failure that counts is that of the stored variables, not of another caller's", async () => {
  const { callers } = create();
  const tried = [];
  const fail = () => Promise.reject(tried.push(callers.variables) && callers.variables);
  for (const offered of [OTHER, LIVE]) {
    callers.offer(offered, 'reconnecting');
    await expect(callers.during(fail, () => true)).rejects.toEqual(LIVE);
  }
  expect(tried).toEqual([OTHER, LIVE, LIVE]);
});

test('a later caller does not take away the PATH', () => {
  const { callers } = create({ ...LIVE, PATH: '/opt/ssh' });
  callers.offer({ ...OTHER, Path: '/bin' }, 'failed');
  expect(callers.variables).toEqual({ ...OTHER, PATH: '/opt/ssh' });
});

test('an agent that has ended is replaced before the link needs it', () => {
  const { record, callers } = create({ ...LIVE, SSH_AUTH_SOCK: '/no/such/agent' });
  callers.offer(OTHER, 'ready');
  expect(record.source.caller).toEqual({ ...LIVE, ...OTHER });
});
