import type { Check } from '@tabhold/protocol/api/doctor';
import type { Variables } from '@tabhold/protocol/caller';
import { fail, failedWith, ok, skipped, warn } from '@tabhold/protocol/checks';
import { formatDuration } from '@tabhold/protocol/duration';
import type { Endpoint } from '@tabhold/protocol/endpoint';
import { TabholdError } from '@tabhold/protocol/errors';
import { DIAL_STEPS } from '../dial/attach/dial-error.ts';
import { proxyFor } from '../dial/attach/network.ts';
import { attachedRoute, endpointOf } from '../dial/create-route.ts';
import type { LinkMemory, Route, RouteContext } from '../dial/route.ts';
import type { SocketWire } from '../dial/wire/socket-wire.ts';
import { environmentOf } from '../host/environment.ts';
import { removeLeftovers } from '../link/keeper/installation.ts';
import { tryKeeper } from '../link/keeper/trial.ts';
import type { AttachedSource } from '../store/source.ts';
import { measureRoundTrip, measureThroughput, type RoundTrip, type Throughput } from './measure.ts';
import { brokenPath, openPath, stepsTo, type Walk } from './path.ts';
import { judgeClick, judgeCompression, judgeEngine, judgeRoundTrip, judgeThroughput } from './quality.ts';

const MEASURES = ['round-trip', 'compression', 'throughput', 'keeper', 'click', 'engine'];
/** A browser can answer pings and yet no command, which liveness alone would wait for without end. */
const MEASURING_TIMEOUT_MS = 90_000;
const SWEEP_TIMEOUT_MS = 10_000;

type Context = Pick<RouteContext, 'settings' | 'home' | 'log'>;
type Source = Pick<AttachedSource, 'endpoint' | 'headers' | 'caller'>;

/** Dials as a session would, on a socket of its own. Only the first broken step is blamed. */
export async function checkEndpoint(source: Source, context: Context, signal: AbortSignal): Promise<Check[]> {
  const checks: Check[] = [];
  let steps = [...DIAL_STEPS, ...MEASURES];
  try {
    const endpoint = endpointOf(source);
    steps = [...stepsTo(endpoint), ...MEASURES];
    for await (const check of walkTo(endpoint, source, context, signal)) checks.push(check);
  } catch (thrown) {
    checks.push(failedWith(steps[checks.length] as string, thrown));
  }
  const unreached = steps.slice(checks.length);
  return [...checks, ...unreached.map((name) => skipped(name, `Not reached: ${checks.at(-1)?.name} failed.`))];
}

async function* walkTo(
  endpoint: Endpoint,
  source: Source,
  context: Context,
  signal: AbortSignal,
): AsyncGenerator<Check> {
  const { settings, home } = context;
  const environment = (): Variables => environmentOf(source.caller, settings);
  const route = attachedRoute(source, { settings, home, memory: passingMemory(), environment });
  const proxy = endpoint.kind === 'url' ? await proxyFor(endpoint.url, environment()) : null;
  const walk = (product: string | null): Walk => {
    return { endpoint, proxy, product, discovery: 'discovery' in route ? route.discovery : null };
  };

  let wire: SocketWire;
  try {
    wire = await route.dial({ signal, waiting: () => {} });
  } catch (thrown) {
    yield* brokenPath(walk(null), thrown);
    return;
  }
  const unfinished = `the checks did not finish in ${formatDuration(MEASURING_TIMEOUT_MS)}`;
  const timer = setTimeout(() => wire.close(unfinished), MEASURING_TIMEOUT_MS);
  try {
    yield* openPath(walk(wire.product));
    yield* measure(wire, route, context, signal);
  } finally {
    clearTimeout(timer);
    await wire.close('the doctor has finished');
  }
}

/** A caller that has left is noticed only between steps, so that each one gets to clean up after itself. */
async function* measure(wire: SocketWire, route: Route, context: Context, signal: AbortSignal): AsyncGenerator<Check> {
  let roundTrip: RoundTrip;
  try {
    roundTrip = await measureRoundTrip(wire);
  } catch (thrown) {
    yield brokeDuring('round-trip', thrown);
    return;
  }
  yield judgeRoundTrip(roundTrip, context.settings.deadAfter);
  yield judgeCompression(wire.compressed);

  signal.throwIfAborted();
  let throughput: Throughput | null = null;
  try {
    throughput = await measureThroughput(wire, () => route.traffic(), roundTrip.medianMs);
    yield judgeThroughput(throughput);
  } catch (thrown) {
    if (!wire.open) return yield brokeDuring('throughput', thrown);
    yield skipped('throughput', `The browser gave no page to measure with: ${TabholdError.from(thrown).message}`);
  }

  signal.throwIfAborted();
  const { keeper, hindrance } = route.prefersKeeper
    ? await checkKeeper(wire, context)
    : { keeper: skipped('keeper', 'A local browser needs none.') };
  yield keeper;
  if (keeper.status === 'fail') return sweep(route, context);
  yield judgeClick(roundTrip, throughput, keeper.status === 'ok');
  yield hindrance === undefined ? skipped('engine', 'It runs in a keeper.') : judgeEngine(roundTrip, hindrance);
}

/** A keeper's tab is made to outlive its websocket, so one whose trial was cut short has to be fetched. */
async function sweep(route: Route, context: Context): Promise<void> {
  const signal = AbortSignal.timeout(SWEEP_TIMEOUT_MS);
  try {
    const wire = await route.dial({ signal, waiting: () => {} });
    signal.addEventListener('abort', () => wire.close('the doctor gave up'));
    await removeLeftovers(wire, context).finally(() => wire.close('the doctor has finished'));
  } catch {
    // The link is still down, which the report says. The next keeper from this daemon removes the tab.
  }
}

/** With a keeper, `hindrance` says why it can host no engine, or is null. */
async function checkKeeper(wire: SocketWire, context: Context): Promise<{ keeper: Check; hindrance?: string | null }> {
  try {
    const hindrance = await tryKeeper(wire, context);
    return { keeper: ok('keeper', 'A keeper runs here, so a dropped link loses nothing.'), hindrance };
  } catch (thrown) {
    if (!wire.open) return { keeper: brokeDuring('keeper', thrown) };
    const keeper = warn(
      'keeper',
      `No keeper can run, so clients must connect again after each drop. ${TabholdError.from(thrown).message}`,
      "For a link that resumes, reach the browser's own debugging port, past whatever filters its commands.",
    );
    return { keeper };
  }
}

function passingMemory(): LinkMemory {
  const values = new Map<string, unknown>();
  return { read: <T>(key: string) => values.get(key) as T | undefined, write: (key, value) => values.set(key, value) };
}

function brokeDuring(name: string, thrown: unknown): Check {
  const fix = 'Run this again. If it breaks here each time, look for a limit on time or size in the proxy or tunnel.';
  return fail(name, TabholdError.from(thrown).message, fix);
}
