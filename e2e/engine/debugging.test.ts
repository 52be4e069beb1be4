import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { type Chromium, chromiumPath, FLAGS, startChromium } from '../support/chromium.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { connectPlaywright } from '../support/clients.ts';
import { freePort } from '../support/ports.ts';
import { Program } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { connectToEngine, playwrightUrl } from './connect.ts';

const SHOP = `<h1>Shop</h1><label>Name <input></label>
  <button onclick="document.querySelector('h1').textContent = 'Thanks, ' + document.querySelector('input').value">Buy</button>`;

let chromium: Chromium;
let tabhold: Tabhold;
let site: Site;
let home: string;
let session;
let url: string;

/** Playwright's list of bound browsers, and its CLI's files, stay in a scratch folder. */
const sandbox = () => ({
  HOME: home,
  XDG_CACHE_HOME: home,
  XDG_RUNTIME_DIR: home,
  TMPDIR: home,
  NO_UPDATE_NOTIFIER: '1',
});
const listed = () => readdirSync(join(home, 'ms-playwright/b')).map((name) => join(home, 'ms-playwright/b', name));

beforeAll(async () => {
  home = scratchFolder();
  [chromium, tabhold, site] = await Promise.all([
    startChromium(),
    createTabhold({}, { XDG_CACHE_HOME: home }),
    startSite(),
  ]);
  session = await tabhold.newSession('--attach', chromium.url);
  url = await playwrightUrl(tabhold, session);
  site.page('/shop', SHOP);
});

function runTests(flag: string): Program {
  const env = { ...sandbox(), PW_TEST_CONNECT_WS_ENDPOINT: url, SITE: site.url(), RESULTS: scratchFolder() };
  const runner = [process.execPath, repoPath('node_modules/@playwright/test/cli.js'), 'test', '-g', 'order', flag];
  return new Program(runner, { cwd: repoPath('e2e/engine/suite'), env });
}

async function playwrightCli(...args: string[]): Promise<string> {
  const command = [process.execPath, repoPath('node_modules/playwright-core/cli.js'), 'cli', ...args];
  const { stdout, stderr } = await new Program(command, { cwd: home, env: sandbox() }).done;
  return stdout + stderr;
}

test.runIf(process.platform === 'linux')("with --debug=cli, Playwright's CLI steps through a test", async () => {
  const runner = runTests('--debug=cli');
  const [, name] = await runner.printed(/attach (tw-\w+)/);

  await playwrightCli('attach', name);
  const stepped = await playwrightCli(`-s=${name}`, 'step-over');
  expect(stepped).toContain(`Page URL: ${site.url('/shop')}`);
  expect(stepped).toMatch(/Paused\n- Fill.*shop\.mjs:\d+/);
  await playwrightCli(`-s=${name}`, 'resume');

  expect(await runner.done).toMatchObject({ code: 0, stdout: expect.stringContaining('1 passed') });
  await expect.poll(listed).toEqual([]);
});

test.runIf(SOAK)(
  "with tabhold's fixture, --debug steps through a test in the Inspector",
  async () => {
    // Playwright opens the Inspector in its own Chromium. This one needs no display, and can be clicked in.
    const env = { ...sandbox(), PLAYWRIGHT_BROWSERS_PATH: scratchFolder() };
    const where = [process.execPath, '-p', "require('playwright-core').chromium.executablePath()"];
    const program = (await new Program(where, { cwd: repoPath('.'), env }).done).stdout.trim();
    const port = await freePort();
    const flags = [...FLAGS, '--headless', `--remote-debugging-port=${port}`].map((flag) => `'${flag}'`).join(' ');
    mkdirSync(dirname(program), { recursive: true });
    writeFileSync(program, `#!/bin/sh\nexec '${chromiumPath()}' "$@" ${flags}\n`, { mode: 0o755 });
    const project = scratchFolder();
    const spec = `const { expect, test } = require(${JSON.stringify(repoPath('library/playwright-test.js'))});
    test('steps', async ({ page, browser }) => {
      expect(browser.contexts()).toHaveLength(1);
      console.log('began');
      await page.goto('${site.url('/stepped')}');
      await page.title();
    });`;
    writeFileSync(join(project, 'steps.spec.js'), spec);
    const command = [process.execPath, repoPath('node_modules/@playwright/test/cli.js'), 'test', '--debug'];
    const runner = new Program(command, {
      cwd: project,
      env: { ...tabhold.env, ...env, TABHOLD_ATTACH: chromium.url },
    });
    await until('the test', () => runner.stdout.includes('began'), 40_000);

    const { page: inspector } = await connectPlaywright(`http://127.0.0.1:${port}`);
    const hasLoaded = () => site.requests.some((request) => request.url === '/stepped');
    await inspector.locator('.source-line-paused', { hasText: 'page.goto' }).waitFor();
    expect(hasLoaded()).toBe(false);
    await inspector.getByRole('button', { name: 'Resume' }).click();

    expect(await runner.done).toMatchObject({ code: 0, stdout: expect.stringContaining('1 passed') });
    expect(hasLoaded()).toBe(true);
  },
  90_000,
);

