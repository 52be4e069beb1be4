import { equal, match } from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { connectToEngine, playwrightUrl } from '../../engine/connect.ts';
import type { Chromium } from '../../support/chromium.ts';
import { startSite } from '../../support/site.ts';
import { asFunction, GREETING, serveJob } from '../job.ts';
import { RTT_MS, times } from '../options.ts';
import { findPeers } from '../peers.ts';
import { slowDown, straightRig, tabholdRig, withPage } from '../rig.ts';
import { roundTrips } from '../round-trips.ts';
import { levelling, type Row, STAGES, timeRatio } from '../row.ts';
import { interleave } from '../timing.ts';

const KEYS = 'the quick brown fox jumps over a lazy do';

async function engineRig({ linked = false } = {}) {
  const rig = await tabholdRig('keeper', { linked });
  const url = await playwrightUrl(rig.tabhold, rig.session);
  return { ...rig, connect: () => connectToEngine(url) };
}

export const engine: Row = {
  name: 'engine',
  about: 'round trips for a click, a fill, 40 keys and the five-step job at 300 ms, by exec and by chromium.connect',
  async measure() {
    const job = await serveJob();
    const { tabhold, link, connect } = await engineRig({ linked: true });
    const page = await (await connect()).context.newPage();
    const clients = {
      '`exec`': (script: string) => tabhold.text('exec', '-e', script),
      '`chromium.connect`': (script: string) => asFunction(script)(page),
    };
    const read = `return page.evaluate('first.value + out.value')`;
    const works: [name: string, script: string, leaves: string, atMost: number][] = [
      ['a click', `await page.locator('button').click()`, 'Hello,  ', 1.5],
      ['a fill', `await page.locator('#first').fill('Ada')`, 'Ada', 1.5],
      ['40 keys', `await page.keyboard.type('${KEYS}')`, KEYS, 2],
      ['the five-step job', job.script, `Ada${GREETING}`, 6],
      ['the five-step job in `batch`', `return batch(async ({ page }) => { ${job.script} })`, `Ada${GREETING}`, 1.5],
    ];
    const ways = works.flatMap(([work, script, leaves, atMost]) =>
      Object.entries(clients)
        .filter(([client]) => client === '`exec`' || !script.includes('batch'))
        .map(([client, run]) => ({
          name: `${work}, ${client}`,
          atMost,
          prepare: () => run(`await page.goto('${job.url}'); await page.focus('#first')`),
          run: () => run(script),
          check: async () => equal((await run(read)).trim(), leaves.trim()),
        })),
    );
    return roundTrips(link, ways);
  },
};

export const fiveSteps: Row = {
  name: 'five-steps',
  about: 'the five-step job across a 300 ms link by each way to connect, against straight Playwright and the peers',
  async measure() {
    const job = await serveJob();
    const straight = await withPage(straightRig({ linked: true }));
    const own = await withPage(engineRig({ linked: true }));
    const page = await (await own.connect()).context.newPage();
    const exec = (script: string) => () => own.tabhold.text('exec', '-e', script);
    const ways = [
      { name: 'straight', link: straight.link, run: () => job.run(straight.page) },
      { name: 'tabhold, `batch`', link: own.link, run: exec(`return batch(async ({ page }) => { ${job.script} })`) },
      { name: 'tabhold, `exec`', link: own.link, run: exec(job.script) },
      { name: 'tabhold, `chromium.connect`', link: own.link, run: () => job.run(page) },
      { name: 'tabhold, `connectOverCDP`', link: own.link, run: () => job.run(own.page) },
    ];
    for (const { name, attach } of findPeers()) {
      const { link, cdpUrl } = await straightRig({ linked: true });
      const driver = await attach(cdpUrl);
      ways.push({ name, link, run: () => driver.runJob(job) });
    }
    for (const { link } of ways) link.shape({ delayMs: RTT_MS / 2 });
    const contestants = ways.map(({ name, run }) => [name, { run: async () => match(await run(), RegExp(GREETING)) }]);
    const ms = await interleave(Object.fromEntries(contestants), { rounds: 3 });
    return ways.slice(1).map(({ name }) => timeRatio(name, ms[name], ms.straight));
  },
};

