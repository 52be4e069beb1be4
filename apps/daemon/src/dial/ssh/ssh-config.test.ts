import { expect, test } from 'vitest';
import { SshConfig } from './ssh-config.ts';

test.each([
  ['connecttimeout none', null, 20_000, { ConnectTimeout: 10 }],
  ['connecttimeout 90', null, 110_000, {}],
  ['connecttimeout 90\r\nproxycommand wake %h\r\n', 500, 110_000, {}],
  ['connecttimeout none\nproxyjump gate', null, 20_000, {}],
  ['connecttimeout none\nproxycommand wake %h', null, 60_000, {}],
  ['connecttimeout none\nproxycommand wake %h', 500, 21_000, {}],
  ['connecttimeout none\nproxycommand wake %h', 21_000, 60_000, {}],
])('with %j, after a login of %s ms, the next gets %d ms', (printed, lastMs, loginMs, options) => {
  expect(new SshConfig(printed).limits(20_000, lastMs)).toEqual({ loginMs, options });
});

test('an older ssh is given no option that it does not know', () => {
  expect(new SshConfig('requesttty force\nremotecommand tmux a\n').undone({ runsCommand: true })).toEqual({
    RequestTTY: 'no',
    RemoteCommand: 'none',
  });
});
