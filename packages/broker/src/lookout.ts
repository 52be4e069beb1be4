/**
 * Boils a tab's events down to sightings, which are what a timeline wants to know. It runs in the keeper where there is
 * one, so that only those cross the link, and otherwise in the broker.
 */
import type { EventName, EventParams } from '@tabhold/protocol/cdp/types';
import { pageText, pageUrl } from '@tabhold/protocol/page-text';
import type { Protocol } from 'devtools-protocol';
import { LoggedObjects, UNREAD } from './logged-objects.ts';
import { previewOf } from './previews.ts';

/** By this command, on a monitor, the broker has the keeper start a lookout, or without params end it. */
export const LOOK_OUT = 'Tabhold.lookOut';
/** By this one, it asks the keeper's lookout for its `unanswered`. */
export const UNANSWERED = 'Tabhold.unanswered';
/** The event by which the keeper passes a sighting on. */
export const SIGHTED = 'Tabhold.sighted';
/** Events that a monitor gets only for its lookout's sake. */
export const FOR_LOOKOUT = /^(Console|Log|Network|Runtime)\./;
/** Events that a lookout takes from clients' CDP sessions, as it leaves `Runtime` off itself. */
export const OVERHEARD: ReadonlySet<string> = new Set(['Runtime.exceptionThrown', 'Runtime.consoleAPICalled']);
/** The domains that are enabled for a lookout, and disabled for a while when they flood. */
export const OWN_DOMAINS: readonly Domain[] = ['Network', 'Console', 'Log'];

/** Chromium tells these again to whoever enables their domain, with the same timestamps. */
export type Retold = 'Runtime' | 'Log';

export interface LookoutOrders {
  /** No lookout has been on this tab, so what it has logged so far is news. */
  fresh: boolean;
  /** The timestamps of the newest that are on record. */
  after: Record<Retold, number>;
}

interface Outcome {
  status?: number;
  error?: string;
}

type Seen =
  | { kind: 'start' }
  | ({ kind: 'navigation'; url: string; within?: true } & Outcome)
  | ({ kind: 'request'; method: string; url: string; ms: number; main?: true } & Outcome)
  /** If an object in it is `unread`, a `preview` may come next, with the text to put in its place. */
  | { kind: 'console'; level: string; text: string; source?: string; unread?: true }
  | { kind: 'preview'; text: string }
  /** The browser's line about a request that is on record. Only its stamp counts, so that it is no news when retold. */
  | { kind: 'listed' }
  | { kind: 'exception'; text: string; source?: string }
  | { kind: 'dialog'; type: string; text: string }
  | { kind: 'dialogClosed'; accepted: boolean }
  | { kind: 'fileChooser'; multiple: boolean }
  | { kind: 'download'; name: string; state: 'started' | 'completed' | 'canceled' }
  | { kind: 'flood'; domain: Domain }
  /** Too much waits for the link, so the console and requests are left out from here on. */
  | { kind: 'backlog' };

export type Sighting = Seen & {
  /** The keeper's clock, as a sighting may wait out an outage. */
  time?: number;
  /** Of what may be told again: its timestamp, and how long before the telling it happened. */
  stamp?: number;
  ageMs?: number;
};

/** How many events may come at once, and then each second. A request makes about ten. */
const BUDGETS = {
  // A keeper takes about a millisecond for each line of a flood. Chromium retells up to 1,000 of the past.
  Console: { burst: 1200, perSecond: 200 },
  Log: { burst: 2000, perSecond: 200 },
  Runtime: { burst: 2000, perSecond: 200 },
  Page: { burst: 2000, perSecond: 200 },
  Network: { burst: 30_000, perSecond: 1500 },
};
export type Domain = keyof typeof BUDGETS;

/** A long event counts once more for each so many characters, but never for more than a part of the burst. */
const CHARACTERS_PER_EVENT = 2000;
const MAX_COST = 200;
/** Parsing more would hold up the link for all. */
const MAX_PARSED = 2 ** 20;
const MAX_REMEMBERED = 2000;
/** Less may be only the link's delay. */
const MIN_AGE_MS = 1000;

export interface Lookout {
  readonly after: Record<Retold, number>;
  /** Those above `after` that have been sighted. Every client hears the same exception. */
  readonly stamps: Record<Retold, Set<number>>;
  readonly requestsById: Map<string, { method: string; url: string; began: number; main?: true } & Outcome>;
  /** The ids of the document's own calls to servers that have had no answer yet. */
  readonly unanswered: Set<string>;
  readonly downloadsByGuid: Map<string, string>;
  readonly logged: LoggedObjects;
  readonly budgets: Partial<Record<Domain, { left: number; at: number; flooded: boolean }>>;
  /** False while the console's past, which has no timestamps, is being told again. */
  hearsConsole: boolean;
  mainFrameId: string;
  url: string | undefined;
  /** Our clock less the browser's. */
  skew: number | undefined;
}

