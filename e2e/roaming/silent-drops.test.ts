import { expect, test } from 'vitest';
import { connectToTab, Rig } from '../keeper/rig.ts';
import { startChromium } from '../support/chromium.ts';
import { startLink } from '../support/faulty-link.ts';
import { seeded } from '../support/random.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold } from '../support/tabhold.ts';

/** A drop takes over a second to notice, so many links are dropped side by side, each with a daemon of its own. */
const LINKS = 25;
const DROPS_PER_LINK = 40;
const CALLS_PER_ROUND = 4;

/** Drops the link under calls, at any point of their way, until it has moved often enough. Returns how many revived. */
async function dropOften(rig: Rig, session: any, seed: number): Promise<number> {
  const { link } = rig;
  const draw = seeded(seed);
  const pick = (count: number) => Math.floor(draw([0, count]));
  const { client, send, evaluate } = await connectToTab(session);
  await send('Runtime.enable');
  await evaluate('runs = 0');
  const dormant: (() => void)[] = [];
  let calls = 0;
  let revived = 0;
  const revive = (index: number) => {
    for (const bringBack of dormant.splice(index, 1)) {
      bringBack();
      revived++;
    }
  };
  const call = async () => {
    const expected = ++calls;
    // Some take several of the channel's frames each way.
    const noise = Array.from({ length: pick(40) === 0 ? 2000 : 1 }, () => draw([0, 1])).join();
    expect(await evaluate(`console.log(++runs), [runs, '${noise}']`)).toEqual([expected, noise]);
  };

  while ((await rig.browser(session)).link.resumes < DROPS_PER_LINK) {
    let crossingsLeft = pick(4);
    // Some old sockets return as the new one is being greeted, some much later, and some never.
    let crossingsToRevival = pick(4) === 0 ? 2 + pick(4) : Number.POSITIVE_INFINITY;
    const drop = () => {
      dormant.push(link.abandon());
      link.onDelivered = () => --crossingsToRevival === 0 && revive(dormant.length - 1);
    };
    if (crossingsLeft === 0) drop();
    else link.onDelivered = () => --crossingsLeft === 0 && drop();
    await Promise.all(Array.from({ length: CALLS_PER_ROUND }, call));
    await call();
    link.onDelivered = undefined;
    if (pick(2) === 0) revive(pick(dormant.length));
  }

  await call();
  const logged = client.events.filter(({ method }) => method === 'Runtime.consoleAPICalled');
  expect(logged.map(({ params }) => params.args[0].value)).toEqual(Array.from({ length: calls }, (_, at) => at + 1));
  expect(await evaluate('runs')).toBe(calls);
  const { drops, resumes } = (await rig.browser(session)).link;
  expect(drops).toBe(resumes);
  return revived;
}

test.runIf(SOAK)(
  `${LINKS * DROPS_PER_LINK} silent drops with calls in flight, some of whose sockets revive, lose and double nothing`,
  async () => {
    const chromium = await startChromium();
    const runs: Promise<number>[] = [];
    for (let index = 0; index < LINKS; index++) {
      // So that only a second socket can mend a drop.
      const tabhold = await createTabhold({ deadAfter: '10m' });
      const [link, cdp] = await Promise.all([startLink(chromium), chromium.cdp(), tabhold.text('daemon', 'start')]);
      const rig = new Rig(chromium, link, tabhold, undefined, cdp);
      const run = dropOften(rig, await rig.session(), index + 1);
      run.catch(() => {});
      runs.push(run);
    }
    for (const revived of await Promise.all(runs)) expect(revived).toBeGreaterThan(DROPS_PER_LINK / 5);
  },
  300_000,
);
