import { expect, test } from 'vitest';
import { GREETING, serveJob } from '../bench/job.ts';
import { browserOf } from '../endpoints/attaching.ts';
import { startChromium } from '../support/chromium.ts';
import { connectPlaywright } from '../support/clients.ts';
import { POOR, startRealNetwork, whyNoRealNetwork } from '../support/real-network.ts';
import { startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';

const CLICKS = 40;
const CLICKS_PER_ADDRESS = 8;

test.runIf(SOAK)(
  'over 150 ms each way with 2% loss, a cold start does the job, and each click lands once as the address changes',
  { timeout: 180_000 },
  async ({ skip }) => {
    const obstacle = whyNoRealNetwork();
    skip(obstacle !== null, obstacle);
    const [network, chromium, job, site] = await Promise.all([
      startRealNetwork(POOR),
      startChromium(),
      serveJob(),
      startSite(),
    ]);
    // So that only a second socket can mend a drop.
    const tabhold = await network.startDaemon({ deadAfter: '10m' });
    const session = await tabhold.newSession('--attach', await network.serve(chromium));
    expect(await tabhold.text('exec', '-e', job.script)).toBe(GREETING);

    const { chromium: playwright } = await import('playwright-core');
    const browser = await playwright.connect(await tabhold.text('session', 'url', '--playwright'));
    const page = await browser.newPage();
    const logged: number[] = [];
    page.on('console', (message) => logged.push(Number(message.text())));
    await page.goto(
      site.page('/counter', '<button onclick="console.log(++clicks)"></button><script>clicks=0</script>'),
    );
    const { page: overCdp } = await connectPlaywright(session.cdpUrl);
    await overCdp.evaluate('runs = 0');

    for (let click = 1; click <= CLICKS; click++) {
      const calls = Promise.all([page.click('button'), overCdp.evaluate('++runs')]);
      // At each point of the calls' round trip in turn.
      if (click % CLICKS_PER_ADDRESS === 4) setTimeout(() => network.changeAddress(), 7 * click);
      expect((await calls)[1]).toBe(click);
    }

    expect(await page.evaluate('clicks')).toBe(CLICKS);
    expect(logged).toEqual(Array.from({ length: CLICKS }, (_, index) => index + 1));
    const { drops, resumes } = (await browserOf(tabhold, session)).link;
    expect(resumes).toBe(drops);
    expect(resumes).toBeGreaterThanOrEqual(CLICKS / CLICKS_PER_ADDRESS);
    expect(network.counts.lost).toBeGreaterThan(0);
    await browser.close();
  },
);
