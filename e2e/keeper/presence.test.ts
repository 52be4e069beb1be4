// The keeper as a guest in somebody's browser: what it shows, whom it obeys, and that it leaves.

import { cpSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { startLink } from '../support/faulty-link.ts';
import { Program } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { type Policy, startProvider } from './provider.ts';
import { connectToTab, Rig, startRig } from './rig.ts';

let rig: Rig;

beforeAll(async () => {
  rig = await startRig();
});

async function expectNoTrace() {
  await expect.poll(() => rig.keeperTargets()).toEqual([]);
  await expect.poll(async () => (await rig.cdp.send('Target.getBrowserContexts')).browserContextIds).toEqual([]);
}

/** Sends a command to a target from outside tabhold. One that ends the target is never answered. */
async function meddle(targetId: string, method: string, params: object = {}): Promise<void> {
  const sessionId = await rig.cdp.attach(targetId);
  rig.cdp.send(method, params, sessionId).catch(() => {});
}

const bindingIn = (targetId: string): Promise<string> =>
  rig.cdp.evaluate(targetId, 'Object.getOwnPropertyNames(window).find((name) => /^_[0-9a-f]{32}$/.test(name))');

test('its tab says what it is, and nothing is left when the last session ends', async () => {
  const [first, second] = [await rig.session(), await rig.session()];
  const { anchor } = await rig.keeper();
  expect(await rig.cdp.evaluate(anchor, 'document.body.innerText')).toContain('This tab belongs to tabhold');

  await rig.tabhold.api('DELETE', `/v1/sessions/${first.id}`);
  expect((await rig.keeper()).anchor).toBe(anchor);
  await rig.tabhold.api('DELETE', `/v1/sessions/${second.id}`);
  await expectNoTrace();
});

test("in a browser with windows, it opens none, leaves the person's tab in front, and resumes", async () => {
  const chromium = await startChromium({ headed: true });
  const headed = new Rig(chromium, await startLink(chromium), rig.tabhold, rig.site, await chromium.cdp());
  const [{ targetId }] = await headed.cdp.pages();
  const session = await headed.session({ tab: targetId });
  const windowOf = async (targetId: string) =>
    (await headed.cdp.send('Browser.getWindowForTarget', { targetId })).windowId;
  const { anchor } = await headed.keeper();

  expect(await headed.cdp.pages()).toHaveLength(2);
  expect(await windowOf(anchor)).toBe(await windowOf(targetId));
  expect(await headed.cdp.evaluate(anchor, 'document.visibilityState')).toBe('hidden');
  const { evaluate } = await connectToTab(session);
  headed.link.reset();
  expect(await evaluate('document.visibilityState')).toBe('visible');
});

test.runIf(SOAK)('it does not keep what it has relayed', async () => {
  const { evaluate } = await connectToTab(await rig.session());
  const sessionId = await rig.cdp.attach((await rig.keeper()).hidden);
  const heapMegabytes = async () => (await rig.cdp.send('Runtime.getHeapUsage', {}, sessionId)).usedSize / 2 ** 20;

  for (let reply = 0; reply < 34; reply++) await evaluate('"x".repeat(1e6)');

  await expect.poll(heapMegabytes).toBeLessThan(10);
});

test('a client with all tabs can neither see it nor address it', async () => {
  const session = await rig.session({ allTabs: true });
  const { anchor, hidden } = await rig.keeper();
  const [browserContextId] = (await rig.cdp.send('Target.getBrowserContexts')).browserContextIds;
  const client = await connectCdp(session.cdpUrl);
  await client.send('Target.setDiscoverTargets', { discover: true, filter: [{}] });
  await client.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: false, flatten: true });

  const seen = [
    await client.send('Target.getTargets', { filter: [{}] }),
    await client.send('Target.getBrowserContexts'),
  ];
  expect(JSON.stringify([seen, client.events])).not.toMatch(new RegExp(`${anchor}|${hidden}|${browserContextId}`));
  for (const targetId of [anchor, hidden]) {
    for (const method of ['attachToTarget', 'closeTarget', 'getTargetInfo', 'exposeDevToolsProtocol']) {
      await expect(client.send(`Target.${method}`, { targetId, flatten: true }), method).rejects.toThrow();
    }
  }
  await expect(client.send('Target.disposeBrowserContext', { browserContextId })).rejects.toThrow();
  expect(await rig.keeper()).toEqual({ anchor, hidden });
});

