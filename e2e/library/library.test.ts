// scripts/check-install also runs this in a project that has really installed the tarball.

import { existsSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { installCopy } from '../packaging/installed-copy.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { closeLid } from '../support/lid.ts';
import { Program } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

let chromium: Chromium;
let site: Site;
let link: FaultyLink;
let tabhold: Tabhold;
let project: string;

beforeAll(async () => {
  [chromium, site, tabhold] = await Promise.all([startChromium(), startSite(), createTabhold({ pingAfter: '1s' })]);
  link = await startLink(chromium);
  project = process.env.INSTALLED_PROJECT ?? dirname(dirname(installCopy()));
  tabhold.command = [process.execPath, join(project, 'node_modules/tabhold/bin/tabhold.js')];
  mkdirSync(join(project, 'node_modules/@playwright'), { recursive: true });
  symlinkSync(realpathSync(repoPath('node_modules/@playwright/test')), join(project, 'node_modules/@playwright/test'));
  site.page('/', '<title>Shop</title><input type=file><button onclick="this.textContent++">0</button>');
});

function start(command: string[], files: Record<string, string>, variables = {}) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text);
  const env = { ...tabhold.env, ATTACH: chromium.url, SITE: site.url(), ...variables };
  return new Program([process.execPath, ...command], { cwd: project, env });
}

async function printedBy(...program: Parameters<typeof start>) {
  const { code, stdout, stderr } = await start(...program).done;
  expect({ code, stderr }, stdout).toEqual({ code: 0, stderr: '' });
  return stdout;
}

test('a short TypeScript program passes tsc --strict, attaches, runs a script and prints its timeline', async () => {
  const program = `import { connect } from 'tabhold';
    const tabhold = await connect();
    await using session = await tabhold.sessions.create({ attach: '${chromium.url}' });
    const run = await session.exec<string>('await page.goto(args.url); return page.title()', { args: { url: '${site.url()}' } });
    console.log(run.value.toUpperCase());
    for (const { type, text } of await session.timeline()) console.log(type, text);
    // @ts-expect-error
    void session.exce;`;
  const tsc = [repoPath('node_modules/typescript/bin/tsc'), '--strict', '--module', 'nodenext', '--target', 'es2022'];
  await printedBy([...tsc, 'main.mts'], { 'main.mts': program });
  expect(await printedBy(['main.mjs'], {})).toMatch(new RegExp(`^SHOP\n.*navigation ${site.url()}`, 's'));
  expect((await tabhold.status()).sessions).toEqual([]);
}, 60_000);

test('CommonJS gets the same, with URLs for stock clients, saved logins, and errors that carry their code', async () => {
  const program = `const { connect, TabholdError } = require('tabhold');
    const { chromium } = require('@playwright/test');
    connect().then(async ({ sessions }) => {
      const session = await sessions.create({ attach: process.env.ATTACH, isolated: true });
      await session.exec('await page.goto(args.url); await page.evaluate("document.cookie = 1")', { args: { url: process.env.SITE } });
      const browsers = [await chromium.connect(session.playwrightUrl), await chromium.connectOverCDP(session.cdpUrl)];
      const titles = await Promise.all(browsers.map((browser) => browser.contexts()[0].pages()[0].title()));
      await session.save('login.json');
      const copy = await sessions.create({ attach: process.env.ATTACH, isolated: true });
      const loads = [await copy.load('login.json'), await copy.load({ cookies: [{ name: 'b', value: '2', url: process.env.SITE }] })];
      const held = (await copy.exec('return page.evaluate("document.cookie")')).value;
      const bad = await copy.load({}).catch((error) => error);
      await copy.end();
      const loaded = [loads.map(({ loaded }) => [loaded.cookies, loaded.tabs]), held, bad.code];
      const thrown = await session.exec('console.log("so far"); throw 1').catch((error) => error);
      await session.end();
      await session.end();
      const missing = await sessions.get(session.id).catch((error) => error);
      console.log(JSON.stringify([titles, loaded, require('./login.json').cookies.length, thrown.code, thrown.run.output, missing.code, missing instanceof TabholdError]));
    });`;
  expect(JSON.parse(await printedBy(['main.cjs'], { 'main.cjs': program }))).toEqual([
    ['Shop', 'Shop'],
    [
      [
        [1, 1],
        [1, 0],
      ],
      '1; b=2',
      'usage',
    ],
    1,
    'script_error',
    'so far\n',
    'session_not_found',
    true,
  ]);
}, 60_000);

