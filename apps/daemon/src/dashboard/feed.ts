import type { Tab } from '@tabhold/protocol/api/sessions';
import type { Status } from '@tabhold/protocol/api/status';
import type { CloseRow, Overview, SessionRow, Update } from '@tabhold/protocol/dashboard/overview';
import { withoutPasswords } from '@tabhold/protocol/redact';
import type { Browser } from '../browsers/browser.ts';
import type { RunRecords } from '../runs/run-records.ts';
import type { JsonLines } from '../server/streaming.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Events } from '../store/events.ts';
import { LinkHistory } from './history.ts';

const TICK_MS = 1000;
const TABLE_ROWS = 30;
const STALLED = { state: 'stalled' } as const;
const URL_CHARS = 2000;
const REFRESH_EVERY_TICKS = 3;
const REFRESHED_SESSIONS = 10;

interface FeedParts {
  status(): Status;
  browsers: { all(): Browser[] };
  sessions: Sessions;
  events: Events;
  runs: Pick<RunRecords, 'list'>;
}

interface Reader {
  lines: JsonLines;
  sentByPart: Map<string, string>;
  sentUntil: number;
}

/** Samples every link once a second, and tells each open dashboard what has changed. */
export class Feed {
  readonly #historiesByBrowser = new WeakMap<Browser, LinkHistory>();
  readonly #readers = new Set<Reader>();
  #closes: CloseRow[] | undefined;
  #ticks = 0;
  #refreshes = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly parts: FeedParts) {}

  start(): void {
    const { events, sessions, browsers } = this.parts;
    events.on('event', (event) => {
      if (isClose(event) || isReturn(event)) this.#closes = undefined;
      const browser = isReturn(event) && browsers.all().find(({ id }) => id === event.browserId);
      // A daemon's first connection is a return too, but ends no outage.
      if (browser && browser.view().link.drops > 0)
        this.#historyOf(browser).returned(Date.now(), Number(event.outageMs));
    });
    sessions.on('created', ({ browser }) => this.#historyOf(browser));
    this.#timer = setInterval(() => this.#tick(), TICK_MS).unref();
    this.#tick();
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  add(lines: JsonLines): void {
    const reader = { lines, sentByPart: new Map(), sentUntil: 0 };
    this.#readers.add(reader);
    lines.signal.addEventListener('abort', () => this.#readers.delete(reader));
    this.#update([reader]);
    this.#refreshTitles();
  }

  #tick(): void {
    for (const browser of this.parts.browsers.all()) this.#historyOf(browser).sample(Date.now(), browser.view());
    if (this.#readers.size === 0) return;
    this.#update(this.#readers);
    if (++this.#ticks % REFRESH_EVERY_TICKS === 0) this.#refreshTitles();
  }

  /** Chromium tells nobody of a new title. Asking costs a call for each tab, so many sessions take turns. */
  #refreshTitles(): void {
    const sessions = this.parts.sessions.all();
    const first = (this.#refreshes++ % Math.ceil(sessions.length / REFRESHED_SESSIONS)) * REFRESHED_SESSIONS;
    for (const session of sessions.slice(first, first + REFRESHED_SESSIONS)) void session.refresh();
  }

  #historyOf(browser: Browser): LinkHistory {
    const known = this.#historiesByBrowser.get(browser);
    if (known) return known;
    const history = new LinkHistory();
    this.#historiesByBrowser.set(browser, history);
    history.stateChanged(Date.now(), browser);
    browser.on('state', () => history.stateChanged(browser.downSince ?? Date.now(), browser));
    browser.on('stall', (stall) => history.stateChanged(stall?.since ?? Date.now(), stall ? STALLED : browser));
    return history;
  }

  #update(readers: Iterable<Reader>): void {
    const histories = new Map(this.parts.browsers.all().map((browser) => [browser.id, this.#historyOf(browser)]));
    const overview = this.#overview(histories);
    for (const reader of readers) {
      const changed = Object.entries(overview).filter(([part, value]) => {
        const [sent, text] = [reader.sentByPart.get(part), JSON.stringify(value)];
        reader.sentByPart.set(part, text);
        return text !== sent;
      });
      const samples = [...histories].map(([id, history]) => [id, history.samplesAfter(reader.sentUntil)]);
      reader.sentUntil = overview.now;
      reader.lines.send({
        changed: Object.fromEntries(changed),
        samples: Object.fromEntries(samples),
      } satisfies Update);
    }
  }

  #overview(histories: Map<string, LinkHistory>): Overview {
    const { daemon, browsers, sessions } = this.parts.status();
    this.#closes ??= closesOf(this.parts.events);
    return {
      now: Date.now(),
      daemon,
      browsers: browsers.map((browser) => ({ ...browser, outages: histories.get(browser.id)?.outages ?? [] })),
      sessions: sessions.map((view) => ({ ...view, ...detailsOf(this.parts.sessions.find(view.id), view.tabs) })),
      runsStamp: this.parts.runs
        .list(undefined, TABLE_ROWS)
        .map(({ id, status }) => id + status[0])
        .join(''),
      closes: this.#closes,
    };
  }
}

function detailsOf(session: Session, safeTabs: Tab[]): Pick<SessionRow, 'tabs' | 'bridges' | 'request'> {
  const { broker } = session.browser;
  // A query may hold a token, so it is shown only where nothing else tells two tabs apart.
  const urlOf = ({ targetId, url }: Tab): string => {
    const hasTwin = safeTabs.some((other) => other.url === url && other.targetId !== targetId);
    return hasTwin ? withoutPasswords(session.tabs.get(targetId)?.url ?? url).slice(0, URL_CHARS) : url;
  };
  return {
    tabs: safeTabs.map((tab) => ({
      ...tab,
      url: urlOf(tab),
      trouble: broker?.targets.get(tab.targetId)?.crashed
        ? 'crashed'
        : broker?.dialogOf(tab.targetId)
          ? 'dialog'
          : null,
    })),
    bridges: [...session.bridges].map((bridge) => ({
      role: bridge.role,
      openedAt: bridge.openedAt,
      pending: bridge.pending(),
    })),
    request: session.person.request,
  };
}

/** Newest first. */
function closesOf(events: Events): CloseRow[] {
  const backByBrowser = new Map<string | null, CloseRow['back']>();
  const rows = events
    .list(2 * TABLE_ROWS, (event) => isClose(event) || isReturn(event))
    .reverse()
    .flatMap((event) => {
      if (isReturn(event)) backByBrowser.set(event.browserId, { at: event.at, outageMs: Number(event.outageMs) });
      const back = event.type === 'link.closed' ? backByBrowser.get(event.browserId) : undefined;
      return isClose(event) ? [{ ...event, back } as unknown as CloseRow] : [];
    });
  return rows.slice(0, TABLE_ROWS);
}

function isReturn({ type }: { type: string }): boolean {
  return type === 'link.resumed' || type === 'link.reattached';
}

function isClose({ type }: { type: string }): boolean {
  return type === 'bridge.closed' || type === 'link.closed';
}
