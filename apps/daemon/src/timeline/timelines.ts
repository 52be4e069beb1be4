import type { StoredEvent } from '@tabhold/protocol/api/events';
import type { NewSession } from '@tabhold/protocol/api/sessions';
import type { TimelineEntry, TimelineList, Why } from '@tabhold/protocol/api/timeline';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Outcome } from '@tabhold/protocol/executor/control';
import pTimeout from 'p-timeout';
import type { Logger } from 'pino';
import type { Runs } from '../runs/runs.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Events } from '../store/events.ts';
import type { Store } from '../store/store.ts';
import { Camera } from './camera.ts';
import type { Draft } from './entry.ts';
import { draftOfEvent } from './events.ts';
import { notesOn } from './run-notes.ts';
import { type Memory, type Selection, Shelves } from './shelves.ts';
import { Timeline } from './timeline.ts';
import { explain } from './why.ts';

const BEFORE_FAILURE_MS = 60_000;
const SWEEP_EVERY_MS = 3_600_000;
/** How long a reader waits, beside the link's delay, for what the tabs have yet to tell. */
const CATCH_UP_MS = 1000;
/** Of a session's newest runs, among which one that has just finished is sought. */
const RECENT_RUNS = 50;

export interface TimelinesParts {
  sessions: Sessions;
  events: Events;
  runs: Pick<Runs, 'list'>;
  store: Store;
  log: Logger;
}

/** As `session set` has them. Null restores the default. */
export interface TimelineSettings {
  timeline?: 'on' | 'off' | null;
  record?: boolean | null;
}

/** Every session's timeline, living or ended. To learn what has happened since a moment: `catchUp`, then `entries`. */
export class Timelines {
  readonly #shelves: Shelves;
  readonly #timelineById = new Map<string, Timeline>();
  readonly #cameraByTimeline = new Map<Timeline, Camera>();
  #sweeper: NodeJS.Timeout | undefined;