export const engineNear: Row = {
  name: 'engine-near',
  about: 'the five-step job and one evaluate by chromium.connect on loopback, against a straight connection',
  async measure() {
    const job = await serveJob();
    const straight = (await withPage(straightRig())).page;
    const own = await (await (await engineRig()).connect()).context.newPage();
    const compare = async (work: string, run, counts, atMost: number) => {
      const ms = await interleave({ straight: { run: () => run(straight) }, own: { run: () => run(own) } }, counts);
      return timeRatio(work, ms.own, ms.straight, atMost);
    };
    return [
      await compare(
        'the five-step job',
        async (page) => equal(await job.run(page), GREETING),
        { rounds: 30, warmUp: 5 },
        1.25,
      ),
      await compare(
        'one `evaluate`',
        async (page) => equal(await page.evaluate('6 * 7'), 42),
        { rounds: 30, batch: 50, warmUp: 10 },
        3,
      ),
    ];
  },
};

export const payloads: Row = {
  name: 'payloads',
  about: 'bytes sent by connectOverCDP for a click on each of 10 documents at 300 ms, against a straight connection',
  async measure() {
    const site = await startSite();
    async function kilobytesEach({ page, link }): Promise<number> {
      const before = link.counts.up;
      for (let document = 0; document < 10; document++) {
        await page.goto(site.page(`/${document}`, `<button onclick="document.title = ${document}">Go</button>`));
        await page.locator('button').click();
        equal(await page.title(), String(document));
      }
      return (link.counts.up - before) / 10_000;
    }
    const rigs = [await withPage(straightRig({ linked: true })), await withPage(engineRig({ linked: true }))] as const;
    rigs[0].link.shape({ delayMs: RTT_MS / 2 });
    await slowDown(rigs[1], RTT_MS);
    const [straight, own] = await Promise.all(rigs.map(kilobytesEach));
    const each = (kilobytes: number) => `${kilobytes.toFixed(1)} KB each`;
    return [
      {
        work: 'keeper link',
        measured: each(own),
        baseline: each(straight),
        score: own / straight,
        unit: '×',
        atMost: 0.2,
      },
    ];
  },
};

/** Of all the browser's processes. Each engine has one of its own, so memory that they share is counted once (PSS). */
async function browserMegabytes(chromium: Chromium): Promise<number> {
  const { processInfo } = await (await chromium.cdp()).send('SystemInfo.getProcessInfo');
  const kibibytes = processInfo.map(({ id }) =>
    Number(/Pss:\s+(\d+)/.exec(readFileSync(`/proc/${id}/smaps_rollup`, 'utf8'))[1]),
  );
  return (kibibytes.reduce((sum, one) => sum + one) * 1024) / 1e6;
}

export const engineMemory: Row = {
  name: 'engine-memory',
  about: "the browser's memory for each engine client, and over 100,000 calls (Linux)",
  async measure() {
    const { chromium, connect } = await engineRig();
    const call = async (page) => equal(await page.evaluate('6 * 7'), 42);
    const { page } = await connect();
    await call(page);
    const withOne = await browserMegabytes(chromium);
    const more = [];
    while (more.length < 8) more.push(await connect());
    for (const client of more) await call(client.page);
    const each = ((await browserMegabytes(chromium)) - withOne) / more.length;
    for (const { browser } of more) await browser.close();

    const readings: number[] = [];
    const flights = times(100_000 / STAGES / 50);
    while (readings.length < STAGES) {
      for (let flight = 0; flight < flights; flight++) await Promise.all(Array.from({ length: 50 }, () => call(page)));
      readings.push(await browserMegabytes(chromium));
    }
    const baseline = `${Math.round(withOne)} MB with one`;
    return [
      {
        work: 'each of 8 more clients',
        measured: `${Math.round(each)} MB`,
        baseline,
        score: each,
        unit: ' MB',
        atMost: 40,
      },
      levelling(`the browser, ${(flights * 50 * STAGES).toLocaleString('en')} calls`, readings),
    ];
  },
};
