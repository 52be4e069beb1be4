/** Kills the daemon, or cuts the link, at one step after another of each command that changes where a session is. */
import { beforeAll, describe, expect, test } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { isAlive } from '../support/program.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { keepWriting, openAccount } from './bank.ts';

type Fault = 'kill' | 'cut';
type Account = ReturnType<typeof openAccount>;
/** Runs a request with the fault, and then brings the daemon back. */
type Disturb = (method: string, path: string, body?: object) => Promise<void>;

const SESSION = '/v1/sessions/job';
/** Longer than most of what the browser takes for a command, so that a step is a crossing and seldom a part of one. */
const DELAY_MS = 25;
const KEYS = Array.from({ length: 50 }, (_, n) => `k${n}`);

let browsers: Chromium[];
let links: FaultyLink[];
let site: Site;
let tabhold: Tabhold;

beforeAll(async () => {
  [site, ...browsers] = await Promise.all([startSite(), startChromium(), startChromium()]);
  links = await Promise.all(browsers.map((browser) => startLink(browser)));
  tabhold = await createTabhold();
  await tabhold.text('daemon', 'start');
});

const stateOf = (account: Account, value: string) => ({
  cookies: [account.cookie()],
  origins: [{ origin: site.url(''), localStorage: KEYS.map((name) => ({ name, value })) }],
  tabs: [{ url: account.url, current: true }],
});
const requestFor = (account: Account) => ({ name: 'job', attach: links[0].url, state: stateOf(account, 'first') });

async function evaluate(account: Account, expression: string): Promise<any> {
  const client = await connectCdp((await tabhold.api('GET', SESSION)).cdpUrl);
  const page = await until('its page', async () => (await client.pages()).find(({ url }) => url === account.url));
  return client.evaluate(page.targetId, expression).finally(() => client.close());
}

/** Its page is at work and signed in, and has one of these states, whole. */
async function expectWhole(account: Account, ...values: string[]): Promise<void> {
  const { requests } = account;
  await until('its page to write', () => account.requests > requests);
  expect(account.signedOut).toBe(false);
  const stored = await evaluate(
    account,
    `[...new Set(${JSON.stringify(KEYS)}.map((key) => localStorage[key]))].join()`,
  );
  expect(values).toContain(stored);
}

async function withWriter(account: Account, work: () => Promise<void>): Promise<void> {
  const { cdpUrl } = await tabhold.api('POST', '/v1/sessions', requestFor(account));
  const writer = keepWriting(cdpUrl, account.url);
  try {
    await until('a write', () => writer.acknowledged.length > 0);
    await work();
  } finally {
    await writer.stop();
  }
  if ((await tabhold.fetch('GET', SESSION)).ok) expect(await evaluate(account, writer.missing())).toEqual([]);
}

async function disposeContexts(browser: Chromium): Promise<void> {
  const cdp = await browser.cdp();
  for (const { targetId, url } of await cdp.pages())
    if (url !== 'about:blank') await cdp.send('Target.closeTarget', { targetId }).catch(() => {});
  for (const browserContextId of (await cdp.send('Target.getBrowserContexts')).browserContextIds)
    await cdp.send('Target.disposeBrowserContext', { browserContextId }).catch(() => {});
}

