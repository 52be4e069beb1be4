import { equal, ok } from 'node:assert/strict';
import { connectDevtoolsMcp } from '../../agents/devtools-mcp.ts';
import { connectCdp } from '../../support/cdp.ts';
import { connectPlaywright, connectPuppeteer } from '../../support/clients.ts';
import { startSite } from '../../support/site.ts';
import type { Tabhold } from '../../support/tabhold.ts';
import { GREETING, serveJob } from '../job.ts';
import { options, RTT_MS } from '../options.ts';
import { findPeers } from '../peers.ts';
import { slowDown, straightRig, tabholdRig } from '../rig.ts';
import type { Work } from '../round-trips.ts';
import { duration, extraRoundTrips, levelling, type Row, STAGES, timeRatio } from '../row.ts';
import { interleave, timed } from '../timing.ts';
import { keeperPid, megabytes } from './memory.ts';

const PAGE = `<input><button onclick="this.dataset.clicks++" data-clicks=0>Go</button>`;
/** Slow enough for read-ahead to be at work, and spares the rows the time of the actions from which it learns. */
const LEARNING_RTT_MS = 40;

type Client = (cdpUrl: string, url: string, tabhold: Tabhold) => Promise<Work[]>;

/** Fails unless each run adds one click. */
function clicking(name: string, run: () => Promise<unknown>, count: () => Promise<unknown>, atMost?: number): Work {
  let before: number;
  const clicks = async () => Number(/\d+/.exec(String(await count()))[0]);
  const prepare = async () => {
    before = await clicks();
  };
  return { name, atMost, prepare, run, check: async () => equal(await clicks(), before + 1) };
}

const CLICKS = `document.querySelector('button').dataset.clicks`;

const CLIENTS: Record<string, Client> = {
  async 'chrome-devtools-mcp'(cdpUrl, url, tabhold) {
    const { click, text } = await connectDevtoolsMcp(tabhold, cdpUrl, url);
    const count = () => text('evaluate_script', { function: `() => ${CLICKS}` });
    return [clicking('`click`', () => click('Go'), count, 8)];
  },
  async 'agent-browser'(cdpUrl, url) {
    const peer = findPeers().findLast(({ name }) => name.startsWith('agent-browser'));
    if (!peer) return [];
    const { run, evaluate } = await peer.attach(cdpUrl);
    await run('tab', 'new', url);
    return [
      clicking(
        '`click`',
        () => run('click', 'button'),
        () => evaluate(CLICKS),
      ),
    ];
  },
  async Puppeteer(cdpUrl, url) {
    const page = await (await connectPuppeteer(cdpUrl)).newPage();
    await page.goto(url);
    const count = () => page.evaluate(CLICKS);
    const read = async () => equal(await page.$eval('button', (button) => button.textContent), 'Go');
    return [
      clicking('`page.click`', () => page.click('button'), count, 3),
      clicking('`locator.click`', () => page.locator('button').click(), count, 8),
      { name: '`$eval`', run: read, atMost: 2 },
    ];
  },
  async Playwright(cdpUrl, url) {
    const [page, job] = await Promise.all([(await connectPlaywright(cdpUrl)).context.newPage(), serveJob()]);
    await page.goto(url);
    let fills = 0;
    const check = async () => equal(await page.inputValue('input'), `${fills}`);
    return [
      clicking(
        '`click`',
        () => page.click('button'),
        () => page.evaluate(CLICKS),
        5,
      ),
      { name: '`fill`', run: () => page.fill('input', `${++fills}`), check, atMost: 3 },
      { name: 'five-step job', run: async () => equal(await job.run(page), GREETING), atMost: 14 },
    ];
  },
};

export const readAhead: Row = {
  name: 'read-ahead',
  about: "stock CDP clients' actions at 300 ms from the third on, with straight runs beside them",
  async measure() {
    const url = (await startSite()).page('/', PAGE);
    const [straight, through] = await Promise.all([
      straightRig({ linked: true }),
      tabholdRig('keeper', { linked: true }),
    ]);
    const learning = { delayMs: LEARNING_RTT_MS / 2 };
    await slowDown(through, LEARNING_RTT_MS);

    async function timeAt({ link }: typeof straight, work: Work, rttMs: number, rounds: number, usual = {}) {
      const contestant = {
        async prepare() {
          await work.prepare?.();
          link.shape({ delayMs: rttMs / 2 });
        },
        run: work.run,
        async check() {
          link.shape(usual);
          await work.check?.();
        },
      };
      return (await interleave({ contestant }, { rounds, warmUp: 0 })).contestant;
    }

    const figures = [];
    for (const [client, connect] of Object.entries(CLIENTS).filter(([name]) => name.includes(options.only ?? ''))) {
      const [ours, theirs] = await Promise.all(
        [through, straight].map(({ cdpUrl }) => connect(cdpUrl, url, through.tabhold)),
      );
      for (const [index, work] of ours.entries()) {
        await theirs[index].run();
        const nearMs = await timeAt(straight, theirs[index], 0, 3);
        const [straightMs, ms] = await Promise.all([
          timeAt(straight, theirs[index], RTT_MS, 1),
          (async () => {
            await work.run();
            await work.run();
            return timeAt(through, work, RTT_MS, 3, learning);
          })(),
        ]);
        // What is left over a whole round trip is processor time, and frames that are waited for.
        const figure = extraRoundTrips(`${client} ${work.name}`, ms, nearMs, RTT_MS, work.atMost && work.atMost + 0.5);
        const baseline = `${duration(straightMs)} straight, ${((straightMs - nearMs) / RTT_MS).toFixed(1)} round trips`;
        figures.push({ ...figure, baseline });
      }
    }
    return figures;
  },
};

