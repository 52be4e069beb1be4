import { equal, ok } from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { cataloguePage } from '../../support/catalogue.ts';
import { connectPlaywright } from '../../support/clients.ts';
import { startSite } from '../../support/site.ts';
import { MODES, type Mode, straightRig, tabholdRig, withPage } from '../rig.ts';
import { duration, extraRoundTrips, type Row, timeRatio } from '../row.ts';
import { type Contestant, interleave, timed } from '../timing.ts';

/** Makes each round's snapshot a new one, which compresses as well as the last. */
const SHIFT_LETTERS = `for (const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
  const next = (letter) => String.fromCharCode(97 + ((letter.charCodeAt(0) - 96) % 26));
  walker.currentNode.data = walker.currentNode.data.replace(/[a-z]/g, next);
}`;

export const snapshot: Row = {
  name: 'snapshot',
  about: 'an aria snapshot of 1.6 million characters at 30 KB/s, against straight Playwright on that link',
  async measure() {
    const url = (await startSite()).page('/catalogue', cataloguePage());
    const contestants: Record<string, Contestant> = {};
    for (const way of ['straight', ...MODES] as const) {
      const { page, link } = await withPage(
        way === 'straight' ? straightRig({ linked: true }) : tabholdRig(way, { linked: true }),
      );
      const run = async () => ok((await page.locator('body').ariaSnapshot()).length > 1_500_000);
      await page.goto(url);
      await run();
      link.shape({ bytesPerSecond: 30_000 });
      contestants[way] = { prepare: () => page.evaluate(`${SHIFT_LETTERS}; document.body.offsetHeight`), run };
    }
    const ms = await interleave(contestants, { rounds: 3, warmUp: 0 });
    return MODES.map((mode) => timeRatio(`${mode} link`, ms[mode], ms.straight, 1.1));
  },
};

/** Random, so that compression cannot make it less than 5 MB. */
const MAKE_NOISE = `window.noise = Array.from({ length: 100 }, () =>
  btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(50_001))))).join(''); noise.length`;

async function slowestCallDuringPull(mode: Mode): Promise<number> {
  const { page: puller, link, newSession } = await withPage(tabholdRig(mode, { linked: true }));
  const { page: caller } = await connectPlaywright((await newSession()).cdpUrl);
  const length = await puller.evaluate(MAKE_NOISE);
  await caller.evaluate('0');
  link.shape({ bytesPerSecond: 300_000 });

  let pulling = true;
  const pull = puller.evaluate<string>('noise').finally(() => {
    pulling = false;
  });
  let slowest = 0;
  while (pulling) {
    slowest = Math.max(slowest, await timed(async () => equal(await caller.evaluate('6 * 7'), 42)));
    await sleep(100);
  }
  equal((await pull).length, length);
  return slowest;
}

export const fairness: Row = {
  name: 'fairness',
  about: 'the slowest small call while another client pulls 5 MB at 300 KB/s, against one plain socket',
  async measure() {
    const [keeper, direct] = [await slowestCallDuringPull('keeper'), await slowestCallDuringPull('direct')];
    return [{ ...timeRatio('keeper, slowest call', keeper, direct, 1), score: keeper / 1000, unit: ' s' }];
  },
};

export const resume: Row = {
  name: 'resume',
  about: 'the first reply after a reset at 300 ms',
  async measure() {
    const rttMs = 300;
    const { page, link } = await withPage(tabholdRig('keeper', { linked: true }));
    const call = async () => equal(await page.evaluate('6 * 7'), 42);
    await call();
    link.shape({ delayMs: rttMs / 2 });
    const afterReset = () => {
      link.reset();
      return call();
    };
    // The pause lets the link count as recovered, so that each reset is a first one.
    const ms = await interleave(
      { steady: { run: call }, reset: { prepare: () => sleep(3000), run: afterReset } },
      { rounds: 7, warmUp: 0 },
    );
    const baseline = `${duration(ms.steady)} with no reset`;
    return [{ ...extraRoundTrips('keeper', ms.reset, 0, rttMs, 3.2), baseline }];
  },
};