describe.each(['anchor', 'hidden'] as const)('the %s target', (which) => {
  test('frozen, it goes on relaying', async () => {
    const session = await rig.session();
    const { evaluate } = await connectToTab(session);
    const sessionId = await rig.cdp.attach((await rig.keeper())[which]);
    await rig.cdp.send('Page.setWebLifecycleState', { state: 'frozen' }, sessionId);

    expect(await evaluate('1 + 1')).toBe(2);
    rig.link.reset();
    expect(await evaluate('2 + 2')).toBe(4);
  });

  test('navigated, with the link up or down, it stays where it is', async () => {
    const session = await rig.session();
    const { evaluate } = await connectToTab(session);
    const targetId = (await rig.keeper())[which];
    const binding = await bindingIn(targetId);
    const navigate = async () => {
      const sessionId = await rig.cdp.attach(targetId);
      const { errorText } = await rig.cdp.send('Page.navigate', { url: rig.site.url('/elsewhere') }, sessionId);
      expect(errorText).toBe('net::ERR_ABORTED');
    };

    await navigate();
    await rig.outage(session, navigate);

    expect(await evaluate('1 + 1')).toBe(2);
    expect(await rig.cdp.evaluate(targetId, `typeof ${binding}.send`)).toBe('function');
  });

  test('forced to take other documents while the link is down, it hands them no binding', async () => {
    const session = await rig.session();
    const { client, evaluate } = await connectToTab(session);
    const targetId = (await rig.keeper())[which];
    const binding = await bindingIn(targetId);
    const sessionId = await rig.cdp.attach(targetId);
    const send = (method: string, params = {}) => rig.cdp.send(method, params, sessionId);
    // It knows the name, which a site does not.
    const probe = `{
      const found = typeof window.${binding};
      try { Object.defineProperty(window, '${binding}', { value: { onmessage() {} } }) } catch {}
      window.${binding} = { onmessage() {} };
      'found ' + found + ', planted ' + typeof window.${binding};
    }`;
    const denied = 'found undefined, planted undefined';
    const path = `/forced-${which}`;
    const url = rig.site.page(
      path,
      `<script>navigator.sendBeacon('/probed?' + eval(${JSON.stringify(probe)}))</script>`,
    );

    await rig.outage(session, async () => {
      const inFrame = `document.body.appendChild(document.createElement('iframe')).contentWindow.eval(${JSON.stringify(probe)})`;
      expect(await rig.cdp.evaluate(targetId, inFrame)).toBe(denied);
      await send('Page.enable');
      // Opening the document anew removes its listeners, and with them the first guard.
      await send('Runtime.evaluate', { expression: 'document.open(); document.close()' });
      send('Page.navigate', { url }).catch(() => {});
      await rig.cdp.event('Page.frameNavigated', ({ frame }) => frame.url === url);
    });

    if (which === 'hidden') {
      expect((await client.closed).code).toBe(4001);
    } else {
      expect(await evaluate('1 + 1')).toBe(2);
      expect((await rig.keeper()).anchor).toBe(targetId);
      expect(await rig.cdp.evaluate(targetId, probe)).toBe(denied);
    }
    // The site is sent away at once, so its script may not have run at all.
    const probed = rig.site.requests.flatMap((request) => decodeURI(request.url!).split('/probed?').slice(1));
    expect(probed.filter((finding) => finding !== denied)).toEqual([]);
  });
});

