import { expect, test } from 'vitest';
import { openSession } from '../executor/scripted-session.ts';
import { startChromium } from '../support/chromium.ts';
import { startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold } from '../support/tabhold.ts';
import { addShop, checkpointHolds, killLaunched } from './shop.ts';

const PAGES = 50;

test.each(SOAK ? ['launched', 'attached'] : ['launched'])(
  'a scrape behind a login finishes across three kills of its %s browser, with no row lost or doubled',
  async (kind) => {
    const [site, tabhold] = await Promise.all([startSite(), createTabhold()]);
    const chromium = kind === 'attached' ? await startChromium() : undefined;
    addShop(site);
    await tabhold.text('daemon', 'start');
    const session = await openSession(tabhold, { attach: chromium?.url, restore: 'auto' });
    await session.value(`await page.goto('${site.url('/login')}'); state.rows = []`);
    await checkpointHolds(tabhold, 'open-sesame');

    const killAt = new Set(['10', '25', '40']);
    const kills: Promise<unknown>[] = [];
    site.route('/next', ({ url }, response) => {
      const n = url!.split('=')[1];
      if (killAt.delete(n)) kills.push(chromium?.restart() ?? killLaunched(tabhold, session));
      else response.writeHead(302, { location: `/rows?n=${n}` }).end();
    });
    const scrape = `
      while (state.rows.length < ${PAGES}) {
        await page.goto('${site.url('/next')}?n=' + state.rows.length);
        state.rows.push(await page.textContent('h1'));
      }`;
    let failures = 0;
    while ((await session.run(scrape, { timeoutMs: 40_000 })).status !== 'ok') expect(++failures).toBeLessThan(10);

    await Promise.all(kills);
    expect(await session.value('state.rows')).toEqual(Array.from({ length: PAGES }, (_, n) => `row ${n}`));
    expect(await tabhold.events('session.restored')).toHaveLength(3);
  },
  80_000,
);