test('--debug fails at once, and names the ways to step', async () => {
  const headers = { 'x-playwright-launch-options': '{"headless":false}' };
  await expect(connectToEngine(url, headers)).rejects.toThrow(/no Inspector.*--debug=cli.*tabhold\/playwright-test/s);
  if (SOAK) expect((await runTests('--debug').done).stdout).toContain('--debug=cli');
});

test('page.pause() fails at once while nothing could resume it', async () => {
  const { page } = await connectToEngine(url);
  await expect(page.pause()).rejects.toThrow(/did not pause.*--debug=cli/);
  expect((await tabhold.run('exec', '-e', 'await page.pause()')).stderr).toMatch(/did not pause.*handoff/);
});

test('a bound browser pauses until a guest resumes it, and is as it was when the guest has left', async () => {
  const { browser } = await connectToEngine(url, { 'x-playwright-launch-options': '{}' });
  const context = await browser.newContext({ baseURL: site.url(), extraHTTPHeaders: { 'x-own': 'yes' } });
  const page = await context.newPage();
  await page.goto('/shop');
  const folder = join(home, 'ms-playwright/b');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `browser@tabhold-${new URL(url).port}-0-of-a-killed-daemon`), '{}');
  const { endpoint } = await browser.bind('shop');
  const attach = (headers) => connectToEngine(endpoint, headers);
  await expect(attach({ 'x-forwarded-for': '192.0.2.1' })).rejects.toThrow("its daemon's machine");
  await expect(attach({ 'User-Agent': 'Playwright/1.61.1' })).rejects.toThrow('npx playwright cli attach');
  await expect(browser.bind('again')).rejects.toThrow('already started');
  if (process.platform === 'linux') expect(listed().map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);

  const paused = page.pause();
  const guest = await connectToEngine(endpoint);
  expect(guest.browser.contexts().map((each) => each.pages().map((one) => one.url()))).toEqual([[site.url('/shop')]]);
  await until('the pause', () => guest.context.debugger.pausedDetails());
  await guest.page.getByLabel('Name').fill('Guest');
  expect((await guest.context.request.get('/by-guest')).ok()).toBe(true);
  await guest.context.debugger.resume();
  await paused;
  await guest.browser.close();

  expect(await page.getByLabel('Name').inputValue()).toBe('Guest');
  await context.request.get('/by-owner');
  expect(site.requests.slice(-2).map(({ headers }) => headers['x-own'])).toEqual(['yes', 'yes']);

  const late = await connectToEngine(endpoint);
  await browser.unbind();
  await until('the guest to be closed', () => !late.browser.isConnected());
  await expect(connectToEngine(endpoint)).rejects.toThrow('No session has this URL');
  await expect(page.pause()).rejects.toThrow('did not pause');
});

test('a client on another machine cannot bind', async () => {
  const { browser } = await connectToEngine(url, { 'x-forwarded-for': '192.0.2.1' });
  await expect(browser.bind('far')).rejects.toThrow("only to clients on its daemon's machine");
});
