import { mkdirSync, realpathSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { connectMcp } from '../agents/mcp-client.ts';
import { type Rig, startRig } from '../keeper/rig.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { Program } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';
import { connectToEngine, playwrightUrl } from './connect.ts';

const IN_NODE = 'node_modules/playwright-core';
const IN_PYTHON = 'lib/python3.13/site-packages/playwright/driver/package';
/** The tester's own Python is to play no part. */
const NO_PYTHON = { VIRTUAL_ENV: undefined, CONDA_PREFIX: undefined, PATH: '/nowhere' };
const BUTTON = '<button onclick="document.title = event.type">Go</button>';

let rig: Rig;
let session;
let url: string;

beforeAll(async () => {
  rig = await startRig();
  session = await rig.session({ name: 'shop' });
  url = await playwrightUrl(rig.tabhold, session);
});

/** A new folder with a link to an installed package at `place`. */
function linked(place: string, installed: string): string {
  const folder = scratchFolder();
  mkdirSync(dirname(join(folder, place)), { recursive: true });
  symlinkSync(realpathSync(repoPath(installed)), join(folder, place));
  return folder;
}

/** A new folder with a playwright-core at `place` that has nothing but its version. */
function hollow(place: string, version: string): string {
  const folder = scratchFolder();
  const core = join(folder, place);
  mkdirSync(join(core, 'lib'), { recursive: true });
  writeFileSync(join(core, 'package.json'), JSON.stringify({ name: 'playwright-core', version }));
  writeFileSync(join(core, 'browsers.json'), '{ "browsers": [] }');
  writeFileSync(join(core, 'lib/coreBundle.js'), 'module.exports = {}');
  return folder;
}

test("Python's Playwright is refused with the command that mends it, which finds the active environment", async () => {
  const venv = linked(IN_PYTHON, 'node_modules/playwright-core-oldest');
  const cwd = scratchFolder();
  // Python's client also connects through its driver, which is this package.
  const script = `require(process.argv[2]).chromium.connect(process.argv[1]).then(async (browser) => {
    const page = await browser.newPage({ recordVideo: { dir: '.' } });
    await page.setContent('<button onclick="document.title = 1 + 1">Add</button>');
    await page.click('button');
    await page.request.get('${rig.site.page('/sign-in', '', { 'set-cookie': 'u=1' })}');
    const echo = await page.request.get('${rig.site.route('/cookie', ({ headers }, response) => response.end(headers.cookie))}');
    console.log(await page.title(), await echo.text());
    await Promise.all([page.video().saveAs('film.webm'), page.close()]);
    await browser.close();
  })`;
  const run = () => new Program([process.execPath, '-e', script, url, join(venv, IN_PYTHON)], { cwd }).done;

  const { stderr } = await run();
  expect(stderr).toMatch(/Playwright 1\.61\.1 and tabhold has 1\.\d+\.\d+.*npm install .* playwright-core@1\.61\.1/);
  const command = /run `tabhold (.*?)`/.exec(stderr)![1].split(' ');
  expect(await rig.tabhold.run(...command, { cwd, env: { ...NO_PYTHON, VIRTUAL_ENV: venv } })).toMatchObject({
    stdout: `${url}\n`,
    stderr: expect.stringContaining('For Playwright 1.61.1, found in'),
  });
  expect(await run()).toMatchObject({ stdout: '2 u=1\n', stderr: '' });
  expect(statSync(join(cwd, 'film.webm')).size).toBeGreaterThan(500);
});

test('@playwright/mcp --endpoint works from the project that has it', async () => {
  const cwd = linked('node_modules/@playwright/mcp', 'e2e/node_modules/@playwright/mcp');
  const given = await rig.tabhold.json('session', 'url', 'shop', '--playwright', { cwd, env: NO_PYTHON });
  expect(given).toMatchObject({ url, playwrightVersion: expect.stringContaining('alpha'), notices: [] });
  const server = [process.execPath, join(cwd, 'node_modules/@playwright/mcp/cli.js'), '--endpoint', url];
  const mcp = await connectMcp(rig.tabhold, server, { HOME: rig.tabhold.folder });
  await mcp.text('browser_navigate', { url: rig.site.page('/mcp', BUTTON) });
  const [, target] = /button "Go" \[ref=(\w+)\]/.exec(await mcp.text('browser_snapshot'))!;
  await mcp.text('browser_click', { target });
  expect(await (await connectToEngine(url)).page.title()).toBe('click');
});

test('@playwright/cli attach --endpoint works once its program has been named', async () => {
  const cwd = linked('bin/playwright-cli', 'e2e/node_modules/@playwright/cli/playwright-cli.js');
  const program = join(cwd, 'bin/playwright-cli');
  const given = await rig.tabhold.json('session', 'url', 'shop', '--playwright', program);
  expect(given.playwrightVersion).toMatch(/^1\.64\./);
  const env = { HOME: cwd, TMPDIR: cwd, XDG_CACHE_HOME: cwd, NO_UPDATE_NOTIFIER: '1' };
  const steps = [
    ['attach', '--endpoint', url],
    ['goto', rig.site.page('/cli', BUTTON)],
    ['click', 'button'],
    ['detach'],
  ];
  for (const step of steps) {
    const { code, stdout, stderr } = await new Program([process.execPath, program, ...step], { cwd, env }).done;
    expect(code, stdout + stderr).toBe(0);
  }
  const { page } = await connectToEngine(url);
  expect([page.url(), await page.title()]).toEqual([rig.site.url('/cli'), 'click']);
});

test("a word after --playwright is a session's name before it is a folder's, and a wrong path is refused", async () => {
  const cwd = linked(`env/${IN_PYTHON}`, 'node_modules/playwright-core-oldest');
  mkdirSync(join(cwd, 'shop'));
  const place = { cwd, env: { ...NO_PYTHON, HOME: cwd } };
  const [bySession, byFolder, byHome, empty, missing] = await Promise.all([
    ...['shop', 'env', ' ~/env/ '].map((word) => rig.tabhold.json('session', 'url', '--playwright', word, place)),
    ...['./shop', './shoe'].map((path) => rig.tabhold.error('session', 'url', '--playwright', path, place)),
  ]);
  expect(bySession).toMatchObject({ url, found: [], notices: [expect.stringContaining("for tabhold's own")] });
  expect([byFolder.playwrightVersion, byHome.playwrightVersion]).toEqual(['1.61.1', '1.61.1']);
  expect(empty).toMatchObject({ exit: 2, message: `There is no Playwright at ${join(cwd, 'shop')}.` });
  expect(missing).toMatchObject({ exit: 2, message: `There is nothing at ${join(cwd, 'shoe')}.` });
});

test.each([
  { version: '1.60.0', why: 'it hosts 1.61 and later' },
  { version: '9.0.0', why: 'it does not load in an engine' },
])('version $version is refused at once: $why', async ({ version, why }) => {
  const place = { cwd: hollow(IN_NODE, version), env: NO_PYTHON };
  expect(await rig.tabhold.error('session', 'url', 'shop', '--playwright', place)).toMatchObject({
    exit: 2,
    message: expect.stringMatching(`${version} in .*playwright-core: ${why}`),
    fix: expect.stringContaining(`connectOverCDP\` with the URL from \`tabhold session url ${session.id}\``),
  });
});

test('a Playwright that is too old is reported, and does not keep out the other one of its project', async () => {
  const cwd = linked(IN_NODE, 'node_modules/playwright-core');
  const env = { ...NO_PYTHON, VIRTUAL_ENV: hollow(IN_PYTHON, '1.50.0') };
  expect(await rig.tabhold.json('session', 'url', 'shop', '--playwright', { cwd, env })).toMatchObject({
    url,
    found: [{ folder: realpathSync(repoPath('node_modules/playwright-core')) }],
    notices: [expect.stringContaining('cannot host the Playwright 1.50.0')],
  });
});

test('a daemon that cannot read the project refuses a version that it does not have', async () => {
  const env = { ...NO_PYTHON, TABHOLD_DAEMON: rig.tabhold.url, TABHOLD_TOKEN: rig.tabhold.token };
  const ask = ['session', 'url', 'shop', '--playwright'];
  const [lacking, having] = await Promise.all([
    rig.tabhold.error(...ask, { cwd: hollow(IN_NODE, '1.99.0'), env }),
    rig.tabhold.json(...ask, { cwd: linked(IN_NODE, 'node_modules/playwright-core'), env }),
  ]);
  expect(lacking).toMatchObject({ code: 'version_mismatch', fix: expect.stringContaining('playwright-core@1.99.0') });
  expect(having).toMatchObject({ url, notices: [] });
});