  constructor(private readonly parts: TimelinesParts) {
    const { events, store } = parts;
    this.#shelves = new Shelves(store);
    events.on('event', (event) => this.#hear(event));
  }

  async creating(session: Session, { timeline, record = false }: NewSession): Promise<void> {
    // A new session may have the id of one that has ended.
    this.#shelves.forget(session.id);
    this.#begin(session, { ...blankMemory(), recording: timeline !== 'off', pictures: record });
    session.browser.broker?.review(session);
  }

  async reusing(session: Session, request: NewSession): Promise<void> {
    this.plan(session, request)();
  }

  witness({ id }: Session): Timeline | undefined {
    return this.living(id);
  }

  /** Once the stored sessions are loaded, and before their browsers are woken. */
  load(): void {
    for (const session of this.parts.sessions.all())
      this.#begin(session, this.#shelves.memoryOf(session.id) ?? blankMemory());
    this.#sweep();
    this.#sweeper = setInterval(() => this.#sweep(), SWEEP_EVERY_MS).unref();
  }

  /** Last of all, when the clients have left and the links are closed. */
  close(): void {
    clearInterval(this.#sweeper);
    for (const timeline of this.#timelineById.values()) this.#release(timeline);
  }

  /** The id of a session, or of one that has ended. With no session, `-` is the one that ended last. */
  find(idOrName: string): string {
    const { sessions } = this.parts;
    const isLiving = idOrName === '-' ? sessions.all().length > 0 : sessions.lookUp(idOrName);
    const ending = [...this.#timelineById.values()].find(({ session }) =>
      [session.id, session.name].includes(idOrName),
    );
    const past = isLiving ? undefined : (ending?.session.id ?? this.#shelves.find(idOrName, Date.now()));
    return past ?? sessions.find(idOrName).id;
  }

  /** Undefined once the session has ended. */
  living(sessionId: string): Timeline | undefined {
    return this.#timelineById.get(sessionId);
  }

  /** Waits, briefly, for what the session's tabs have yet to tell. */
  async catchUp(sessionId: string, list?: TimelineList): Promise<void> {
    const timeline = this.living(sessionId);
    if (!timeline?.recording) return;
    const { browser, tabs } = timeline.session;
    await browser.settled();
    const { broker, state } = browser;
    if (!broker || state !== 'ready') return;
    const pictures = list === 'pictures' ? this.#cameraByTimeline.get(timeline)?.settled() : undefined;
    const told = Promise.all([pictures, ...[...tabs.keys()].map((targetId) => broker.recall(targetId))]);
    await pTimeout(told, { milliseconds: CATCH_UP_MS + 2 * broker.roundTripMs, message: false });
  }

  /** Oldest first. */
  entries(sessionId: string, selection: Selection = {}): TimelineEntry[] {
    this.living(sessionId)?.save();
    return this.#shelves.read(sessionId, selection);
  }

  /** What a run that began at `since` has caused. It asks nothing of the browser, which would cost a round trip. */
  notesOn(sessionId: string, since: number, outcome: Outcome): string[] {
    const before = outcome.error ? this.entries(sessionId, { since: since - BEFORE_FAILURE_MS, until: since - 1 }) : [];
    return notesOn(this.entries(sessionId, { since }), before, outcome);
  }

  why(session: Session): Promise<Why> {
    return explain(session, this.#of(session).visits);
  }

  /** Only what differs from the default. */
  settingsOf(session: Session): { timeline?: 'off'; record?: true } {
    const { recording, pictures } = this.#of(session);
    return { timeline: recording ? undefined : 'off', record: pictures || undefined };
  }

  /** Throws if the change is wrong. Otherwise returns the function that makes it. */
  plan(session: Session, { timeline: switched, record }: TimelineSettings): () => void {
    const timeline = this.#of(session);
    const recording = switched === undefined ? timeline.recording : switched !== 'off';
    if (record && !recording) {
      throw new TabholdError('usage', 'Pictures are a part of the timeline, which is off. Nothing was changed.', {
        fix: 'Give --timeline on with --record.',
      });
    }
    return () => {
      if (switched === undefined && record === undefined) return;
      timeline.set({ recording, pictures: recording && (record === undefined ? timeline.pictures : record === true) });
      this.#film(timeline);
    };
  }

  #of({ id, label }: Session): Timeline {
    const timeline = this.living(id);
    if (timeline) return timeline;
    throw new TabholdError('session_not_found', `Session ${label} has ended.`);
  }

  #begin(session: Session, memory: Memory): void {
    const timeline = new Timeline(session, memory, {
      shelves: this.#shelves,
      attempt: (write) => this.#attempt(write),
    });
    this.#timelineById.set(session.id, timeline);
    this.#film(timeline);
  }

  #hear(event: StoredEvent): void {
    const { type, sessionId, browserId } = event;
    if (sessionId === null) {
      const draft = draftOfEvent(event);
      return draft && this.#addToAll(browserId, draft);
    }
    const timeline = this.living(sessionId);
    if (!timeline) return;
    const draft = draftOfEvent(event, type === 'run.finished' ? this.#failureOf(timeline, event) : undefined);
    if (draft) timeline.add(draft);
    if (type !== 'session.ended') return;
    this.#release(timeline);
    this.#sweep();
    timeline.emit('ended');
  }

  /** The headline of a run's error. A failed run has also ended its search for an element. */
  #failureOf({ session, visits }: Timeline, { runId, code }: StoredEvent): string | undefined {
    if (!code) return undefined;
    for (const visit of visits) if (visit.name === 'exec') visit.commands.searches.end();
    const runs = this.parts.sessions.lookUp(session.id) ? this.parts.runs.list(session.id, RECENT_RUNS) : [];
    return runs.find(({ id }) => id === runId)?.error?.message ?? String(code);
  }

  #addToAll(browserId: string | null, draft: Draft): void {
    for (const timeline of this.#timelineById.values())
      if (timeline.session.browser.id === browserId) timeline.add(draft);
  }

  #release(timeline: Timeline): void {
    timeline.save();
    this.#timelineById.delete(timeline.session.id);
    this.#film(timeline);
  }

  /** Starts or stops the camera, as is now wanted. */
  #film(timeline: Timeline): void {
    const camera = this.#cameraByTimeline.get(timeline);
    const wanted = timeline.pictures && this.#timelineById.has(timeline.session.id);
    if (wanted && !camera) this.#cameraByTimeline.set(timeline, new Camera(timeline));
    if (wanted) return;
    camera?.stop();
    this.#cameraByTimeline.delete(timeline);
  }

  #sweep(): void {
    this.#attempt(() => this.#shelves.sweep(Date.now()));
  }

  #attempt(write: () => void): void {
    try {
      write();
    } catch (err) {
      this.parts.log.error({ err }, 'a part of a timeline was not stored');
    }
  }
}

function blankMemory(): Memory {
  return { recording: true, pictures: false, lastId: 0, lastClient: 0, stamps: {} };
}
