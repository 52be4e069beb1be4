// The branches for macOS and Windows, with the errors that those systems give. scripts/check-windows runs Windows' Node.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path, { dirname, join } from 'node:path';
import { systemOf } from '@tabhold/protocol/systems/system-of';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { socketFailure } from './attach/failures.ts';
import { ProfileRoute } from './attach/profile-route.ts';
import { findChromium } from './launch/find-chromium.ts';
import { launch } from './launch/launch.ts';
import { exitsWithin, findMarked, isRunning, kill, markChild } from './marked-process.ts';

const machine = vi.hoisted(() => ({ platform: '', homeDir: '', env: {}, codesByPath: new Map() }));

vi.mock('@tabhold/client/system', () => ({ thisSystem: () => systemOf({ ...machine, path }) }));
vi.mock('node:fs/promises', async (original) => {
  const fs: any = await original();
  const refusing =
    (call) =>
    (file, ...rest) => {
      const code = machine.codesByPath.get(file);
      return code ? Promise.reject(Object.assign(new Error(code), { code })) : call(file, ...rest);
    };
  return { ...fs, readFile: refusing(fs.readFile), open: refusing(fs.open) };
});

beforeEach(() => {
  Object.assign(machine, { homeDir: mkdtempSync(join(tmpdir(), 'systems-')), env: {}, codesByPath: new Map() });
});
afterEach(() => {
  rmSync(machine.homeDir, { recursive: true });
  vi.unstubAllEnvs();
});

function write(name, text) {
  const file = join(machine.homeDir, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode: 0o755 });
  return file;
}

/** A process that an earlier daemon started. */
async function inherited() {
  const marker = `--tabhold-launch=${machine.homeDir}`;
  const child = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 30_000)', '--', marker], { detached: true });
  onTestFinished(() => void child.kill());
  await once(child, 'spawn');
  return { child, marked: { pid: child.pid, marker } };
}

/** Returns a function that counts its starts. */
function failingPowerShell() {
  const starts = write('starts', '');
  vi.stubEnv('PATH', dirname(write('bin/powershell', `#!/bin/sh\nprintf . >>'${starts}'; exit 1`)));
  return () => readFileSync(starts).length;
}

test('on macOS a process is found, told from a stranger and killed, by ps', async () => {
  machine.platform = 'darwin';
  const { marked } = await inherited();
  expect(await findMarked(marked.marker)).toEqual([marked]);
  await kill({ ...marked, marker: '--tabhold-launch=another' });
  expect(await isRunning(marked)).toBe(true);
  await kill(marked);
  expect(await isRunning(marked)).toBe(false);
});

test('on Windows no PowerShell starts for a poll, for a child of ours, or for a pid that nobody has', async () => {
  machine.platform = 'win32';
  const starts = failingPowerShell();
  const { child, marked } = await inherited();
  expect(await exitsWithin(marked, 60)).toBe(false);
  await kill(markChild(child, marked.marker));
  expect([await isRunning(marked), starts()]).toEqual([false, 0]);
});

test('when PowerShell fails, a process neither counts as exited nor is killed', async () => {
  machine.platform = 'win32';
  failingPowerShell();
  const { marked } = await inherited();
  await expect(kill(marked)).rejects.toThrow(/was left running, as powershell did not tell/);
  expect(await isRunning(marked)).toBe(true);
});

test('on Windows a profile whose lockfile is open keeps its port file, and one whose lockfile was left is used', async () => {
  machine.platform = 'win32';
  const portFile = write('profile/DevToolsActivePort', '9222');
  const plan = {
    program: write('browser', '#!/bin/sh\necho "$@"'),
    headed: true,
    flags: [],
    marker: '--marker',
    profile: dirname(portFile),
    logFile: join(machine.homeDir, 'log'),
  };
  machine.codesByPath.set(write('profile/lockfile', ''), 'EBUSY');
  await expect(launch(plan)).rejects.toMatchObject({ code: 'conflict', fix: expect.not.stringContaining('delete') });
  expect(existsSync(portFile)).toBe(true);

  machine.codesByPath.clear();
  await exitsWithin(await launch(plan), 10_000);
  expect(readFileSync(plan.logFile, 'utf8')).toContain(
    '--do-not-de-elevate --edge-skip-compat-layer-relaunch --disable-stack-profiler',
  );
});

test('on Windows Edge is found with only the variables that an MCP client passes on', () => {
  Object.assign(machine, { platform: 'win32', env: { SYSTEMDRIVE: machine.homeDir } });
  const edge = write('Program Files (x86)/Microsoft/Edge/Application/msedge.exe', '');
  expect(findChromium(null)).toBe(edge);
});

test("on macOS Chrome's closed folder names Full Disk Access, and does not hide Edge", async () => {
  machine.platform = 'darwin';
  const support = 'Library/Application Support';
  machine.codesByPath.set(write(`${support}/Google/Chrome/DevToolsActivePort`, ''), 'EPERM');
  const route = new ProfileRoute(null, {}, { settings: {} } as any);
  await expect(route.dial({} as any)).rejects.toMatchObject({ fix: expect.stringContaining('Full Disk Access') });

  const edge = createServer().listen(0, 'localhost');
  onTestFinished(() => void edge.close());
  await once(edge, 'listening');
  const guid = crypto.randomUUID();
  write(`${support}/Microsoft Edge/DevToolsActivePort`, `${(edge.address() as any).port}\n/devtools/browser/${guid}`);
  expect(await route.identify()).toBe(guid);
});

test.each([
  ['darwin', 'EHOSTUNREACH', /Local Network/],
  ['darwin', 'ENETUNREACH', /VPN/],
  ['linux', 'EHOSTUNREACH', /VPN/],
])('on %s the advice for %s is about %s', (platform, code, advice) => {
  machine.platform = platform;
  const error = Object.assign(new Error(), { code });
  expect(socketFailure('tcp', new URL('http://gpu-box:9222'), error).fix).toMatch(advice);
});

test("Ubuntu's chromium-browser is passed over when the snap that it runs is not installed", () => {
  machine.platform = 'linux';
  const stub = write('bin/chromium-browser', `#!/bin/sh\nexec ${machine.homeDir}/snap/bin/chromium "$@"\n`);
  const chrome = write('bin/google-chrome', '');
  vi.stubEnv('PATH', dirname(stub));
  expect(findChromium(null)).toBe(chrome);
  write('snap/bin/chromium', '');
  expect(findChromium(null)).toBe(stub);
});
