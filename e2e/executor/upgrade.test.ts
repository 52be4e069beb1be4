import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { startChromium } from '../support/chromium.ts';
import { defer, scratchFolder } from '../support/cleanup.ts';
import { isAlive } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { openSession, type ScriptedSession } from './scripted-session.ts';

const LAST_RELEASE = 'fe7b808';

let installed: string;
let tabhold: Tabhold;
let session: ScriptedSession;

beforeAll(async () => {
  installed = scratchFolder();
  mkdirSync(join(installed, 'node_modules'));
  for (const path of ['bin', 'dist', 'node_modules/playwright-core']) {
    cpSync(realpathSync(repoPath(path)), join(installed, path), { recursive: true });
  }
  for (const name of ['better-sqlite3', 'better-sqlite3-prebuilt', 'devtools-protocol', 'esbuild']) {
    symlinkSync(repoPath(`node_modules/${name}`), join(installed, 'node_modules', name));
  }
  tabhold = await createTabhold();
  tabhold.command = [process.execPath, join(installed, 'bin/tabhold.js')];
  const [chromium] = await Promise.all([startChromium(), tabhold.text('daemon', 'start')]);
  session = await openSession(tabhold, { attach: chromium.url });
});

/** Changes an installed file under the running daemon, until the test ends, and asks for a new executor. */
async function upgrade(path: string, change: (text: string) => string) {
  const file = join(installed, path);
  const before = readFileSync(file, 'utf8');
  writeFileSync(file, change(before));
  defer(() => writeFileSync(file, before));
  await session.post('reset');
}

test('a daemon goes on starting the executor of its own release after an upgrade', async () => {
  await upgrade('dist/executor.js', (text) => `globalThis.release = 'next';${text}`);
  expect(await session.value("const own: string = 'own'; return globalThis.release ?? own")).toBe('own');
});

test.each([
  ['is another version', 'package.json', /(?<="version": ")\d+/g, /needs playwright-core 1\.[\d.]+, not 99\./],
  ['lacks an internal', 'lib/coreBundle.js', /(?<=_har)Routers/g, /lacks this\._harRouters\./],
])('a Playwright that %s is named, and no script runs on it', async (_, file, pattern, message) => {
  await upgrade(`node_modules/playwright-core/${file}`, (text) => text.replace(pattern, '99'));
  const { error } = await session.run('1');
  expect(error.message).toMatch(message);
  expect(error).toMatchObject({
    message: expect.stringContaining('did not run'),
    fix: expect.stringContaining('daemon restart'),
  });
});

const KEEP = 'state.rows = new Map([[1, new Date(0)]]); state.job = { page, done: 2 }; return process.pid';
const READ = '[state.rows.get(1).getTime(), state.job, args.given, typeof batch]';
const REPLACED = {
  value: [0, { done: 2 }, 'yes', 'function'],
  warnings: [expect.stringMatching(/another build.*was kept, but not state\.job\.page\./)],
};

async function restartAsAnotherBuild() {
  appendFileSync(join(installed, 'dist/executor.js'), '\n');
  await tabhold.text('daemon', 'restart');
}

test("an executor of another build finishes its run and is then replaced, with state's data kept", async () => {
  const pid = await session.value(KEEP);
  const running = await session.begin(`console.log('.');
    while (!require('fs').existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 10));
    return ++state.job.done`);
  const queued = await session.detach(READ, { args: { given: 'yes' } });
  await restartAsAnotherBuild();
  writeFileSync(join(tabhold.folder, 'go'), '');
  expect(await session.wait(running)).toMatchObject({ status: 'ok', value: 3 });
  expect(await session.wait(queued)).toMatchObject({ ...REPLACED, value: [0, { done: 3 }, 'yes', 'function'] });
  expect(isAlive(pid)).toBe(false);
});

test('one that cannot save state runs nothing and loses nothing, and it needs no esbuild to save', async () => {
  await session.post('reset');
  const pid = await session.value(KEEP);
  const [obstacle, esbuild] = [
    join(tabhold.home, 'runs', session.id, 'state.bin'),
    join(installed, 'node_modules/esbuild'),
  ];
  mkdirSync(obstacle);
  renameSync(esbuild, `${esbuild}-gone`);
  defer(() => renameSync(`${esbuild}-gone`, esbuild));
  await restartAsAnotherBuild();
  expect((await session.run('state.job = 0')).error).toMatchObject({
    message: expect.stringMatching(/did not run.*another build.*EISDIR/),
    fix: expect.stringContaining('session reset'),
  });
  rmdirSync(obstacle);
  expect(await session.run(READ, { args: { given: 'yes' } })).toMatchObject({
    value: REPLACED.value,
    warnings: expect.arrayContaining(REPLACED.warnings),
  });
  expect(isAlive(pid)).toBe(false);
});

test.runIf(SOAK)("the last release's executor is replaced unasked, also when its browser is gone", async () => {
  const release = scratchFolder();
  execFileSync('tar', ['-xC', release], {
    input: execFileSync('git', ['archive', LAST_RELEASE], { cwd: repoPath('.'), maxBuffer: 2 ** 28 }),
  });
  symlinkSync(repoPath('node_modules'), join(release, 'node_modules'));
  execFileSync(process.execPath, [join(release, 'scripts/bundle.mjs')]);
  const [upgraded, chromium] = await Promise.all([createTabhold(), startChromium()]);
  const { command } = upgraded;
  upgraded.command = [process.execPath, join(release, 'bin/tabhold.js')];
  await upgraded.text('daemon', 'start');
  const old = await openSession(upgraded, { attach: chromium.url });
  const pid = await old.value(KEEP);
  await chromium.restart();
  await old.reaches('browser_gone');
  upgraded.command = command;
  await upgraded.text('daemon', 'restart');
  await until('the old executor to exit', () => !isAlive(pid));
  expect(await old.run('[state.rows.get(1).getTime(), state.job]')).toMatchObject({
    ...REPLACED,
    value: [0, { done: 2 }],
  });
});
