import type { test as baseTest, TestInfo } from '@playwright/test';
import type { SettingsView } from '@tabhold/protocol/api/settings';
import type { Status } from '@tabhold/protocol/api/status';
import { formatDuration } from '@tabhold/protocol/duration';
import { loopbackPort } from '@tabhold/protocol/exposure';
import { awake } from '@tabhold/protocol/time/awake';
import { connect as locate } from '../daemon/connect.ts';
import { Outages } from './outages.ts';
import { watchCalls } from './suite-calls.ts';
import { connectForInspector, wantsInspector } from './suite-debugging.ts';
import { portsOfSuite } from './suite-ports.ts';
import { LastSession, throughOutage } from './suite-start.ts';
import type { Session, SessionOptions, Tabhold } from './types.d.ts';

const LOOK_EVERY_MS = 250;
/** For a worker that is killed, and so cannot end its session. */
const TTL_MS = 30 * 60_000;

interface WorkerFixtures {
  tabholdOptions: SessionOptions;
  tabhold: Session;
}

interface OutageWatch {
  soFar(): Promise<Outages>;
  /** Also annotates the test. */
  stop(): void;
}

/** Extends the project's own `test`: @playwright/test refuses to be loaded twice, so the bundle holds no copy. */
export function withTabhold(base: typeof baseTest, connect: () => Promise<Tabhold>): unknown {
  let daemon: Tabhold;
  let watch: OutageWatch | undefined;
  /** The ports that every test gets. Undefined if the suite's own are not to be exposed. */
  let exposed: number[] | undefined;
  let lastTestsPort: number | undefined;
  // The daemon bounds its own waits, and an outage must not use up a fixture's time.
  const patient = { timeout: 0, box: true };
  return base.extend<{ _tabholdTest: undefined }, WorkerFixtures>({
    tabholdOptions: [{}, { scope: 'worker', option: true }],
    tabhold: [
      async ({ tabholdOptions, headless }, use, workerInfo) => {
        const attach = process.env.TABHOLD_ATTACH || undefined;
        const { commands, backend, expose, from, reuse } = tabholdOptions;
        const launches = !(attach || tabholdOptions.attach || commands || backend === 'extension');
        daemon = await connect();
        // A launched browser has the daemon's localhost already, and a daemon elsewhere does not have the suite's.
        const exposes = !launches && locate({}, 'fail').local && expose?.length !== 0;
        exposed = exposes ? [...new Set([...(expose ?? []), ...portsOfSuite(workerInfo)])] : undefined;
        const headed = (launches && !headless) || undefined;
        const keepsPorts = expose === undefined && (from !== undefined || reuse);
        const wanted = {
          attach,
          headed,
          ttlMs: TTL_MS,
          ...tabholdOptions,
          expose: keepsPorts ? expose : (exposed ?? expose),
        };
        const create = (): Promise<Session> => daemon.sessions.create(wanted);
        const last = new LastSession(workerInfo.project.outputDir);
        // A provider may bill for each attempt.
        const session = await (commands ? create() : last.next(create));
        last.isNow();
        if (keepsPorts && exposed) {
          const own = await daemon.request<SettingsView>('GET', `/v1/sessions/${session.id}/settings`);
          exposed = [...new Set([...(own.expose ?? []), ...exposed])];
          await session.set({ expose: exposed });
        }
        await use(session);
        last.isNow();
        await session.end();
      },
      { scope: 'worker', ...patient },
    ],
    browser: [
      async ({ tabhold, playwright, browserName, launchOptions: { slowMo } }, use) => {
        // As the runner's own fixture sends. It keeps the session's tabs out of the tests' traces.
        const headers = { 'x-playwright-launch-options': '{}' };
        const began = Date.now();
        const browser = await throughOutage(
          () =>
            wantsInspector() && browserName === 'chromium'
              ? connectForInspector(playwright.chromium, tabhold.cdpUrl, slowMo)
              : playwright[browserName].connect(tabhold.playwrightUrl, { headers, slowMo }),
          async () => (await tabhold.show()).state === 'waiting',
          () => began,
        );
        watchCalls(browser, async () => watch?.soFar());
        await use(browser);
        await browser.close({ reason: 'Test ended.' });
      },
      { scope: 'worker', ...patient },
    ],
    _tabholdTest: [
      async ({ tabhold, baseURL }, use, testInfo) => {
        const since = new Date().toISOString();
        // A file or a fixture may give a test a `baseURL` of its own.
        const port = loopbackPort(baseURL ?? '');
        if (exposed && port && !exposed.includes(port) && port !== lastTestsPort) {
          await tabhold.set({ expose: [...exposed, port] });
          lastTestsPort = port;
        }
        watch = extendByOutages(daemon, tabhold, testInfo);
        await use(undefined);
        watch.stop();
        watch = undefined;
        if (testInfo.status !== testInfo.expectedStatus) await attachTimeline(tabhold, since, testInfo);
      },
      // As the runner's own fixtures do, so that `beforeAll` and `afterAll` get it too.
      { auto: 'all-hooks-included' as never, ...patient },
    ],
  });
}

function extendByOutages(daemon: Tabhold, session: Session, testInfo: TestInfo): OutageWatch {
  const outages = new Outages(awake.now());
  /** By the wall clock. */
  const starts: Date[] = [];
  /** The sleep that the runner's timers have counted. */
  const countedSleep = (): number => performance.now() - awake.now();
  let addedMs = countedSleep();
  let extended: object | undefined;
  const extend = (): void => {
    const moreMs = Math.round(outages.downMs + countedSleep() - addedMs);
    const budget = runningBudget(testInfo);
    // What a silence was lent can only be taken back from the budget that got it.
    const applies = budget.timeout > 0 && (moreMs > 0 || (moreMs < 0 && budget === extended));
    // By the difference, as the test may have set a timeout of its own meanwhile.
    if (applies) testInfo.setTimeout(Math.max(1, budget.timeout + moreMs));
    if (applies) extended = budget;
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
  const soFar = async (): Promise<Outages> => {
    await look().catch(() => {});
    return outages;
  };
  const stop = (): void => {
    stopHearingWakes();
    clearInterval(timer);
    timer = undefined;
    for (const [index, { from, to }] of outages.all.entries()) {
      const description = `The link was down for ${formatDuration(to - from)}, from ${starts[index]?.toISOString()}.`;
      testInfo.annotations.push({ type: 'outage', description });
    }
  };
  return { soFar, stop };
}

/** The teardown, a hook or a fixture may have a timeout of its own. `setTimeout` sets that one, but `timeout` gives the test's. */
function runningBudget(testInfo: TestInfo): { timeout: number } {
  return Reflect.get(testInfo, '_timeoutManager')?._running?.slot ?? testInfo;
}

async function attachTimeline(session: Session, since: string, testInfo: TestInfo): Promise<void> {
  // The fixture also runs for an `afterAll` hook that follows the failure.
  if (testInfo.attachments.some(({ name }) => name === 'timeline')) return;
  const entries = await session.timeline({ since });
  const lines = entries.map(({ at, type, text, count }) => `${at} ${type} ${text}${count ? ` (×${count})` : ''}`);
  await testInfo.attach('timeline', { body: lines.join('\n'), contentType: 'text/plain' });
}
