// examples/tea-shop, on a browser that has a localhost of its own.

import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { chromiumPath, FLAGS } from '../support/chromium.ts';
import { defer, scratchFolder } from '../support/cleanup.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { startChromiumElsewhere } from '../support/own-network.ts';
import { freePort, listen } from '../support/ports.ts';
import { Program } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';
import { startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';

/** Longer than an assertion waits, and in the soak longer than a test may take. */
const OUTAGE_MS = SOAK ? 45_000 : 8000;

let link: FaultyLink;
let tabhold: Tabhold;
/** It runs during the outage, when the machine has nothing else to do. */
let local: ReturnType<typeof failLocally> | undefined;

beforeAll(async () => {
  [link, tabhold] = await Promise.all([startChromiumElsewhere().then(startLink), createTabhold()]);
});

/** A copy of the example, in a project that has both packages. */
function copyShop(): string {
  const project = scratchFolder();
  cpSync(repoPath('examples/tea-shop'), project, { recursive: true });
  mkdirSync(join(project, 'node_modules/@playwright'), { recursive: true });
  symlinkSync(repoPath(), join(project, 'node_modules/tabhold'));
  symlinkSync(realpathSync(repoPath('node_modules/@playwright/test')), join(project, 'node_modules/@playwright/test'));
  return project;
}

/** Resolves to each test's result. */
async function runSuite(cwd: string, args: string[], variables: Record<string, string>): Promise<any[]> {
  const runner = [process.execPath, repoPath('node_modules/@playwright/test/cli.js'), 'test', '--reporter=json'];
  const env = { ...tabhold.env, TABHOLD_ATTACH: link.url, ...variables };
  const report = JSON.parse((await new Program([...runner, '--workers=1', ...args], { cwd, env }).done).stdout);
  expect(report.errors).toEqual([]);
  return report.suites[0].specs.map(({ tests }) => tests[0].results[0]);
}

/** The failing tests, as they end with Playwright's own import and a browser that it launches. */
async function failLocally() {
  const project = copyShop();
  const spec = join(project, 'tests/failing.spec.mjs');
  writeFileSync(spec, readFileSync(spec, 'utf8').replace('tabhold/playwright-test', '@playwright/test'));
  // Playwright looks for its own downloads of Chromium and ffmpeg.
  const launchOptions = JSON.stringify({ executablePath: chromiumPath(), args: FLAGS });
  const config = join(project, 'playwright.config.mjs');
  writeFileSync(config, readFileSync(config, 'utf8').replace('use: {', `use: { launchOptions: ${launchOptions},`));
  const PORT = `${await freePort()}`;
  const results = await runSuite(project, ['failing.spec'], { PORT, PLAYWRIGHT_BROWSERS_PATH: withFfmpeg() });
  return { expected: results.map((one) => outline(one, project)), PORT };
}

test('its suite passes through an outage that begins while an assertion waits for the server', async () => {
  const project = copyShop();
  const port = await freePort();
  await new Program([process.execPath, 'server.mjs'], { cwd: project, env: { PORT: `${port}` } }).printed(/is open/);
  let outage: Promise<void> | undefined;
  const gate = createServer(async (request, response) => {
    const { method, url: path, headers } = request;
    if (path === '/api/basket' && !outage) {
      // The server is slow this once, so that the assertion after the click has reached the browser.
      await sleep(700);
      link.blackhole();
      outage = sleep(OUTAGE_MS).then(() => link.restore());
      local = failLocally();
    }
    const onward = forward({ host: '127.0.0.1', port, method, path, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    request.pipe(onward);
  });
  defer(() => gate.close().closeAllConnections());
  link.shape({ delayMs: SOAK ? 50 : 10 });
  defer(() => link.shape());

  const results = await runSuite(project, ['shop.spec'], { PORT: `${await listen(gate)}` });
  await local;

  expect(results.map(({ status, errors }) => [status, errors])).toEqual(Array(3).fill(['passed', []]));
  expect(results[0].duration).toBeGreaterThan(OUTAGE_MS);
  expect(results[0].annotations).toEqual([{ type: 'outage', description: expect.stringContaining('was down for') }]);
  expect((await tabhold.status()).sessions).toEqual([]);
}, 120_000);

test('its failing tests give the messages and attachments that they give on a local browser', async () => {
  const { expected, PORT } = await (local ?? failLocally());
  const far = copyShop();

  const found = (await runSuite(far, ['failing.spec'], { PORT })).map((one) => outline(one, far));

  expect(expected.map(({ status }) => status)).toEqual(['failed', 'failed', 'timedOut']);
  const pictures = ['door-expected.png', 'door-actual.png', 'door-diff.png'];
  const always = ['screenshot', 'video', 'error-context', 'trace'];
  expect(expected.map(({ attachments }) => Object.keys(attachments))).toEqual([
    always,
    [...pictures, ...always],
    always,
  ]);
  expect(found.map(({ attachments }) => attachments.timeline)).toEqual(Array(3).fill('text/plain'));
  for (const { attachments } of found) delete attachments.timeline;
  expect(found).toEqual(expected);
}, 120_000);

test("a suite gets the ports of each webServer and of a file's baseURL, and is told how to add another", async () => {
  const project = copyShop();
  const [second, ofFile, given, other] = await Promise.all([startSite(), startSite(), startSite(), startSite()]);
  const first = await freePort();
  const webServer = [
    { command: 'node server.mjs', port: first, env: { PORT: `${first}` } },
    { command: 'false', url: second.url(), reuseExistingServer: true },
  ];
  const use = { tabholdOptions: { expose: [given.port], pageHeaders: { 'x-suite': 'yes' } } };
  writeFileSync(join(project, 'playwright.config.mjs'), `export default ${JSON.stringify({ webServer, use })}`);
  const urls = [`http://localhost:${first}`, second.url(), '/', given.url(), other.url()];
  const suite = `import { test } from 'tabhold/playwright-test';
    test.use({ baseURL: '${ofFile.url()}' });
    test('ports', async ({ page }) => { for (const url of ${JSON.stringify(urls)}) await page.goto(url); });`;
  writeFileSync(join(project, 'ports.spec.mjs'), suite);

  const [{ error }] = await runSuite(project, ['ports.spec'], {});

  expect(error.message).toContain(`add ${other.port} to \`use: { tabholdOptions: { expose`);
  const lastHeaders = [second, ofFile, given, other].map(({ requests }) => requests.at(-1)?.headers['x-suite']);
  expect(lastHeaders).toEqual(['yes', 'yes', 'yes', undefined]);
});

test("a suite's clone of a session has the original's ports and its own", async () => {
  const project = copyShop();
  const [ofOriginal, ofSuite] = await Promise.all([startSite(), startSite()]);
  const original = await tabhold.newSession('--attach', link.url, '--isolated', '--expose', `${ofOriginal.port}`);
  const use = { baseURL: ofSuite.url(), tabholdOptions: { from: original.id } };
  writeFileSync(join(project, 'playwright.config.mjs'), `export default ${JSON.stringify({ use })}`);
  const suite = `import { test } from 'tabhold/playwright-test';
    test('ports', async ({ page }) => { for (const url of ['/', '${ofOriginal.url()}']) await page.goto(url); });`;
  writeFileSync(join(project, 'ports.spec.mjs'), suite);

  expect(await runSuite(project, ['ports.spec'], {})).toMatchObject([{ status: 'passed' }]);
  await tabhold.text('session', 'end', original.id);
});

/** A folder of Playwright's downloads that holds this machine's ffmpeg. */
function withFfmpeg(): string {
  const folder = scratchFolder();
  const { browsers } = JSON.parse(readFileSync(repoPath('node_modules/playwright-core/browsers.json'), 'utf8'));
  const { revision } = browsers.find(({ name }) => name === 'ffmpeg');
  const path = join(folder, `ffmpeg-${revision}`, process.platform === 'darwin' ? 'ffmpeg-mac' : 'ffmpeg-linux');
  mkdirSync(dirname(path));
  symlinkSync(execFileSync('which', ['ffmpeg'], { encoding: 'utf8' }).trim(), path);
  return folder;
}

/** What an engineer is shown of a failure, less what differs from one run to the next. */
function outline({ status, errors, attachments }, project: string) {
  // How often a wait has looked depends on the machine's speed.
  const plain = (text: string) =>
    stripVTControlCharacters(text)
      .replaceAll(project, '')
      .replace('tabhold/playwright-test', '@playwright/test')
      .replace(/^ +(\d+ × |- )/gm, '- ');
  const contentOf = ({ contentType, path }): unknown => {
    if (contentType === 'text/markdown') return plain(readFileSync(path, 'utf8'));
    if (contentType === 'application/zip') return outlineTrace(path);
    if (!/^(image|video)\//.test(contentType)) return contentType;
    const probe = '-v error -show_entries stream=codec_name,width,height -of csv=p=0'.split(' ');
    return execFileSync('ffprobe', [...probe, path], { encoding: 'utf8' }).trim();
  };
  return {
    status,
    errors: errors.map(({ message }) => plain(message)),
    attachments: Object.fromEntries(attachments.map((one) => [one.name, contentOf(one)])),
  };
}

/** The browser's calls, the kinds of record beside them, and the requests. */
function outlineTrace(zip: string) {
  const folder = scratchFolder();
  execFileSync('unzip', ['-q', zip, '-d', folder]);
  const records = readdirSync(folder)
    .filter((name) => /^\d.*\.(trace|network)$/.test(name))
    .flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n').filter(Boolean))
    .map((line) => JSON.parse(line));
  const of = (type: string) => records.filter((record) => record.type === type);
  return {
    calls: of('before').map(({ method }) => method),
    kinds: [...new Set(records.map(({ type }) => type))].sort(),
    requests: of('resource-snapshot')
      .map(({ snapshot: { request, response } }) => `${request.method} ${request.url} ${response.status}`)
      .sort(),
  };
}