test('a crash of the visible tab costs nothing', async () => {
  const session = await rig.session();
  const { evaluate } = await connectToTab(session);
  const { anchor } = await rig.keeper();
  await rig.cdp.send('Target.setDiscoverTargets', { discover: true });
  await meddle(anchor, 'Page.crash');
  await rig.cdp.event('Target.targetCrashed', ({ targetId }) => targetId === anchor);

  rig.link.reset();
  expect(await evaluate('1 + 1')).toBe(2);
});

describe.each(['up', 'down'])('with the link %s', (state) => {
  test.each([
    ['closed', ({ anchor }) => rig.cdp.send('Target.closeTarget', { targetId: anchor })],
    ['crashed', ({ hidden }) => meddle(hidden, 'Page.crash')],
  ])('a keeper that is %s is replaced, and bridges close with 4001 and repeat nothing', async (_, destroy) => {
    const session = await rig.session();
    const { client, evaluate } = await connectToTab(session);
    const old = await rig.keeper();
    await evaluate('runs = 0');
    const inFlight = evaluate('++runs, new Promise(() => {})').catch((error) => error);
    await until('the command to run', () => evaluate('runs'));

    const lose = async () => {
      await destroy(old);
      await until('the keeper to go', async () => !JSON.stringify(await rig.keeperTargets()).includes(old.anchor));
    };
    await (state === 'up' ? lose() : rig.outage(session, lose));

    expect((await client.closed).code).toBe(4001);
    expect(await inFlight).toBeInstanceOf(Error);
    expect(await (await connectToTab(session)).evaluate('runs')).toBe(1);
    expect((await rig.keeper()).anchor).not.toBe(old.anchor);
    expect((await rig.browser(session)).link.mode).toBe('keeper');
  });
});

test('a keeper that crashed along with its visible tab is removed when the link returns', async () => {
  const session = await rig.session();
  const { client } = await connectToTab(session);
  const old = await rig.keeper();
  await rig.cdp.send('Target.setDiscoverTargets', { discover: true });

  await rig.outage(session, async () => {
    for (const crashing of [old.anchor, old.hidden]) {
      await meddle(crashing, 'Page.crash');
      await rig.cdp.event('Target.targetCrashed', ({ targetId }) => targetId === crashing);
    }
  });

  expect((await client.closed).code).toBe(4001);
  await rig.reaches(session, 'ready');
  expect((await rig.keeper()).anchor).not.toBe(old.anchor);
});

test("a daemon replaces its own leftover, removes its keeper when it stops, and leaves another's alone", async () => {
  const { evaluate } = await connectToTab(await rig.session());
  const ours = Object.values(await rig.keeper());
  const theirs = async () =>
    (await rig.keeperTargets()).map(({ targetId }) => targetId).filter((targetId) => !ours.includes(targetId));
  const other = await createTabhold();
  const session = await other.newSession('--attach', rig.chromium.url);
  const leftover = await theirs();
  expect(leftover).toHaveLength(2);

  await other.killDaemon();
  await other.text('daemon', 'start');
  expect(await (await connectToTab(session)).evaluate('1 + 1')).toBe(2);
  await expect.poll(theirs).toHaveLength(2);
  expect((await theirs()).filter((targetId) => leftover.includes(targetId))).toEqual([]);

  await other.text('daemon', 'stop');
  await expect.poll(theirs).toEqual([]);
  expect(await evaluate('2 + 2')).toBe(4);
});

test('a running daemon installs the keeper of its own build, whatever an upgrade has left on disk', async () => {
  const tabhold = await createTabhold();
  const copy = scratchFolder();
  for (const part of ['bin', 'dist']) cpSync(repoPath(part), join(copy, part), { recursive: true });
  symlinkSync(repoPath('node_modules'), join(copy, 'node_modules'));
  await new Program([process.execPath, join(copy, 'bin/tabhold.js'), 'daemon', 'start'], { env: tabhold.env }).done;
  for (const file of readdirSync(join(copy, 'dist')).filter((name) => name.endsWith('.js'))) {
    writeFileSync(join(copy, 'dist', file), 'throw new Error("a later build")');
  }

  const session = await tabhold.api('POST', '/v1/sessions', { attach: rig.chromium.url, link: 'keeper' });

  expect(await (await connectToTab(session)).evaluate('1 + 1')).toBe(2);
  await tabhold.text('daemon', 'stop');
});