test('a script is sent its files when the daemon is elsewhere, and is told to ask for that', async () => {
  const { id } = await tabhold.newSession('--attach', chromium.url);
  writeFileSync(join(tabhold.folder, 'up.txt'), 'from here');
  const code = `await page.goto('${site.url()}'); await page.setInputFiles('input', 'up.txt');
    return page.locator('input').evaluate((input) => input.files[0].text())`;
  // A caller on another machine has a folder that the daemon lacks.
  const elsewhere = async () => {
    const lines = await (await tabhold.fetch('POST', `/v1/sessions/${id}/runs`, { code })).text();
    return JSON.parse(lines.trim().split('\n').at(-1)!).run;
  };
  expect((await elsewhere()).error.fix).toContain('--send');
  const remote = { env: { TABHOLD_DAEMON: tabhold.url, TABHOLD_TOKEN: tabhold.token } };
  await tabhold.text('exec', '--send', 'up.txt', '-e', '1', remote);
  expect((await elsewhere()).value).toBe('from here');
  expect((await tabhold.error('exec', '--send', 'absent.txt', '-e', '1', remote)).message).toContain('absent.txt');
  expect((await tabhold.fetch('POST', `/v1/sessions/${id}/files`, { name: '../out', base64: '' })).status).toBe(400);
  await tabhold.text('session', 'end', id);
});

test.runIf(SOAK)(
  'a suite that changes one import outlasts an outage at any point of a test or a worker, is annotated with it, and a failure has its timeline',
  async () => {
    const [workers, timeout, outageMs] = [7, 30_000, 45_000];
    // The first seven wait for the cut. The last two of those do not need the link, so their workers go on to the rest.
    const suite = `import { expect, test } from 'tabhold/playwright-test';
    import { existsSync, writeFileSync } from 'node:fs';
    test.describe.configure({ mode: 'parallel' });
    test.use({ trace: 'on', baseURL: process.env.SITE });
    async function cut() {
      writeFileSync('began-' + test.info().parallelIndex, '');
      while (!existsSync('cut')) await new Promise((resolve) => setTimeout(resolve, 20));
    }
    test('clicks', async ({ page, browser }) => {
      expect(browser.contexts()).toHaveLength(1);
      await page.goto('/').then(cut);
      await page.locator('button').click();
      await expect(page.locator('button')).toHaveText('1');
    });
    test('requests', async ({ page }) => expect(await cut().then(() => page.request.get('/'))).toBeOK());
    test('ends', async ({ page }) => page.goto('/').then(cut));
    test.describe('each', () => {
      test.beforeEach(({ browser }) => cut());
      test('begins', async ({ page }) => void (await page.goto('/')));
    });
    test.describe.serial('all', () => {
      test.beforeAll(({ browser }) => cut().then(() => browser.newPage()).then((page) => page.close()));
      test('has a hook', () => {});
    });
    test('has no browser yet', () => cut());
    test('ends its worker', () => cut().then(() => expect(1).toBe(2)));
    for (const name of ['connects', 'starts']) test(name, async ({ page }) => void (await page.goto('/')));
    test('fails', async ({ page }) => {
      await page.goto(process.env.SITE!);
      await page.click('#absent', { timeout: 100 });
    });`;
    link.shape({ delayMs: 150 });
    const runner = [
      repoPath('node_modules/@playwright/test/cli.js'),
      'test',
      '--reporter=json',
      `--workers=${workers}`,
      `--timeout=${timeout}`,
    ];
    const run = start(runner, { 'shop.spec.ts': suite }, { TABHOLD_ATTACH: link.url });
    const began = Array.from({ length: workers }, (_, index) => join(project, `began-${index}`));
    await until('all workers', () => began.every(existsSync), 90_000);
    link.blackhole();
    const cutAt = Date.now();
    writeFileSync(join(project, 'cut'), '');
    await until('the outage to have lasted', () => Date.now() - cutAt > outageMs, 2 * outageMs);
    await link.restore();

    const [file] = JSON.parse((await run.done).stdout).suites;
    const specs = [...(file.suites ?? []), file].flatMap((suite) => suite.specs);
    const results = specs.map(({ tests }) => tests[0].results[0]);
    const failed = specs.filter(({ ok }) => !ok).map(({ title }) => title);
    expect(failed, JSON.stringify(results)).toEqual(['ends its worker', 'fails']);
    expect(specs).toHaveLength(10);
    expect(results[0].annotations).toEqual([{ type: 'outage', description: expect.stringContaining('was down for') }]);
    const timeline = results.at(-1).attachments.find(({ name }) => name === 'timeline');
    expect(atob(timeline.body)).toMatch(/navigation .*action\.failed .*#absent/s);
    expect((await tabhold.status()).sessions).toEqual([]);
  },
  240_000,
);

test.runIf(SOAK)("a sleep does not use up a Playwright test's timeout", async () => {
  const suite = `import { test } from 'tabhold/playwright-test';
    import { existsSync, writeFileSync } from 'node:fs';
    test('naps', async ({ page }) => {
      writeFileSync('dozing', '');
      while (!existsSync('woken')) await page.title();
    });`;
  const runner = [repoPath('node_modules/@playwright/test/cli.js'), 'test', 'nap.spec.ts', '--timeout=3000'];
  const run = start(runner, { 'nap.spec.ts': suite }, { TABHOLD_ATTACH: chromium.url });
  await until('the test', () => existsSync(join(project, 'dozing')));
  await closeLid(tabhold, 4000);
  await tabhold.status();
  writeFileSync(join(project, 'woken'), '');
  expect((await run.done).stdout).toContain('1 passed');
});