export function createLookout(targetId: string, { fresh, after }: LookoutOrders): Lookout {
  return {
    after: { ...after },
    stamps: { Runtime: new Set(), Log: new Set() },
    requestsById: new Map(),
    unanswered: new Set(),
    downloadsByGuid: new Map(),
    logged: new LoggedObjects(),
    budgets: {},
    hearsConsole: fresh,
    mainFrameId: targetId,
    url: undefined,
    skew: undefined,
  };
}

/** A command on the tab's monitor has been answered. Chromium tells the past before it answers an `enable`. */
export function noteAnswer(lookout: Lookout, method: string): void {
  if (method.startsWith('Console.')) lookout.hearsConsole = method === 'Console.enable';
}

export interface HeardEvent {
  method: string;
  length: number;
  /** Called only for the few that are read. */
  params(): unknown;
}

/** Takes an event of the tab's monitor, or one that is `OVERHEARD`. */
export function sight(lookout: Lookout, { method, length, params }: HeardEvent, now: number): Sighting | undefined {
  if (method === 'Runtime.consoleAPICalled') {
    // It needs no budget, as there is at most one for each line of the console.
    const text = lookout.hearsConsole && length <= MAX_PARSED ? lookout.logged.call(params) : undefined;
    return text === undefined ? undefined : { kind: 'preview', text: pageText(text) };
  }
  const domain = method.slice(0, method.indexOf('.')) as Domain;
  const read = READERS[method as EventName] as Reader<unknown> | undefined;
  if ((!read && domain !== 'Network') || (domain === 'Console' && !lookout.hearsConsole)) return undefined;

  const { burst, perSecond } = BUDGETS[domain];
  lookout.budgets[domain] ??= { left: burst, at: now, flooded: false };
  const budget = lookout.budgets[domain];
  budget.left = Math.min(burst, budget.left + (Math.max(0, now - budget.at) * perSecond) / 1000);
  budget.at = now;
  if (budget.flooded && budget.left < burst / 2) return undefined;
  budget.flooded = budget.left <= 0;
  if (budget.flooded) return { kind: 'flood', domain };

  const sighting = length > MAX_PARSED ? tooLong(domain) : read?.(params(), lookout, now);
  // What is told again to each client that connects is no flood.
  if (sighting || domain !== 'Runtime') budget.left -= Math.min(1 + length / CHARACTERS_PER_EVENT, MAX_COST);
  return sighting;
}

function tooLong(domain: Domain): Sighting | undefined {
  if (domain === 'Runtime') return { kind: 'exception', text: '(an error of over 1 MiB)' };
  return domain === 'Console' ? { kind: 'console', level: 'log', text: '(a line of over 1 MiB)' } : undefined;
}

type Reader<Params> = (params: Params, lookout: Lookout, now: number) => Sighting | undefined;

