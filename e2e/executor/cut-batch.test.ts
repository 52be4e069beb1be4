import { beforeAll, expect, test } from 'vitest';
import type { Cdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { openSession } from './scripted-session.ts';

/** The batch clicks about twenty times in this time. */
const STILL_MS = 700;

let direct: Cdp;
let site: Site;
let link: FaultyLink;
let tabhold: Tabhold;

beforeAll(async () => {
  tabhold = await createTabhold();
  const [chromium, started] = await Promise.all([startChromium(), startSite(), tabhold.text('daemon', 'start')]);
  site = started;
  site.page('/counter', '<button onclick="clickedAt = Date.now()">Add</button>');
  [link, direct] = await Promise.all([startLink(chromium), chromium.cdp()]);
});

const RESTART = 'daemon restart';
const END = 'session end ID';
const KEEP_TABS = `${END} --keep-tabs`;
const ENDINGS: { commands: string[]; before?: string }[] = [
  { commands: [RESTART] },
  { commands: ['session reset ID'] },
  { commands: [KEEP_TABS] },
  { commands: [END] },
  { commands: [KEEP_TABS, RESTART] },
  // A keeper that guards a session outlives the daemon.
  { commands: [RESTART], before: 'session set ID --block-domain blocked.test' },
];

test.each(SOAK ? ENDINGS : ENDINGS.slice(0, 3))(
  'after $commands in an outage, the run says that its batch goes on, and that stops when the link is back (%#)',
  async ({ commands, before }) => {
    const session = await openSession(tabhold, { attach: link.url });
    const give = (words: string) => tabhold.text(...words.replace('ID', session.id).split(' '));
    if (before) await give(before);
    const command = tabhold.spawn(
      'exec',
      '-s',
      session.id,
      '-e',
      `await page.goto('${site.url('/counter')}');
      await batch(async ({ page }) => { for (;;) await page.click('button'), console.log('clicked') })`,
    );
    await command.printed(/clicked/);
    link.refuse();
    await session.reaches('waiting');
    for (const words of commands) {
      const { code, stderr } = await tabhold.run(...words.replace('ID', session.id).split(' '));
      expect(code).toBe(0);
      if (words !== RESTART) expect(stderr).toContain('may still go on');
    }
    expect((await command.done).stderr).toMatch(/may still go on .* every step of a batch\. It is stopped as soon as/);
    const since = Date.now();
    await until('another click', () => direct.evaluate(session.tab, `clickedAt > ${since}`));

    await link.restore();
    const isClosed = async () => (await direct.pages()).every(({ targetId }) => targetId !== session.tab);
    const isStill = () => direct.evaluate(session.tab, `Date.now() - clickedAt > ${STILL_MS}`);
    await until('the batch to stop', commands[0] === END ? isClosed : isStill);
    await until('its engine to go', async () => {
      const { targetInfos } = await direct.send('Target.getTargets');
      return targetInfos.every(({ type }) => type !== 'worker');
    });
  },
);
