import { formatDuration, parseDuration } from '@tabhold/protocol/duration';
import { awake } from '@tabhold/protocol/time/awake';
import type { Logger } from 'pino';
import { looksHosted } from '../dial/hosted.ts';
import type { Settings } from '../host/settings.ts';
import type { Report } from './feature.ts';
import type { Session } from './session.ts';
import type { Sessions } from './sessions.ts';

const RELEASED_TTL_MS = parseDuration('30m');

export interface ExpiryParts {
  sessions: Sessions;
  settings: Pick<Settings, 'sessionTtl' | 'reapEvery'>;
  log: Logger;
  hasRun(session: Session): boolean;
}

/** Ends the sessions that nobody has used for their time. One with a client or an unfinished run is in use. */
export class SessionExpiry {
  #timer: NodeJS.Timeout | undefined;
  /** The sleep that the sessions have been credited with. */
  #sleptMs = awake.sleptMs;

  constructor(private readonly parts: ExpiryParts) {
    parts.sessions.on('created', () => this.#timer && this.#sweepAfter(0));
    awake.onWake(() => this.#timer && this.#sweep());
  }

  async creating(session: Session): Promise<Report> {
    return { notices: this.#notices(session) };
  }

  reusing(session: Session): Promise<Report> {
    if (this.#timer) this.#sweepAfter(0);
    return this.creating(session);
  }

  start(): void {
    this.#sweep();
  }

  /** A daemon that left for being idle could not release a browser that it has lost sight of, and that runs on. */
  busy(): boolean {
    const awaitsRelease = (session: Session): boolean =>
      session.browser.needsRelease && session.state !== 'browser_gone' && this.#lifetime(session).ms !== null;
    return this.parts.sessions.all().some(awaitsRelease);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #lifetime(session: Session): { ms: number | null; setBy: string } {
    const { ttlMs } = session.options;
    const { sessionTtl } = this.parts.settings;
    if (ttlMs !== undefined) return { ms: ttlMs, setBy: '--ttl' };
    if (isReleased(session) && (sessionTtl === null || sessionTtl > RELEASED_TTL_MS)) {
      return { ms: RELEASED_TTL_MS, setBy: 'the default --ttl with a release command' };
    }
    return { ms: sessionTtl, setBy: 'sessionTtl' };
  }

  #notices(session: Session): string[] {
    const { source } = session.browser.record;
    const hosted = source.kind === 'command' || (source.kind === 'attached' && looksHosted(source.endpoint));
    if (!hosted || session.options.ttlMs !== undefined) return [];
    const { ms } = this.#lifetime(session);
    const unused = ms === null ? '' : ` or has gone unused for ${formatDuration(ms)}`;
    return [
      `The session keeps its browser awake, and perhaps billed, until it is ended${unused}. --ttl sets that time.`,
    ];
  }

  #sweep(): void {
    const { sessions, settings, log, hasRun } = this.parts;
    this.#creditSleep();
    let wait = settings.reapEvery;
    for (const session of sessions.all()) {
      const { ms, setBy } = this.#lifetime(session);
      if (ms === null) continue;
      wait = Math.min(wait, ms / 4);
      if (session.clients > 0 || hasRun(session)) session.touch();
      if (Date.now() - session.record.usedAt < ms) continue;
      const cause = `it was not used for ${formatDuration(ms)} (${setBy})`;
      sessions.end(session, { keepTabs: false, cause }).catch((err) => log.error({ err }, 'a session was not ended'));
    }
    this.#sweepAfter(wait);
  }

  /** In the stored time of use, so that the next daemon leaves the sleep out too. */
  #creditSleep(): void {
    const ms = awake.sleptMs - this.#sleptMs;
    this.#sleptMs += ms;
    if (ms === 0) return;
    for (const session of this.parts.sessions.all()) session.touch(Math.min(Date.now(), session.record.usedAt + ms));
  }

  #sweepAfter(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#sweep(), ms);
  }
}

function isReleased({ browser: { record } }: Session): boolean {
  return record.source.kind === 'command' && record.source.commands.release !== undefined;
}
