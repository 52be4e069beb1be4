import { equal } from 'node:assert/strict';
import { connectCdp } from '../../support/cdp.ts';
import { straightRig, tabholdRig, withPage } from '../rig.ts';
import { type Row, timeRatio } from '../row.ts';
import { type Contestant, interleave } from '../timing.ts';

async function threeWays(): Promise<[name: string, rig: any][]> {
  return [
    ['straight', await withPage(straightRig())],
    ['direct', await withPage(tabholdRig('direct'))],
    ['keeper', await withPage(tabholdRig('keeper'))],
  ];
}

export const evaluate: Row = {
  name: 'evaluate',
  about: "Playwright's evaluate on loopback, against a straight connection",
  async measure() {
    const contestants = (await threeWays()).map(([name, { page }]) => [
      name,
      { run: async () => equal(await page.evaluate('6 * 7'), 42) },
    ]);
    const ms = await interleave(Object.fromEntries(contestants), { rounds: 60, batch: 50, warmUp: 10 });
    return [timeRatio('direct link', ms.direct, ms.straight, 1.25), timeRatio('keeper', ms.keeper, ms.straight, 2)];
  },
};

const LENGTH = 20_000_000;
/** Text that compresses about as well as markup does. */
const MAKE_TEXT = `window.text = Array.from({ length: ${LENGTH / 25} }, (_, n) =>
  '<li class=row>item ' + (n * 7919 % 100003) + '</li>').join('').slice(0, ${LENGTH}); text.length`;

export const largeReply: Row = {
  name: 'large-reply',
  about: 'a 20 MB reply on loopback, against a straight connection',
  async measure() {
    const contestants: Record<string, Contestant> = {};
    for (const [name, { page, cdpUrl }] of await threeWays()) {
      equal(await page.evaluate(MAKE_TEXT), LENGTH);
      contestants[name] = { run: async () => equal((await page.evaluate('text')).length, LENGTH) };
      // Playwright asks Chromium to compress. Puppeteer does not, which on loopback is the harder baseline.
      const bare = await connectCdp(cdpUrl);
      const tab = await bare.openTab();
      await bare.evaluate(tab, MAKE_TEXT);
      const sessionId = await bare.attach(tab);
      const pull = () => bare.send('Runtime.evaluate', { expression: 'text' }, sessionId);
      contestants[`bare ${name}`] = { run: async () => equal((await pull()).result.value.length, LENGTH) };
    }
    const ms = await interleave(contestants, { rounds: 7 });
    return [
      timeRatio('Playwright, direct link', ms.direct, ms.straight, 1.2),
      timeRatio('Playwright, keeper', ms.keeper, ms.straight, 2.5),
      timeRatio('uncompressed client, direct link', ms['bare direct'], ms['bare straight'], 1.2),
      timeRatio('uncompressed client, keeper', ms['bare keeper'], ms['bare straight'], 2.5),
    ];
  },
};
