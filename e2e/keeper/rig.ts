import { type Cdp, connectCdp } from '../support/cdp.ts';
import { type Chromium, type ChromiumOptions, startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Settings, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

export async function startRig(settings: Settings = {}, browser: ChromiumOptions = {}): Promise<Rig> {
  const [chromium, tabhold, site] = await Promise.all([startChromium(browser), createTabhold(settings), startSite()]);
  const [link, cdp] = await Promise.all([startLink(chromium), chromium.cdp(), tabhold.text('daemon', 'start')]);
  return new Rig(chromium, link, tabhold, site, cdp);
}

/** A bare client of a session, attached to its first tab. */
export async function connectToTab(session) {
  const client = await connectCdp(session.cdpUrl);
  const sessionId = await client.attach(session.tabs[0].targetId);
  const send = (method: string, params: object = {}) => client.send(method, params, sessionId);
  const evaluate = async (expression: string) =>
    (await send('Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true })).result.value;
  return { client, send, evaluate };
}

/** A daemon that reaches a browser over a faulty link, and a sound connection to that browser to look on with. */
export class Rig {
  constructor(
    readonly chromium: Chromium,
    readonly link: FaultyLink,
    readonly tabhold: Tabhold,
    readonly site: Site,
    readonly cdp: Cdp,
  ) {}

  /** Ends with the test or the file that asks for it, on a mended link. */
  async session(options: object = {}): Promise<any> {
    const session = await this.tabhold.api('POST', '/v1/sessions', { attach: this.link.url, ...options });
    defer(async () => {
      this.link.shape();
      await this.link.restore();
      await this.tabhold.fetch('DELETE', `/v1/sessions/${session.id}`);
    });
    return session;
  }

  async browser({ browserId }: { browserId: string }): Promise<any> {
    return (await this.tabhold.status()).browsers.find(({ id }) => id === browserId);
  }

  async reaches(session: { browserId: string }, state: string): Promise<void> {
    await until(`the browser to be ${state}`, async () => (await this.browser(session)).state === state);
  }

  /** Runs `work` while the daemon knows that the link is down, then lets the link return. */
  async outage(session: { browserId: string }, work: () => unknown): Promise<void> {
    this.link.refuse();
    await this.reaches(session, 'reconnecting');
    await work();
    await this.link.restore();
  }

  /** What daemons have put into the browser. */
  async keeperTargets() {
    const { targetInfos } = await this.cdp.send('Target.getTargets', { filter: [{ type: 'tab', exclude: true }, {}] });
    return targetInfos.filter(({ url }) => url.startsWith('about:blank#tabhold-keeper'));
  }

  async engineFrames() {
    return (await this.cdp.targets()).filter(({ url }) => url.startsWith('blob:null'));
  }

  /** Evaluates in an engine's worker, which can be reached only through its frame. */
  async engineIn(targetId: string): Promise<(expression: string) => Promise<any>> {
    const autoAttach = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true };
    await this.cdp.send('Target.setAutoAttach', autoAttach, await this.cdp.attach(targetId));
    const { sessionId } = await this.cdp.event(
      'Target.attachedToTarget',
      ({ targetInfo }) => targetInfo.parentFrameId === targetId,
    );
    return async (expression) =>
      (await this.cdp.send('Runtime.evaluate', { expression, returnByValue: true }, sessionId)).result.value;
  }

  /** The ids of the one keeper's visible tab and hidden page. */
  keeper(): Promise<{ anchor: string; hidden: string }> {
    return until('exactly one keeper', async () => {
      const targets = await this.keeperTargets();
      const anchor = targets.find(({ title }) => title.startsWith('tabhold keeper'));
      const hidden = targets.find((target) => target !== anchor);
      return targets.length === 2 && anchor && { anchor: anchor.targetId, hidden: hidden.targetId };
    });
  }
}
