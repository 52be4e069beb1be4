// What happens when a link cannot resume: one test for each finding, with and without a GUID to compare.

import { beforeAll, describe, expect, test } from 'vitest';
import { startLink } from '../support/faulty-link.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { type Policy, startProvider } from './provider.ts';
import { connectToTab, Rig, startRig } from './rig.ts';

let shared: Rig;

beforeAll(async () => {
  shared = await startRig();
});

const tabIds = async ({ chromium }: Rig) =>
  (await (await chromium.cdp()).pages()).map(({ targetId }) => targetId).sort();
const show = ({ id }, { tabhold } = shared) => tabhold.api('GET', `/v1/sessions/${id}`);

/** A rig with a link of its own, and so a browser of its own as far as the daemon knows. */
async function reach(
  { guid, link: mode }: { guid: boolean; link: string },
  policy: Policy = {},
  tabhold = shared.tabhold,
) {
  const { chromium, site } = shared;
  const link = await startLink(guid ? chromium : await startProvider(chromium, policy));
  const rig = new Rig(chromium, link, tabhold, site, await chromium.cdp());
  const options = { attach: guid ? link.url : `ws://127.0.0.1:${link.port}/browser`, link: mode };
  const session = await rig.session(options);
  return { rig, session, options, ...(await connectToTab(session)) };
}

describe.each([
  { link: 'direct', guid: true },
  { link: 'keeper', guid: true },
  { link: 'keeper', guid: false },
])('link $link, GUID $guid', (way) => {
  const loseKeeper = async (rig: Rig) => {
    if (way.link === 'keeper') await rig.cdp.send('Target.closeTarget', { targetId: (await rig.keeper()).anchor });
  };

  test('the same browser with the tab: bridges close with 4001, and the same URL reaches the same tab', async () => {
    const { rig, session, client, evaluate } = await reach(way);
    await evaluate('mark = "before"');

    await rig.outage(session, () => loseKeeper(rig));

    expect((await client.closed).code).toBe(4001);
    expect(await (await connectToTab(session)).evaluate('mark')).toBe('before');
    await rig.tabhold.event('link.reattached', { browserId: session.browserId });
  });

  test('the same browser without the tab: the tab is gone, and none is opened in its place', async () => {
    const { rig, session } = await reach(way);
    const { targetId } = session.tabs[0];
    const strangers = async () => (await rig.cdp.pages()).filter(({ url }) => !url.includes('#tabhold')).length;
    const before = await strangers();

    await rig.outage(session, async () => {
      await loseKeeper(rig);
      await rig.cdp.send('Target.closeTarget', { targetId });
      await until('the tab to close', async () => !(await tabIds(rig)).includes(targetId));
    });

    await expect.poll(() => show(session)).toMatchObject({ state: 'tab_gone', tabs: [] });
    await rig.tabhold.event('tab.gone', { sessionId: session.id });
    expect(await strangers()).toBe(before - 1);
  });

  test('another browser at the address: it is gone, nothing is opened, and a new session works', async () => {
    const { rig, session, options, client } = await reach(way);
    let untouched: string[] = [];

    await rig.outage(session, async () => {
      await rig.chromium.restart();
      untouched = await tabIds(rig);
    });

    // A direct link does not keep bridges while it waits for a verdict.
    expect(way.link === 'direct' ? [4001, 4002] : [4002]).toContain((await client.closed).code);
    await expect.poll(() => show(session)).toMatchObject({ state: 'browser_gone' });
    expect(await tabIds(rig)).toEqual(untouched);
    expect(await (await connectToTab(await rig.session(options))).evaluate('1 + 1')).toBe(2);
  });
});

test('a tab that closes in an outage which the keeper survives is gone too', async () => {
  const { rig, session, client } = await reach({ link: 'keeper', guid: true });

  await rig.outage(session, () => rig.cdp.send('Target.closeTarget', { targetId: session.tabs[0].targetId }));

  await client.event('Target.detachedFromTarget');
  await expect.poll(() => show(session)).toMatchObject({ state: 'tab_gone', clients: 1 });
});

test.runIf(SOAK)(
  'grace ends an outage with 4004 and waitForDaemon ends the keeper, but neither ends a quiet link',
  async () => {
    const impatient = await createTabhold({ grace: '2s', waitForDaemon: '3s' });
    await impatient.text('daemon', 'start');
    const { rig, session, client, evaluate } = await reach({ link: 'keeper', guid: true }, {}, impatient);
    expect(await evaluate('new Promise((resolve) => setTimeout(resolve, 3500, mark = "before"))')).toBe('before');

    await rig.outage(session, async () => {
      expect(await client.closed).toEqual({ code: 4004, reason: expect.stringContaining('connect again') });
      await expect.poll(() => rig.keeperTargets()).toEqual([]);
      expect(await show(session, rig)).toMatchObject({
        state: 'waiting',
        tabs: [{ targetId: session.tabs[0].targetId }],
      });
    });

    expect(await (await connectToTab(session)).evaluate('mark')).toBe('before');
  },
);

test('a tab list that cannot be read decides nothing, and the tab is there when it can', async () => {
  const policy: Policy = {};
  const { rig, session, evaluate } = await reach({ link: 'direct', guid: false }, policy);
  await evaluate('mark = "before"');

  policy.refuse = 'Target.getTargets';
  rig.link.reset();
  await until('a failed attempt', async () => (await rig.browser(session)).detail?.includes('could not be read'));
  expect(await show(session)).toMatchObject({ state: 'waiting', tabs: [{ targetId: session.tabs[0].targetId }] });

  policy.refuse = undefined;
  expect(await (await connectToTab(session)).evaluate('mark')).toBe('before');
});

test('a launched browser that exits is gone, and no other is launched', async () => {
  const { tabhold } = shared;
  const session = await tabhold.newSession('--link', 'keeper');
  const { client } = await connectToTab(session);
  const browsers = () => tabhold.processes().filter(({ command }) => command.includes('--remote-debugging-port'));

  process.kill(browsers().find(({ command }) => !command.includes('--type='))!.pid, 'SIGKILL');

  expect((await client.closed).code).toBe(4002);
  expect(await show(session)).toMatchObject({ state: 'browser_gone' });
  await expect.poll(browsers).toEqual([]);
});
