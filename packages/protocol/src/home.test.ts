import { posix, win32 } from 'node:path';
import { expect, test } from 'vitest';
import { homePaths } from './home.ts';
import { systemOf } from './systems/system-of.ts';

test.each([
  ['linux', '/home/me', {}, '/home/me/.local/state/tabhold'],
  ['linux', '/home/me', { XDG_STATE_HOME: '/state' }, '/state/tabhold'],
  ['linux', '/home/me', { XDG_STATE_HOME: 'relative', TABHOLD_HOME: '' }, '/home/me/.local/state/tabhold'],
  ['linux', '/home/me', { XDG_STATE_HOME: '/state', TABHOLD_HOME: '/srv/th/' }, '/srv/th'],
  ['linux', '/home/me', { TABHOLD_HOME: '~/th' }, '/home/me/th'],
  ['darwin', '/Users/me', {}, '/Users/me/Library/Application Support/tabhold'],
  ['win32', 'C:\\Users\\me', { LOCALAPPDATA: 'D:\\Local' }, 'D:\\Local\\tabhold'],
])('on %s, for %s with %j, the state folder is %s', (platform, homeDir, env, dir) => {
  expect(homePaths(systemOf({ platform, homeDir, env, path: platform === 'win32' ? win32 : posix })).dir).toBe(dir);
});
