import type { LoadOutcome } from '@tabhold/protocol/api/logins';
import { type ErrorCode, TabholdError } from '@tabhold/protocol/errors';
import type { Session } from '../sessions/session.ts';
import type { Applied } from './apply.ts';
import type { Covered, Source } from './coverage.ts';
import type { Contents, LoginFiles } from './login-files.ts';
import { loadTabs, outcomeOf, type PlacedTab, placeTabs } from './saved-tabs.ts';

/** So that a state which brings its browser down does not do so at every restore. */
const MAX_ATTEMPTS = 3;
const BROWSER_AWAY: ErrorCode[] = ['browser_unavailable', 'browser_gone', 'outcome_unknown'];

interface Attempt {
  written: Promise<unknown>;
  done: Promise<LoadOutcome>;
}

/**
 * Loads states into live sessions. The intent is stored first and removed last, and until its logins are in, no new
 * client is let in. What a lost link or a killed daemon cuts short is finished when the browser answers again.
 */
export class Loads {
  readonly #attemptsById = new Map<string, Attempt>();
  /** The sessions that have an intent stored, with the number of attempts at it. */
  readonly #triesById = new Map<string, number>();
  #stopped = false;

  constructor(
    private readonly files: LoginFiles,
    private readonly apply: (session: Session, state: Covered) => Promise<Applied>,
  ) {}

  follow(session: Session): void {
    if (this.files.has(session.id, 'loading')) this.#triesById.set(session.id, 0);
    session.on('state', () => session.browser.state === 'ready' && this.#resume(session));
    this.#resume(session);
  }

  stop(): void {
    this.#stopped = true;
  }

  forget(id: string): void {
    this.#triesById.delete(id);
  }

  async load(session: Session, source: Source): Promise<LoadOutcome> {
    do {
      await this.#attemptsById.get(session.id)?.done.catch(() => {});
      await session.prepared();
    } while (this.#attemptsById.has(session.id));
    checkLoadable(session);
    this.files.write(session.id, 'loading', { state: source.state });
    this.#triesById.set(session.id, 0);
    return this.#begin(session, source).done;
  }

  /** Resolves when no logins are waiting to be written. Throws if they are, and the browser is away. */
  async written(session: Session): Promise<void> {
    await (this.#attemptsById.get(session.id) ?? this.#due(session))?.written.catch((error: unknown) => {
      if (this.#triesById.has(session.id)) throw error;
    });
  }

  /** If a load is unfinished, resolves when the attempt at it has ended, with its tabs. */
  unfinished(session: Session): Promise<unknown> | undefined {
    if (!this.#triesById.has(session.id)) return undefined;
    const attempt = (): Promise<unknown> | undefined =>
      (this.#attemptsById.get(session.id) ?? this.#due(session))?.done;
    return Promise.resolve()
      .then(attempt)
      .catch(() => {});
  }

  /** Resolves when none are being written. */
  async quiet({ id }: Session): Promise<void> {
    await this.#attemptsById.get(id)?.written.catch(() => {});
  }

  #resume(session: Session): void {
    // A browser's state may change in the middle of the broker's own step. A move finishes the load when it prepares.
    queueMicrotask(() => this.#attemptsById.has(session.id) || session.relocation || this.#due(session));
  }

  #due(session: Session): Attempt | undefined {
    const intent = this.#triesById.has(session.id) && !this.#stopped && this.files.read(session.id, 'loading');
    return intent ? this.#begin(session, { ...intent, invalid: 0, notices: [] }) : undefined;
  }

  #begin(session: Session, source: Source & Contents['loading']): Attempt {
    const { id } = session;
    const rest = { cookies: [], origins: [], tabs: source.state.tabs };
    const keep = (placed: PlacedTab[] | undefined): void => {
      session.checkOpen();
      this.files.write(id, 'loading', { state: rest, placed });
    };
    const fail = (error: unknown): never => {
      throw this.#failure(session, TabholdError.from(error));
    };
    const openTabs = async (applied: Applied): Promise<LoadOutcome> => {
      await session.prepared();
      const isThere = source.placed?.every(([targetId]) => session.tabs.has(targetId));
      const placed = (isThere && source.placed) || (await placeTabs(session, rest.tabs));
      keep(placed);
      const notices = await loadTabs(session, placed);
      this.#close(id);
      const outcome = outcomeOf(source, applied, { count: placed.length, notices });
      session.report('session.loaded', {});
      return outcome;
    };
    this.#triesById.set(id, (this.#triesById.get(id) ?? 0) + 1);
    const written = this.apply(session, source.state)
      .then((applied) => {
        keep(source.placed);
        return applied;
      })
      .catch(fail);
    const done = written
      .then((applied) => openTabs(applied).catch(fail))
      .finally(() => {
        this.#attemptsById.delete(id);
        if (session.browser.state === 'ready') this.#resume(session);
      });
    // Nobody waits for one that was resumed, and its failure is on record.
    done.catch(() => {});
    const attempt = { written, done };
    this.#attemptsById.set(id, attempt);
    return attempt;
  }

  #failure(session: Session, { code, message }: TabholdError): TabholdError {
    const { id, browser } = session;
    const tries = this.#triesById.get(id);
    if (tries === undefined) return new TabholdError(code, message);
    const isAway = browser.state !== 'ready' || BROWSER_AWAY.includes(code);
    if (isAway && browser.state !== 'ready' && browser.state !== 'gone') this.#triesById.set(id, tries - 1);
    if (this.#stopped || (isAway && tries < MAX_ATTEMPTS)) {
      return new TabholdError(code, `${message} The load is kept, and is finished before any new client is let in.`, {
        fix: `\`tabhold why -s ${id}\` says what its browser is waiting for.`,
      });
    }
    this.#close(id);
    const cause = `A load of saved logins failed, and only a part of them may be in the session. ${message}`;
    session.report('session.load_failed', { cause });
    session.update({ warnings: [...session.record.warnings, cause] });
    return new TabholdError(code, cause, { fix: 'Close the tabs of that site, and load it again.' });
  }

  #close(id: string): void {
    this.#triesById.delete(id);
    this.files.remove(id, 'loading');
  }
}

/** Saved logins go into a profile only if tabhold launched it. */
export function checkLoadable({ contextId, browser, label }: Session): void {
  if (contextId !== null || browser.record.source.kind === 'launched') return;
  const message = `Session ${label} uses the browser's own profile, into which tabhold writes no logins. Nothing was loaded.`;
  throw new TabholdError('conflict', message, { fix: 'Make a new session with `tabhold session new --state <file>`.' });
}
