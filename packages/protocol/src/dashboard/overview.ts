// What the daemon tells the page. No schemas, which the page would have to carry.

import type { CloseReport } from '../api/events.ts';
import type { Run, RunSummary } from '../api/runs.ts';
import type { Tab } from '../api/sessions.ts';
import type { BrowserView, Status } from '../api/status.ts';
import type { TimelineEntry } from '../api/timeline.ts';

/** One second of a link. `at` is in milliseconds since the epoch, as are all times here, by the daemon's clock. */
export type Sample = [at: number, rttMs: number | null, bytesInPerSecond: number, bytesOutPerSecond: number];

export interface Outage {
  /** A stall is one through which the socket stayed open. */
  kind: 'outage' | 'stall';
  from: number;
  /** Null while it lasts. */
  to: number | null;
}

export interface ClientRow {
  role: string;
  openedAt: number;
  pending: number;
}

/** With its whole URL, since whoever has the dashboard can see the page itself. */
export interface TabRow extends Tab {
  trouble: 'crashed' | 'dialog' | null;
}

export interface SessionRow extends Omit<Status['sessions'][number], 'tabs'> {
  tabs: TabRow[];
  bridges: ClientRow[];
  request: Handoff | null;
}

/** What a script's `handoff` asks of the person. */
export interface Handoff {
  id: string;
  text: string;
  /** The tab that the script is using. */
  targetId: string;
}

export interface RunRow extends RunSummary {
  /** Its session's name, or else its id. The session may have ended. */
  session: string;
  /** The start of what it did or gave, to tell it from others by. */
  gist: string;
}

export interface RunPage {
  runs: RunRow[];
  more: boolean;
}

export interface RunDetails extends Omit<Run, 'value' | 'hasValue' | 'files'> {
  /** As text, if there is one. Like `output`, it is cut to what a page can show. */
  value: string | null;
  /** From a little before the run to its end. */
  timeline: TimelineEntry[];
}

export const MAX_PASTE_CHARS = 4 * 2 ** 20;

export interface CloseRow extends CloseReport {
  at: string;
  type: string;
  sessionId: string | null;
  browserId: string | null;
  pending?: number;
  /** When a link that had dropped was ready again, and how long it had been down or silent. */
  back?: { at: string; outageMs: number };
}

export interface Overview {
  now: number;
  daemon: Status['daemon'];
  browsers: (BrowserView & { outages: Outage[] })[];
  sessions: SessionRow[];
  /** Differs whenever a run has been added or has moved on. */
  runsStamp: string;
  closes: CloseRow[];
}

/** One line of the feed: the parts that changed since the last line, and each browser's new samples. */
export interface Update {
  changed: Partial<Overview>;
  samples: Record<string, Sample[]>;
}
