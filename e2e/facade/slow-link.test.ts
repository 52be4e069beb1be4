// Throughout, a stranger opens, activates and closes tabs in the same browser.

import { createHash, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, test } from 'vitest';
import { cataloguePage } from '../support/catalogue.ts';
import { startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright } from '../support/clients.ts';
import { startLink } from '../support/faulty-link.ts';
import { startSite } from '../support/site.ts';
import { createTabhold } from '../support/tabhold.ts';

const SLOW = { bytesPerSecond: 30_000, jitterMs: [100, 500] };
const DEAD_AFTER_MS = 3000;
/** A pong stuck behind this many bytes would be late twice over. */
const FATAL_TO_A_PONG = (2 * DEAD_AFTER_MS * SLOW.bytesPerSecond) / 1000;

let chromium;
let site;
let churned = 0;

beforeAll(async () => {
  [chromium, site] = await Promise.all([startChromium(), startSite()]);
  site.page('/catalogue', cataloguePage());
  let stopped = false;
  const churning = (async () => {
    const cdp = await chromium.cdp();
    for (; !stopped; churned++) {
      const { targetId } = await cdp.send('Target.createTarget', { url: site.url('/stranger') });
      await cdp.send('Target.activateTarget', { targetId });
      await sleep(500);
      await cdp.send('Target.closeTarget', { targetId });
      await sleep(500);
    }
  })();
  defer(() => {
    stopped = true;
    return churning;
  });
});

async function sessionOver(mode, shape) {
  const link = await startLink(chromium, shape);
  const tabhold = await createTabhold({ pingAfter: '500ms', deadAfter: `${DEAD_AFTER_MS}ms` });
  const { cdpUrl } = await tabhold.newSession('--attach', link.url, '--link', mode);
  const { context, page } = await connectPlaywright(cdpUrl);
  context.setDefaultTimeout(90_000);
  const health = async () => ({ ...(await tabhold.status()).browsers[0].link, websockets: link.counts.websockets });
  return { link, context, page, health };
}

// They spend their time waiting for the link, so they wait together.
for (const mode of ['direct', 'keeper']) {
  test.concurrent(`a huge snapshot, a fill and a click cross a slow ${mode} link with no drop`, async ({ expect }) => {
    const { link, context, page, health } = await sessionOver(mode, {});
    await page.goto(site.url('/catalogue'));
    link.shape(SLOW);
    const before = { bytes: link.counts.down, churned };

    const snapshot = await page.locator('body').ariaSnapshot();
    expect(snapshot.length).toBeGreaterThan(1_500_000);
    expect(snapshot).toContain('/item/11999');
    expect(link.counts.down - before.bytes).toBeGreaterThan(FATAL_TO_A_PONG);

    await page.fill('#query', 'kettle');
    await page.click('#search');
    expect(await page.title()).toBe('Found kettle');
    expect(churned).toBeGreaterThan(before.churned);
    expect(context.pages()).toHaveLength(1);
    expect(await health()).toMatchObject({ mode, drops: 0, websockets: 1 });
  }, 150_000);

  test.concurrent(`a slow ${mode} link carries a connect and an upload of several times the dead limit`, async ({
    expect,
  }) => {
    const { link, page, health } = await sessionOver(mode, SLOW);
    await page.goto(site.url('/upload'));
    const text = randomBytes(2 * FATAL_TO_A_PONG).toString('base64');

    const digest = await page.evaluate(async (sent) => {
      return [...new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(sent)))];
    }, text);

    expect(digest).toEqual([...createHash('sha256').update(text).digest()]);
    expect(link.counts.up).toBeGreaterThan(2 * FATAL_TO_A_PONG);
    expect(await health()).toMatchObject({ mode, drops: 0, websockets: 1 });
  }, 150_000);
}
