import type { CloseReport } from '@tabhold/protocol/api/events';
import { SessionState } from '@tabhold/protocol/api/sessions';
import type { BrowserView } from '@tabhold/protocol/api/status';
import { CloseCode } from '@tabhold/protocol/close-codes';
import { VERSION } from '@tabhold/protocol/version';
import type { Registry } from 'prom-client';
import type { Browsers } from '../browsers/browsers.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Events } from '../store/events.ts';

type Labels = Record<string, string>;
/** A null value is not known, and is left out. */
type Reading = [labels: Labels, value: number | null];
type Metric = [kind: 'Gauge' | 'Counter', name: string, help: string, labels: string[], read: () => Iterable<Reading>];

/** A client chooses its close code, and each value of a label is a time series of its own. */
const NAMED_CLOSE_CODES = new Set<number>([...Object.values(CloseCode), 1001, 1005]);

class Tally {
  readonly #readingsByLabels = new Map<string, [Labels, number]>();

  count(labels: Labels, amount = 1): void {
    const key = JSON.stringify(labels);
    this.#readingsByLabels.set(key, [labels, (this.#readingsByLabels.get(key)?.[1] ?? 0) + amount]);
  }

  readings(): Iterable<Reading> {
    return this.#readingsByLabels.values();
  }
}

/** Values are read at each scrape, so nothing is added to the path of a message. */
export function createMetrics(browsers: Browsers, sessions: Sessions, events: Events): () => Promise<Registry> {
  const metrics = [...stateMetrics(sessions), ...linkMetrics(browsers), ...eventMetrics(events)];
  let registry: Promise<Registry> | undefined;
  return () => (registry ??= createRegistry(metrics));
}

function stateMetrics(sessions: Sessions): Metric[] {
  const inState = (state: SessionState): number => sessions.all().filter((session) => session.state === state).length;
  const total = (counts: number[]): Reading[] => [[{}, counts.reduce((sum, count) => sum + count, 0)]];
  const pending = (): number[] => sessions.all().flatMap(({ bridges }) => [...bridges].map((one) => one.pending()));
  return [
    ['Gauge', 'info', "The daemon's version", ['version'], () => [[{ version: VERSION }, 1]]],
    [
      'Gauge',
      'sessions',
      'Sessions',
      ['state'],
      () => SessionState.options.map((state) => [{ state }, inState(state)]),
    ],
    ['Gauge', 'clients', "Bridges, apart from executors'", [], () => total(sessions.all().map((one) => one.clients))],
    ['Gauge', 'pending_calls', 'CDP commands that await their reply', [], () => total(pending())],
  ];
}

function linkMetrics(browsers: Browsers): Metric[] {
  const seconds = (ms: number | null): number | null => (ms === null ? null : ms / 1000);
  const table: [Metric[0], string, string, (browser: BrowserView) => number | null][] = [
    ['Gauge', 'up', 'Whether the link is ready', ({ state }) => Number(state === 'ready')],
    ['Gauge', 'round_trip_seconds', 'The latest round trip', ({ link }) => seconds(link.rttMs)],
    ['Gauge', 'silence_seconds', 'The time since the last byte came', ({ link }) => seconds(link.lastByteAgoMs)],
    ['Counter', 'received_bytes_total', 'Bytes from the browser, on the wire', ({ link }) => link.bytesIn],
    ['Counter', 'sent_bytes_total', 'Bytes to the browser, on the wire', ({ link }) => link.bytesOut],
    ['Counter', 'drops_total', 'Times that the link dropped', ({ link }) => link.drops],
    ['Counter', 'resumes_total', 'Drops that lost nothing', ({ link }) => link.resumes],
  ];
  return table.map(([kind, name, help, read]) => [
    kind,
    `link_${name}`,
    help,
    ['browser'],
    () => browsers.views().map((browser) => [{ browser: browser.id }, read(browser)]),
  ]);
}

function eventMetrics(events: Events): Metric[] {
  const [all, closes, runs, outages] = [new Tally(), new Tally(), new Tally(), new Tally()];
  /** A daemon's first connection has an `outageMs` too, but ends no outage. */
  const dropped = new Set<string | null>();
  events.on('event', (event) => {
    all.count({ type: event.type });
    if (event.type === 'run.finished') runs.count({ status: String(event.status) });
    if (event.type === 'link.closed') dropped.add(event.browserId);
    if (typeof event.outageMs === 'number' && dropped.delete(event.browserId))
      outages.count({ browser: String(event.browserId) }, event.outageMs / 1000);
    if (event.type !== 'bridge.closed') return;
    const { initiator, received, sent } = event as unknown as CloseReport;
    const frame = initiator === 'client' ? received : sent;
    const named = frame && NAMED_CLOSE_CODES.has(frame.code) ? String(frame.code) : 'other';
    closes.count({ initiator, code: frame ? named : 'none' });
  });
  return [
    ['Counter', 'events_total', 'Recorded events', ['type'], () => all.readings()],
    ['Counter', 'bridge_closes_total', 'Bridges that ended', ['initiator', 'code'], () => closes.readings()],
    ['Counter', 'runs_total', 'Runs that finished', ['status'], () => runs.readings()],
    [
      'Counter',
      'link_outage_seconds_total',
      'The length of outages that have ended',
      ['browser'],
      () => outages.readings(),
    ],
  ];
}

/** prom-client is loaded at the first scrape, since most daemons never get one. */
async function createRegistry(metrics: Metric[]): Promise<Registry> {
  const client = await import('prom-client');
  const registry = new client.Registry();
  client.collectDefaultMetrics({ register: registry });
  for (const [kind, name, help, labelNames, read] of metrics) {
    const metric = new client[kind]({
      name: `tabhold_${name}`,
      help,
      labelNames,
      registers: [registry],
      collect(): void {
        metric.reset();
        for (const [labels, value] of read()) if (value !== null) metric.inc(labels, value);
      },
    });
  }
  return registry;
}