const COMMANDS: Record<string, (account: Account, disturb: Disturb) => Promise<void>> = {
  async new(account, disturb) {
    await disturb('POST', '/v1/sessions', requestFor(account));
    if ((await tabhold.fetch('GET', SESSION)).ok) await expectWhole(account, 'first');
  },

  load: (account, disturb) =>
    withWriter(account, async () => {
      await disturb('POST', `${SESSION}/load`, { state: { ...stateOf(account, 'second'), cookies: [], tabs: [] } });
      await expectWhole(account, 'first', 'second');
    }),

  move: (account, disturb) =>
    withWriter(account, async () => {
      // The steps by which a keeper starts are gone through for `new` and `restore`.
      const neighbour = await tabhold.api('POST', '/v1/sessions', { attach: links[1].url, isolated: true });
      await disturb('POST', `${SESSION}/move`, { attach: links[1].url });
      await expectWhole(account, 'first');
      await tabhold.api('DELETE', `/v1/sessions/${neighbour.id}`);
    }),

  async restore(account, disturb) {
    account.isIdle = true;
    await tabhold.api('POST', '/v1/sessions', requestFor(account));
    // Another browser answers at its address, which is far quicker than a restart.
    links[0].retarget(browsers[1]);
    links[0].reset();
    await disposeContexts(browsers[0]);
    await until('it to be gone', async () => (await tabhold.api('GET', SESSION)).state === 'browser_gone');
    account.isIdle = false;
    const state = stateOf(account, 'second');
    await disturb('POST', `${SESSION}/restore`, { state });
    if ((await tabhold.api('GET', SESSION)).state === 'browser_gone')
      await tabhold.api('POST', `${SESSION}/restore`, { state });
    await expectWhole(account, 'second');
  },

  end: (account, disturb) => withWriter(account, () => disturb('DELETE', SESSION)),
};

/**
 * A step is what the daemon sends after it has heard something, at most one in a round trip. The fault comes as that
 * arrives, and so in the middle of a chain. Resolves to whether the command had so many.
 */
async function runWithFault(command: string, fault: Fault, step: number): Promise<boolean> {
  let steps = 0;
  let lastStepAt = 0;
  const disturb: Disturb = async (method, path, body) => {
    const pid = await tabhold.pid();
    for (const link of links) {
      let last = 'down';
      link.shape({ delayMs: DELAY_MS });
      link.onDelivered = (direction) => {
        if (direction === 'down') last = direction;
        if (direction === 'down' || last === 'up' || performance.now() - lastStepAt < 2 * DELAY_MS) return;
        [last, lastStepAt] = [direction, performance.now()];
        if (++steps !== step) return;
        for (const one of links) one.shape();
        if (fault === 'kill') process.kill(pid, 'SIGKILL');
        else setImmediate(() => link.reset());
      };
    }
    const response = await tabhold.fetch(method, path, body).catch(() => undefined);
    for (const link of links) Object.assign(link, { onDelivered: undefined }).shape();
    if (steps < step) expect(await response?.text()).not.toContain('"error"');
    if (steps < step || fault === 'cut') return;
    await until('the daemon to end', () => !isAlive(pid));
    await tabhold.text('daemon', 'start');
  };
  await COMMANDS[command](openAccount(site), disturb);
  await tabhold.fetch('DELETE', SESSION);
  await expect.poll(async () => (await tabhold.status()).browsers).toEqual([]);
  for (const browser of browsers) {
    const cdp = await browser.cdp();
    await expect.poll(async () => (await cdp.pages()).map(({ url }) => url)).toEqual(['about:blank']);
    await expect.poll(async () => (await cdp.send('Target.getBrowserContexts')).browserContextIds).toEqual([]);
  }
  expect(tabhold.processes()).toHaveLength(1);
  links[0].retarget(browsers[0]);
  return steps >= step;
}

describe.each<Fault>(SOAK ? ['kill', 'cut'] : ['kill'])('after a %s at any step', (fault) => {
  test.each(SOAK ? Object.keys(COMMANDS) : ['new'])(
    'of session %s, the session is whole or not there, and nothing is left over',
    async (command) => {
      const stride = SOAK ? 1 : 10;
      for (let step = stride; ; step += stride) {
        const wasReached = await runWithFault(command, fault, step).catch((error) => {
          throw Object.assign(error, { message: `At step ${step}: ${error.message}` });
        });
        if (!wasReached) return expect(step).toBeGreaterThan(stride);
      }
    },
    SOAK ? 600_000 : 60_000,
  );
});
