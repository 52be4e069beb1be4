import type { test as baseTest, TestInfo } from '@playwright/test';
import type { Status } from '@tabhold/protocol/api/status';
import { formatDuration } from '@tabhold/protocol/duration';
import { awake } from '@tabhold/protocol/time/awake';
import { Outages } from './outages.ts';
import type { Session, SessionOptions, Tabhold } from './types.d.ts';

const LOOK_EVERY_MS = 250;
/** For a worker that is killed, and so cannot end its session. */
const TTL_MS = 30 * 60_000;

interface WorkerFixtures {
  tabholdOptions: SessionOptions;
  tabhold: Session;
}

/** Extends the project's own `test`: @playwright/test refuses to be loaded twice, so the bundle holds no copy. */
export function withTabhold(base: typeof baseTest, connect: () => Promise<Tabhold>): unknown {
  let daemon: Tabhold;
  // The daemon bounds its own waits, and an outage must not use up a fixture's time.
  const patient = { timeout: 0, box: true };
  return base.extend<{ _tabholdOutages: undefined }, WorkerFixtures>({
    tabholdOptions: [{}, { scope: 'worker', option: true }],
    tabhold: [
      async ({ tabholdOptions, headless }, use) => {
        const attach = process.env.TABHOLD_ATTACH || undefined;
        const launches = !(attach || tabholdOptions.attach || tabholdOptions.commands || tabholdOptions.backend);
        daemon = await connect();
        const headed = (launches && !headless) || undefined;
        const session = await daemon.sessions.create({ attach, headed, ttlMs: TTL_MS, ...tabholdOptions });
        await use(session);
        await session.end();
      },
      { scope: 'worker', ...patient },
    ],
    browser: [
      async ({ tabhold, playwright, browserName }, use) => {
        // As the runner's own fixture sends. It keeps the session's tabs out of the tests' traces.
        const headers = { 'x-playwright-launch-options': '{}' };
        const browser = await playwright[browserName].connect(tabhold.playwrightUrl, { headers });
        await use(browser);
        await browser.close();
      },
      { scope: 'worker', ...patient },
    ],
    _tabholdOutages: [
      async ({ tabhold }, use, testInfo) => {
        const since = new Date().toISOString();
        const stop = extendByOutages(daemon, tabhold, testInfo);
        await use(undefined);
        stop();
        if (testInfo.status !== testInfo.expectedStatus) await attachTimeline(tabhold, since, testInfo);
      },
      { auto: true, ...patient },
    ],
  });
}

/** Returns the function that stops it, and annotates the test. */
function extendByOutages(daemon: Tabhold, session: Session, testInfo: TestInfo): () => void {
  const outages = new Outages(awake.now());
  /** By the wall clock. */
  const starts: Date[] = [];
  /** The sleep that the runner's timers have counted. */
  const countedSleep = (): number => performance.now() - awake.now();
  let addedMs = countedSleep();
  const extend = (): void => {
    const moreMs = Math.round(outages.downMs + countedSleep() - addedMs);
    // By the difference, as the test may have set a timeout of its own meanwhile.
    if (testInfo.timeout > 0 && moreMs !== 0) testInfo.setTimeout(Math.max(1, testInfo.timeout + moreMs));
    addedMs += moreMs;
  };
  const look = async (): Promise<void> => {
    const { sessions, browsers } = await daemon.request<Status>('GET', '/v1/status');
    const browserId = sessions.find(({ id }) => id === session.id)?.browserId;
    const browser = browsers.find(({ id }) => id === browserId);
    if (!browser || !timer) return;
    const lastByteAgoMs = awake.since(Date.now() - (browser.link.lastByteAgoMs ?? 0));
    outages.sample(awake.now(), { state: browser.state, link: { ...browser.link, lastByteAgoMs } });
    for (const { from } of outages.all.slice(starts.length)) starts.push(new Date(Date.now() - awake.now() + from));
    extend();
  };
  let timer: NodeJS.Timeout | undefined = setInterval(() => look().catch(() => {}), LOOK_EVERY_MS);
  // The clock's own timer is due before the runner's, so this comes in time.
  const stopHearingWakes = awake.onWake(extend);
  return () => {
    stopHearingWakes();
    clearInterval(timer);
    timer = undefined;
    for (const [index, { from, to }] of outages.all.entries()) {
      const description = `The link was down for ${formatDuration(to - from)}, from ${starts[index]?.toISOString()}.`;
      testInfo.annotations.push({ type: 'outage', description });
    }
  };
}

async function attachTimeline(session: Session, since: string, testInfo: TestInfo): Promise<void> {
  const entries = await session.timeline({ since });
  const lines = entries.map(({ at, type, text, count }) => `${at} ${type} ${text}${count ? ` (×${count})` : ''}`);
  await testInfo.attach('timeline', { body: lines.join('\n'), contentType: 'text/plain' });
}