const READERS: { [E in EventName]?: Reader<EventParams<E>> } = {
  'Console.messageAdded': ({ message }, { logged }) => {
    const { level, text, url, line } = message;
    const preview = logged.line(message);
    const unread = (preview === undefined && UNREAD.test(text)) || undefined;
    return { kind: 'console', level, text: pageText(preview ?? text), source: placeOf(url, line), unread };
  },

  'Log.entryAdded': (
    { entry: { level, text, url, lineNumber, timestamp, networkRequestId, source } },
    lookout,
    now,
  ) => {
    const when = news(lookout, 'Log', timestamp, now);
    if (!when || level === 'verbose' || (source === 'network' && isIcon(url ?? ''))) return undefined;
    if (source === 'network' && lookout.requestsById.has(networkRequestId ?? '')) return { kind: 'listed', ...when };
    const line = lineNumber === undefined ? undefined : lineNumber + 1;
    return { kind: 'console', level, text: pageText(text), source: placeOf(url, line), ...when };
  },

  'Runtime.exceptionThrown': ({ timestamp, exceptionDetails }, lookout, now) => {
    const when = news(lookout, 'Runtime', timestamp, now);
    const { url, lineNumber } = exceptionDetails.stackTrace?.callFrames[0] ?? exceptionDetails;
    return (
      when && { kind: 'exception', text: wordsOf(exceptionDetails), source: placeOf(url, lineNumber + 1), ...when }
    );
  },

  'Network.requestWillBeSent': (event, lookout, now) => {
    const { requestId, loaderId, frameId, request, redirectResponse, timestamp, wallTime } = event;
    lookout.skew = now - wallTime * 1000;
    const redirected = redirectResponse && ended(lookout, requestId, timestamp, { status: redirectResponse.status });
    if (/^(data|blob):/.test(request.url) || isIcon(request.url)) return redirected;
    const main = (requestId === loaderId && frameId === lookout.mainFrameId) || undefined;
    const begun = { method: request.method.slice(0, 20), url: pageUrl(request.url), began: timestamp, main };
    remember(lookout.requestsById, requestId, begun);
    // The answers for a worker's script or another site's frame are told to that target.
    const isCall = main || event.type === 'XHR' || event.type === 'Fetch';
    if (isCall && lookout.unanswered.size < MAX_REMEMBERED) lookout.unanswered.add(requestId);
    return redirected;
  },

  'Network.responseReceived': ({ requestId, timestamp, response }, lookout) =>
    ended(lookout, requestId, timestamp, { status: response.status }),

  'Network.loadingFailed': ({ requestId, timestamp, errorText, canceled, blockedReason, corsErrorStatus }, lookout) => {
    const { status } = lookout.requestsById.get(requestId) ?? {};
    // Chromium also gives up a body that nobody reads, or that comes with an error's status.
    if (status !== undefined && (canceled || status >= 400)) return undefined;
    const why = corsErrorStatus ? `CORS: ${corsErrorStatus.corsError}` : blockedReason && `blocked: ${blockedReason}`;
    return ended(lookout, requestId, timestamp, { error: why ?? (canceled ? 'canceled' : errorText) });
  },

  'Page.frameNavigated': ({ frame }, lookout) => {
    if (frame.parentId) return undefined;
    const { status, error } = lookout.requestsById.get(frame.loaderId) ?? {};
    const failure = frame.unreachableUrl && status === undefined ? (error ?? 'not reached') : undefined;
    lookout.mainFrameId = frame.id;
    lookout.unanswered.clear();
    lookout.url = pageUrl(frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? ''));
    return { kind: 'navigation', url: lookout.url, status, error: failure };
  },

  'Page.navigatedWithinDocument': ({ frameId, url }, lookout) => {
    if (frameId !== lookout.mainFrameId || pageUrl(url) === lookout.url) return undefined;
    lookout.url = pageUrl(url);
    return { kind: 'navigation', url: lookout.url, within: true };
  },

  'Page.javascriptDialogOpening': ({ type, message }) => ({ kind: 'dialog', type, text: pageText(message) }),
  'Page.javascriptDialogClosed': ({ result }) => ({ kind: 'dialogClosed', accepted: result }),

  'Page.fileChooserOpened': ({ mode }) => ({ kind: 'fileChooser', multiple: mode === 'selectMultiple' }),

  'Page.downloadWillBegin': ({ guid, suggestedFilename }, lookout) => {
    const name = pageText(suggestedFilename);
    remember(lookout.downloadsByGuid, guid, name);
    return { kind: 'download', name, state: 'started' };
  },

  'Page.downloadProgress': ({ guid, state }, { downloadsByGuid }) => {
    const name = downloadsByGuid.get(guid);
    if (name === undefined || state === 'inProgress') return undefined;
    downloadsByGuid.delete(guid);
    return { kind: 'download', name, state };
  },
};

/** A request stays known, for the navigation and the log entry that may follow it. */
function ended(lookout: Lookout, id: string, timestamp: number, outcome: Outcome): Sighting | undefined {
  const request = lookout.requestsById.get(id);
  lookout.unanswered.delete(id);
  if (!request) return undefined;
  const { began, ...rest } = Object.assign(request, outcome);
  return { kind: 'request', ...rest, ms: Math.max(0, Math.round((timestamp - began) * 1000)) };
}

/** When it happened, unless it has been sighted before. */
function news(lookout: Lookout, domain: Retold, stamp: number, now: number): Omit<Sighting, 'kind'> | undefined {
  const { after, skew, stamps } = lookout;
  if (stamp <= after[domain] || stamps[domain].has(stamp)) return undefined;
  const [oldest = 0] = stamps[domain].add(stamp);
  if (stamps[domain].size > MAX_REMEMBERED && stamps[domain].delete(oldest))
    after[domain] = Math.max(after[domain], oldest);
  const ageMs = skew === undefined ? 0 : Math.round(now - skew - stamp);
  return ageMs < MIN_AGE_MS ? { stamp } : { stamp, ageMs };
}

function remember<Value>(byId: Map<string, Value>, id: string, value: Value): void {
  const [oldest = ''] = byId.set(id, value).keys();
  if (byId.size > MAX_REMEMBERED) byId.delete(oldest);
}

/** As DevTools puts it, without the stack. `text` is "Uncaught", or already the whole of it. */
function wordsOf({ text, exception }: Protocol.Runtime.ExceptionDetails): string {
  const words = exception?.preview ? previewOf(exception) : String(exception?.description ?? exception?.value ?? '');
  const [thrown = ''] = pageText(words).split(/\n\s+at /, 1);
  return pageText(text.includes(thrown) ? text : `${text} ${thrown}`);
}

function placeOf(url: string | undefined, line: number | undefined): string | undefined {
  return url ? pageUrl(url) + (line ? `:${line}` : '') : undefined;
}

/** The browser asks for it by itself, and most sites under test have none. */
function isIcon(url: string): boolean {
  return url.endsWith('/favicon.ico');
}
