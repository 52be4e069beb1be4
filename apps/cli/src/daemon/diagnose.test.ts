import { tmpdir } from 'node:os';
import path from 'node:path';
import { API_VERSION } from '@tabhold/protocol/handshake';
import { homePaths } from '@tabhold/protocol/home';
import { systemOf } from '@tabhold/protocol/systems/system-of';
import { BUILD, VERSION } from '@tabhold/protocol/version';
import { expect, test } from 'vitest';
import { folderCheck, nodeCheck, versionCheck } from './diagnose.ts';

test('a Node older than 20 fails', () => {
  expect(['18.20.4', '20.0.0', '100.1.0'].map((version) => nodeCheck(version).status)).toEqual(['fail', 'ok', 'ok']);
});

test.each([
  [path.dirname(tmpdir()), 'ok'],
  [tmpdir().toUpperCase(), 'ok'],
  [tmpdir().slice(0, -1), 'warn'],
])("on Windows a state folder is private only inside the user's: with %s it is %s", (homeDir, status) => {
  const system = systemOf({ platform: 'win32', env: { TABHOLD_HOME: tmpdir() }, homeDir, path });
  expect(folderCheck(homePaths(system), system).status).toBe(status);
});

test('another version that can still talk is a warning, and a restart is advised only for a local daemon', () => {
  const daemon = { version: '9.9.9', apiVersion: API_VERSION };
  expect(versionCheck(daemon, { local: true })).toMatchObject({
    status: 'warn',
    fix: expect.stringMatching(/restart/),
  });
  expect(versionCheck(daemon, { local: false }).fix).toBe('Install one version on both machines.');
});

test.each([
  [{ version: VERSION, build: BUILD }, /^tabhold/],
  [{ version: VERSION }, /is older/],
  [{ version: VERSION, build: 'other' }, /another build/],
  [{ version: '0.0.10', build: BUILD }, /is newer/],
])('a daemon %j is described as %s', (daemon, words) => {
  expect(versionCheck({ ...daemon, apiVersion: API_VERSION }, { local: true }).message).toMatch(words);
});