async function attachThrough(policy: Policy) {
  const provider = await startProvider(rig.chromium, policy);
  return { provider, attach: `ws://127.0.0.1:${provider.port}/browser` };
}

describe('when a person closes its tab as it is set up', () => {
  const closingAt = (step: string, times: number): Policy => {
    let left = times;
    return {
      async before(method) {
        if (method !== step || left-- <= 0) return;
        const [{ targetId }] = await rig.keeperTargets();
        await rig.cdp.send('Target.closeTarget', { targetId });
        await expect.poll(() => rig.keeperTargets()).toEqual([]);
      },
    };
  };

  test.each(['Target.attachToTarget', 'Target.exposeDevToolsProtocol'])('at %s, it is set up again', async (step) => {
    const { provider, attach } = await attachThrough(closingAt(step, 1));
    const session = await rig.session({ attach });

    expect((await rig.browser(session)).link).toMatchObject({ mode: 'keeper', notice: null });
    expect(provider.connections).toBe(1);
  });

  test('twice, the link is direct, but only until it drops', async () => {
    const link = await startLink((await attachThrough(closingAt('Target.exposeDevToolsProtocol', 2))).provider);
    const session = await rig.session({ attach: `ws://127.0.0.1:${link.port}/browser` });
    expect((await rig.browser(session)).link).toMatchObject({
      mode: 'direct',
      notice: expect.stringContaining('closed'),
    });

    link.reset();

    await expect
      .poll(() => rig.browser(session))
      .toMatchObject({ state: 'ready', link: { mode: 'keeper', notice: null } });
  });
});

describe('where it is refused', () => {
  test.each([
    ['the binding', { refuse: 'Target.exposeDevToolsProtocol' }, 'Target.exposeDevToolsProtocol failed: Not allowed'],
    ['the guard', { refuse: 'Page.addScriptToEvaluateOnNewDocument' }, 'addScriptToEvaluateOnNewDocument failed'],
    ['its events', { swallow: 'Runtime.bindingCalled' }, 'Runtime.bindingCalled events do not come through'],
  ])('without %s, the link is direct on the same socket, and status says why', async (_, policy, why) => {
    const { provider, attach } = await attachThrough(policy);
    const session = await rig.session({ attach });

    expect((await rig.browser(session)).link).toMatchObject({ mode: 'direct', notice: expect.stringContaining(why) });
    expect(await (await connectToTab(session)).evaluate('1 + 1')).toBe(2);
    expect(provider.connections).toBe(1);
    await expectNoTrace();
  });

  test('--link keeper fails, and says why', async () => {
    const { attach } = await attachThrough({ refuse: 'Target.exposeDevToolsProtocol' });

    expect(await rig.tabhold.error('session', 'new', '--attach', attach, '--link', 'keeper')).toMatchObject({
      code: 'unsupported',
      message: expect.stringContaining('Not allowed'),
      fix: expect.stringContaining('--link direct'),
    });
    await expectNoTrace();
  });

  test('a provider that hangs up on the keeper is dialled again for a direct link', async () => {
    const { attach } = await attachThrough({ hangUpOn: 'Target.exposeDevToolsProtocol' });
    const session = await rig.session({ attach });

    expect((await rig.browser(session)).link).toMatchObject({
      mode: 'direct',
      notice: expect.stringContaining('1008'),
    });
    expect(await (await connectToTab(session)).evaluate('1 + 1')).toBe(2);
    await expectNoTrace();
  });
});
