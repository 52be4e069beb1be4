import { decodeCaller, encodeCaller } from '@tabhold/protocol/caller';
import { expect, test } from 'vitest';
import { environmentOf } from './environment.ts';

const DAEMON = { HOME: '/h', Path: '/usr/bin:/bin', https_proxy: 'old', WAYLAND_DISPLAY: 'w', SSH_AUTH_SOCK: '/' };

test("a caller's group replaces the daemon's whole, in any spelling, and its PATH comes first", () => {
  const caller = { PATH: '/opt/bin:/bin', HTTPS_PROXY: 'new', DISPLAY: ':1' };
  expect(environmentOf(caller, {}, DAEMON)).toEqual({
    ...caller,
    PATH: '/opt/bin:/bin:/usr/bin',
    HOME: '/h',
    SSH_AUTH_SOCK: '/',
  });
});

test('a setting wins over the caller, and an agent that has ended gives way to that of the daemon', () => {
  const env = environmentOf({ https_proxy: 'new', SSH_AUTH_SOCK: '/no/such/agent' }, { httpsProxy: 'set' }, DAEMON);
  expect(env).toEqual({ ...DAEMON, https_proxy: 'set', HTTPS_PROXY: 'set' });
});

test('only ssh is told of other variables, and none of those crowds out the agent', () => {
  const named = { SSH_AUTH_SOCK: '/tmp/ä &=+/agent', no_proxy: '' };
  const env = { HUGE: 'x'.repeat(20_000), AWS_PROFILE: 'work', TABHOLD_TOKEN: 'secret', ...named };
  expect(decodeCaller(encodeCaller(env, { whole: false }))).toEqual(named);
  expect(decodeCaller(encodeCaller(env, { whole: true }))).toEqual({ ...named, AWS_PROFILE: 'work' });
});
