import { ScriptedSession } from '../../executor/scripted-session.ts';
import { CHANGE_WORD, cataloguePage, INSERT_ITEM } from '../../support/catalogue.ts';
import { startSite } from '../../support/site.ts';
import { options, times } from '../options.ts';
import { tabholdRig, withPage } from '../rig.ts';
import { byteRatio, type Figure, type Row } from '../row.ts';

const DOM_SNAPSHOT = { computedStyles: ['display', 'cursor'], includeDOMRects: true, includePaintOrder: true };

export const repeats: Row = {
  name: 'repeats',
  about: 'the bytes that come down for a page of 12,000 items after a small change, against those of the first time',
  async measure() {
    const url = (await startSite()).page('/catalogue', cataloguePage(times(12_000)));
    const { link, tabhold, session, page } = await withPage(tabholdRig('keeper', { linked: true }));
    const scripted = new ScriptedSession(tabhold, session.id, session.cdpUrl, session.tabs[0].targetId);
    const cdp = await page.context().newCDPSession(page);
    await page.goto(url);
    await scripted.post('tabs/select', { tab: '/catalogue' });
    await Promise.all([scripted.value('page.title()'), page.locator('#query').ariaSnapshot()]);
    link.shape({ delayMs: 10 });

    const bytesOf = async (work: () => Promise<unknown>) => {
      const before = link.counts.down;
      await work();
      return link.counts.down - before;
    };
    const figures: Figure[] = [];
    const add = (...figure: Parameters<typeof byteRatio>) => figures.push(byteRatio(...figure));

    const findBytes = await bytesOf(() => scripted.post('snapshot', { find: 'Item 777:' }));
    const works: Record<string, () => Promise<unknown>> = {
      'aria by connectOverCDP': () => page.locator('body').ariaSnapshot(),
      'aria with refs by engine': () => scripted.post('snapshot', {}),
      getFullAXTree: () => cdp.send('Accessibility.getFullAXTree'),
      captureSnapshot: () => cdp.send('DOMSnapshot.captureSnapshot', DOM_SNAPSHOT),
    };
    const chosen = Object.entries(works).filter(([name]) => name.includes(options.only ?? ''));
    const first: Record<string, number> = {};
    for (const [name, work] of chosen) first[name] = await bytesOf(work);
    for (const [change, script] of Object.entries({ 'a word': CHANGE_WORD, 'an item inserted': INSERT_ITEM })) {
      await page.evaluate(script);
      for (const [name, work] of chosen) add(`${name}, ${change}`, await bytesOf(work), first[name], 0.05);
    }
    const pictureBytes = await bytesOf(() => page.screenshot());
    add('screenshot, unchanged', await bytesOf(() => page.screenshot()), pictureBytes, 0.05);
    if (first['aria with refs by engine']) add('a first snapshot --find', findBytes, first['aria with refs by engine']);
    return figures;
  },
};
