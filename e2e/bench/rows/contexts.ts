import { equal } from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { connectToEngine, playwrightUrl } from '../../engine/connect.ts';
import { chromiumPath, FLAGS } from '../../support/chromium.ts';
import { defer, scratchFolder } from '../../support/cleanup.ts';
import { startLink } from '../../support/faulty-link.ts';
import { freePort } from '../../support/ports.ts';
import { type Environment, Program } from '../../support/program.ts';
import { repoPath } from '../../support/repo.ts';
import { startSite } from '../../support/site.ts';
import { asFunction } from '../job.ts';
import { options, RTT_MS } from '../options.ts';
import { slowDown, straightRig, tabholdRig } from '../rig.ts';
import { roundTrips } from '../round-trips.ts';
import { extraRoundTrips, type Row, timeRatio } from '../row.ts';
import { median } from '../timing.ts';

const PLAYWRIGHT = [process.execPath, repoPath('node_modules/@playwright/test/cli.js')];
const POPUP = `const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('a')]);
  const title = await popup.title();
  await popup.close();
  return title;`;

const isWanted = (work: string) => work.includes(options.only ?? '');

/** Runs one file of `suite/`, which has to pass, and gives Playwright's report. */
async function runSuite(file: string, workers: number, env: Environment) {
  const { code, stdout } = await new Program([...PLAYWRIGHT, 'test', file, `--workers=${workers}`, '--reporter=json'], {
    cwd: repoPath('e2e/bench/suite'),
    env: { RESULTS: scratchFolder(), TMPDIR: scratchFolder(), ...env },
  }).done;
  equal(code, 0, stdout);
  return JSON.parse(stdout);
}

export const contexts: Row = {
  name: 'contexts',
  about: 'round trips at 300 ms for chromium.connect, a context with a page, an empty traced test and a popup',
  async measure() {
    const site = await startSite();
    const opener = site.page('/opener', '<a href="/popup" target="_blank">Open</a>');
    const { tabhold, link, session } = await tabholdRig('keeper', { linked: true });
    const url = await playwrightUrl(tabhold, session);
    let client: Awaited<ReturnType<typeof connectToEngine>>;
    const reconnect = async () => {
      client = await connectToEngine(url);
      equal(client.page.url(), 'about:blank');
    };
    const leave = () => client.browser.close();
    const figures = await roundTrips(link, [{ name: '`chromium.connect`', atMost: 2.5, run: reconnect, check: leave }]);

    await reconnect();
    const page = await client.browser.newPage();
    await page.goto(opener);
    async function useContext() {
      const context = await client.browser.newContext();
      await context.newPage();
      await context.close();
    }
    const popup = 'a click that opens a popup, its title, its close';
    const inOwnContext = async () => equal(await asFunction(POPUP)(page), '/popup');
    figures.push(
      ...(await roundTrips(link, [
        { name: '`newContext`, `newPage` and `close`', atMost: 4.5, run: useContext },
        { name: `${popup}, \`chromium.connect\``, atMost: 3.5, run: inOwnContext },
      ])),
    );
    await leave();

    const traced = "an empty test with `trace: 'retain-on-failure'`";
    async function timeOfTest(delayMs: number): Promise<number> {
      link.shape({ delayMs });
      const report = await runSuite('empty', 1, { PW_TEST_CONNECT_WS_ENDPOINT: url });
      // The first test also connects.
      const starts = report.suites[0].specs.slice(1).map(({ tests }) => Date.parse(tests[0].results[0].startTime));
      return median(starts.slice(1).map((start: number, before: number) => start - starts[before]));
    }
    if (isWanted(traced))
      figures.push(extraRoundTrips(traced, await timeOfTest(RTT_MS / 2), await timeOfTest(0), RTT_MS, 8));

    const exec = (script: string) => tabhold.text('exec', '-e', script);
    const byExec = {
      name: `${popup}, \`exec\``,
      atMost: 3.5,
      prepare: () => exec(`await page.goto('${opener}')`),
      run: async () => equal(await exec(POPUP), '/popup'),
    };
    return [...figures, ...(await roundTrips(link, [byExec]))];
  },
};

/** Playwright's own server on the far side of a link. It launches our Chromium for each worker. */
async function startRunServer(): Promise<Environment> {
  const [port, path] = [await freePort(), `/${randomUUID()}`];
  const flags = ['--host=127.0.0.1', `--port=${port}`, `--path=${path}`, '--unsafe'];
  const server = new Program([...PLAYWRIGHT, 'run-server', ...flags], {
    env: { TMPDIR: scratchFolder() },
    input: null,
    outliveTest: true,
  });
  defer(() => {
    server.child.stdin.end(); // It then closes its browsers, and exits.
    return server.done;
  });
  await server.printed(/Listening on/);
  const link = await startLink({ port }, { delayMs: RTT_MS / 2 });
  return {
    PW_TEST_CONNECT_WS_ENDPOINT: `ws://127.0.0.1:${link.port}${path}`,
    LAUNCH_OPTIONS: JSON.stringify({ executablePath: chromiumPath(), args: FLAGS }),
  };
}

export const suite: Row = {
  name: 'suite',
  about: 'ten traced @playwright/test tests on two workers at 300 ms, against run-server and connectOverCDP',
  async measure() {
    const site = await startSite();
    const SITE = site.page('/', readFileSync(repoPath('e2e/bench/suite/notes.html')));
    async function timeOf(env: Environment): Promise<number> {
      const { stats } = await runSuite('notes', 2, { SITE, ...env });
      equal(stats.expected, 10);
      return stats.duration;
    }
    const rivals = {
      '`playwright run-server`': { atMost: 1.1, start: startRunServer },
      '`connectOverCDP`': {
        atMost: undefined,
        // On one browser, each worker would dismiss the other's dialogs.
        async start() {
          const rigs = [await straightRig({ linked: true }), await straightRig({ linked: true })];
          for (const { link } of rigs) link.shape({ delayMs: RTT_MS / 2 });
          return { CDP_URLS: rigs.map(({ cdpUrl }) => cdpUrl).join(' ') };
        },
      },
    };

    const rig = await tabholdRig('keeper', { linked: true });
    await slowDown(rig, RTT_MS);
    const ours = await timeOf({ PW_TEST_CONNECT_WS_ENDPOINT: await playwrightUrl(rig.tabhold, rig.session) });
    const figures = [];
    for (const [rival, { atMost, start }] of Object.entries(rivals).filter(([name]) => isWanted(name)))
      figures.push(timeRatio(`ten tests, against ${rival}`, ours, await timeOf(await start()), atMost));
    return figures;
  },
};