export const readAheadNear: Row = {
  name: 'read-ahead-near',
  about: "Puppeteer's actions through a keeper on loopback, with read-ahead on and off",
  async measure() {
    const url = (await startSite()).page('/', PAGE);
    const { tabhold, endpoint } = await tabholdRig('keeper');
    // Each has a window of its own, so that neither tab is behind the other.
    const open = async (readAhead: string) => {
      const { cdpUrl } = await tabhold.api('POST', '/v1/sessions', { attach: endpoint, isolated: true, readAhead });
      return CLIENTS.Puppeteer(cdpUrl, url, tabhold);
    };
    const [on, without] = [await open('on'), await open('off')];
    const figures = [];
    for (const [name, batch] of [
      ['`page.click`', 2],
      ['`$eval`', 10],
    ] as const) {
      const named = (works: Work[]) => works.find((work) => work.name === name);
      const ms = await interleave({ on: named(on), off: named(without) }, { rounds: 25, batch, warmUp: 3 });
      figures.push(timeRatio(name, ms.on, ms.off, 1.1));
    }
    return figures;
  },
};

const ACTIONS = options.quick ? 6400 : 100_000;
const TABS = 20;
const ACTIONS_ON_ONE_ELEMENT = 50;

export const readAheadMemory: Row = {
  name: 'read-ahead-memory',
  about: "the pages' and the keeper's memory over 100,000 actions, of which every other one wastes what was read ahead",
  async measure() {
    const rig = await tabholdRig('keeper', { linked: true });
    await slowDown(rig, 20);
    const tabs = await Promise.all(Array.from({ length: TABS }, () => openTab(rig.cdpUrl)));
    const [pages, keeper] = [[], []];
    const ms = await timed(async () => {
      for (let stage = 0; stage < STAGES; stage++) {
        await Promise.all(tabs.map((tab) => tab.act(ACTIONS / STAGES / TABS)));
        pages.push((await Promise.all(tabs.map((tab) => tab.heapMegabytes()))).reduce((sum, one) => sum + one));
        keeper.push(megabytes(await keeperPid(rig.chromium)));
      }
    });
    const { hits, wasted } = (await rig.tabhold.status()).sessions[0].readAhead;
    ok(hits > ACTIONS / 4 && wasted > ACTIONS / 4, `read-ahead was hardly at work: ${hits} hits, ${wasted} wasted`);
    const load = `${ACTIONS.toLocaleString('en')} actions in ${duration(ms)}, with ${hits} hits and ${wasted} wasted reads`;
    return [levelling(`the pages' heaps, ${load}`, pages), levelling("keeper's renderer, the same", keeper)];
  },
};

/** An action looks at an element, and every other one takes a handle of it. A handle that is left keeps 200 KB alive. */
async function openTab(cdpUrl: string) {
  const client = await connectCdp(cdpUrl);
  const sessionId = await client.attach(await client.openTab());
  const send = (method: string, params = {}) => client.send(method, params, sessionId);
  await send('Runtime.enable');
  const expression = `Object.assign(document.createElement('p'), { load: Array(50_000).fill(0) })`;
  return {
    async act(count: number) {
      for (let left = count; left > 0; left -= ACTIONS_ON_ONE_ELEMENT) {
        const { objectId } = (await send('Runtime.evaluate', { expression })).result;
        for (let done = 0; done < Math.min(left, ACTIONS_ON_ONE_ELEMENT); done++) {
          // With a depth it is not read ahead itself, so each action crosses the link.
          const { backendNodeId } = (await send('DOM.describeNode', { objectId, depth: 0 })).node;
          if (done % 2 === 1) continue;
          const { object } = await send('DOM.resolveNode', { backendNodeId });
          await send('Runtime.releaseObject', { objectId: object.objectId });
        }
        await send('Runtime.releaseObject', { objectId });
      }
    },
    async heapMegabytes() {
      await send('HeapProfiler.collectGarbage');
      return (await send('Runtime.getHeapUsage')).usedSize / 1e6;
    },
  };
}
