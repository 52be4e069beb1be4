import { expect, test } from 'vitest';
import { startRig } from '../keeper/rig.ts';
import { connectPlaywright } from '../support/clients.ts';
import { closeLid } from '../support/lid.ts';
import { SOAK } from '../support/soak.ts';
import { until } from '../support/until.ts';

test("clients outlast a sleep longer than grace, in which the keeper holds the session's requests and nobody else's", async () => {
  const rig = await startRig({ grace: '3s' });
  const { cdp, site, link, tabhold } = rig;
  const shown = await cdp.openTab(site.url('/shown'));
  const session = await rig.session({ allTabs: true });
  const { context } = await connectPlaywright(session.cdpUrl);
  await context.route('**/routed*', (route) => route.fulfill({ body: 'by the client' }));
  const own = session.tabs[0].targetId;
  await cdp.evaluate(own, `void (location = '${site.url('/own')}')`);
  const pageAt = (path: string) => until(path, () => context.pages().find((page) => page.url() === site.url(path)));
  const [shownPage, ownPage] = await Promise.all([pageAt('/shown'), pageAt('/own')]);
  const handle = await ownPage.evaluateHandle(() => ({ kept: true }));
  const request = (query: string) => `fetch('/routed?${query}').then((response) => response.text())`;

  link.refuse();
  await rig.reaches(session, 'reconnecting');
  await closeLid(tabhold, async () => {
    await cdp.evaluate(own, `void (window.answer = ${request('own')})`);
    // The first waits out `grace`, and the second does not wait.
    for (const query of ['first', 'second']) expect(await cdp.evaluate(shown, request(query))).toContain('<h1>/routed');
    expect(await cdp.evaluate(await cdp.openTab(site.url('/stranger')), '1 + 1')).toBe(2);
    await link.restore();
  });

  expect(await handle.jsonValue()).toEqual({ kept: true });
  expect(await ownPage.evaluate('answer')).toBe('by the client');
  expect(await shownPage.evaluate(request('awake'))).toBe('by the client');
  expect(await tabhold.events('link.failed')).toEqual([]);
});

test.runIf(SOAK)("after grace, a guarded session's service worker starts for a stranger's tab", async () => {
  const rig = await startRig({ grace: '1s' });
  const { cdp, site, tabhold } = rig;
  site.script('/worker.js', `onfetch = (event) => event.respondWith(fetch('/through-worker'))`);
  const stranger = await cdp.openTab(site.url('/stranger'));
  const session = await rig.session();
  await tabhold.text('session', 'set', '-s', session.id, '--block-domain', 'blocked.test');
  await tabhold.text('exec', '-s', session.id, '-e', `void await page.goto('${site.url('/own')}')`);

  await closeLid(tabhold, async () => {
    await cdp.evaluate(
      stranger,
      `navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready).then(() => {})`,
    );
    const served = await cdp.openTab(site.url('/served'));
    await expect.poll(() => cdp.evaluate(served, 'document.title')).toBe('/through-worker');
  });

  expect(await tabhold.text('exec', '-s', session.id, '-e', 'page.title()')).toBe('/own');
});

test.runIf(SOAK)('a keeper outstays a daemon that gave up, which replaces it at the next use', async () => {
  const rig = await startRig({ grace: '1s' });
  const session = await rig.session();
  const stale = await rig.keeper();
  await rig.outage(session, async () => {
    await rig.reaches(session, 'failed');
    await closeLid(rig.tabhold, 2500);
    expect(await rig.keeper()).toEqual(stale);
  });

  expect(await rig.tabhold.text('exec', '-s', session.id, '-e', 'page.url()')).toBe('about:blank');
  expect((await rig.keeper()).anchor).not.toBe(stale.anchor);
});
