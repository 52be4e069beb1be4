import { equal } from 'node:assert/strict';
import { chromium } from 'playwright-core';
import { defer } from '../../support/cleanup.ts';
import { startViteApp } from '../../support/vite-app.ts';
import { RTT_MS } from '../options.ts';
import { slowDown, tabholdRig } from '../rig.ts';
import { byteRatio, type Row, timeRatio } from '../row.ts';
import { timed } from '../timing.ts';

export const exposed: Row = {
  name: 'exposed',
  about: 'a second load of a Vite app of 150 modules through --expose, in a new context, against the first',
  async measure() {
    const app = await startViteApp();
    app.addModules(150);
    const rig = await tabholdRig('keeper', { linked: true });
    const { tabhold, link, session } = rig;
    await tabhold.text('session', 'set', session.id, '--expose', String(app.port));
    const browser = await chromium.connect(await tabhold.text('session', 'url', session.id, '--playwright'));
    defer(() => browser.close());
    await slowDown(rig, RTT_MS);

    async function load() {
      const page = await browser.newPage();
      const crossed = () => link.counts.up + link.counts.down;
      const before = crossed();
      const ms = await timed(() => page.goto(app.url));
      const bytes = crossed() - before;
      equal(await page.innerText('h1'), 'first');
      await page.close();
      return { ms, bytes };
    }
    const [first, second] = [await load(), await load()];
    return [byteRatio('its bytes', second.bytes, first.bytes, 0.1), timeRatio('its time', second.ms, first.ms)];
  },
};
