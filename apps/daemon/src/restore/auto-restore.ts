import { setTimeout as sleep } from 'node:timers/promises';
import type { NewSession } from '@tabhold/protocol/api/sessions';
import { TabholdError } from '@tabhold/protocol/errors';
import pTimeout from 'p-timeout';
import { unavailableError } from '../browsers/verdicts.ts';
import type { Settings } from '../host/settings.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { Attempts, MOST_ATTEMPTS } from './attempts.ts';
import type { Restorer } from './restorer.ts';

/** Restores each session that has `--restore auto` when its browser is gone. That does not count as using it. */
export class AutoRestore {
  readonly #underWayBySession = new Map<Session, AbortController>();
  readonly #attemptsBySession = new WeakMap<Session, Attempts>();
  #stopped = false;

  constructor(
    private readonly sessions: Sessions,
    private readonly restorer: Restorer,
    private readonly settings: Pick<Settings, 'waitForBrowser'>,
  ) {
    sessions.on('created', (session) => this.#follow(session));
    sessions.on('ended', (session) => this.#underWayBySession.get(session)?.abort());
  }

  async reusing(session: Session, { restore }: NewSession): Promise<void> {
    if (restore) session.update({ options: { ...session.options, restore } });
  }

  start(): void {
    for (const session of this.sessions.all()) this.#follow(session);
  }

  busy(): boolean {
    return this.#underWayBySession.size > 0;
  }

  stop(): void {
    this.#stopped = true;
    for (const controller of this.#underWayBySession.values()) controller.abort();
  }

  #follow(session: Session): void {
    const look = (): void => this.#look(session);
    session.on('state', look).on('options', look);
    look();
  }

  #look(session: Session): void {
    const underWay = this.#underWayBySession.get(session);
    if (session.options.restore !== 'auto') return underWay?.abort();
    const isOurs = !this.#stopped && this.sessions.lookUp(session.id) === session;
    if (!underWay && isOurs && session.browser.state === 'gone') this.#begin(session);
  }

  #begin(session: Session): void {
    const controller = new AbortController();
    const progress = { detail: 'It is gone, and the session is being restored.' };
    const over = this.#keepTrying(session, progress, controller.signal)
      .catch(() => {})
      .finally(() => {
        session.comeback = null;
        this.#underWayBySession.delete(session);
        if (controller.signal.aborted) this.#look(session);
      });
    this.#underWayBySession.set(session, controller);
    const fallback = (): never => {
      throw unavailableError(progress.detail, 'Try again in a moment.');
    };
    session.comeback = (signal) =>
      pTimeout(over, { milliseconds: Math.max(1, this.settings.waitForBrowser), signal, fallback });
  }

  /** Rejects only when it is aborted. */
  async #keepTrying(session: Session, progress: { detail: string }, signal: AbortSignal): Promise<void> {
    const attempts = this.#attemptsBySession.get(session) ?? new Attempts();
    this.#attemptsBySession.set(session, attempts);
    let lastFailure = 'Its browser kept ending.';
    while (session.browser.state === 'gone') {
      const delay = attempts.next(Date.now());
      if (delay === null) {
        // Whoever restores it by hand, or sets the option again, starts a new count.
        this.#attemptsBySession.delete(session);
        const cause = `it was tried ${MOST_ATTEMPTS} times in a row. ${lastFailure}`;
        return session.report('session.restore_stopped', { cause });
      }
      await sleep(delay, undefined, { signal });
      try {
        await this.restorer.restore(session, signal);
        attempts.succeeded(Date.now());
      } catch (thrown) {
        signal.throwIfAborted();
        const { code, message } = TabholdError.from(thrown);
        lastFailure = message;
        progress.detail = `It is gone, and the last attempt to restore the session failed. ${message}`;
        session.report('session.restore_failed', { code, cause: message });
      }
    }
  }
}
