import { expect, test } from 'vitest';
import { startChromium } from '../support/chromium.ts';
import { createTabhold } from '../support/tabhold.ts';
import { openSession } from './scripted-session.ts';

test.each(['direct', 'keeper'])(
  'a browser that is replaced under a run on a %s link interrupts it, and no later run touches the new one',
  async (link) => {
    const [chromium, tabhold] = await Promise.all([startChromium(), createTabhold()]);
    await tabhold.text('daemon', 'start');
    const session = await openSession(tabhold, { attach: chromium.url, link });
    const running = await session.begin("console.log('begun'); await page.waitForFunction('false')");
    const queued = await session.detach("page.goto('data:text/html,queued')");

    await chromium.restart();

    // A direct link's bridges wait only a second to learn who answers next.
    const code = link === 'keeper' ? 'browser_gone' : expect.stringMatching(/^(outcome_unknown|browser_gone)$/);
    expect(await session.wait(running)).toMatchObject({ status: 'interrupted', output: 'begun\n', error: { code } });
    expect(await session.wait(queued)).toMatchObject({ status: 'error', error: { code: 'browser_gone' } });
    expect(await tabhold.error('exec', '-s', session.id, '-e', '1')).toMatchObject({ exit: 4, code: 'browser_gone' });
    expect((await (await chromium.cdp()).pages()).map(({ url }) => url)).toEqual(['about:blank']);
  },
);
