import { formatDuration } from '@tabhold/protocol/duration';
import { TabholdError } from '@tabhold/protocol/errors';
import pTimeout from 'p-timeout';
import type { Browser } from '../browsers/browser.ts';
import type { Browsers } from '../browsers/browsers.ts';
import { looksHosted } from '../dial/hosted.ts';
import type { LeftoverRecord, Records } from '../store/records.ts';
import { Leftover } from './leftover.ts';
import type { Session } from './session.ts';

const CLOSE_MS = 60_000;
/** After `grace` a browser is no longer dialled unasked, so it is asked for this often. */
const WAKE_EVERY_MS = 15 * 60_000;
const GIVE_UP_MS = 7 * 24 * 3_600_000;

/**
 * Closes what sessions leave in a browser as they end or move. That is stored first, so what a cut link or the end of
 * the daemon leaves undone is done as soon as the browser answers again.
 */
export class Leftovers {
  readonly #unwatchByLeftover = new Map<Leftover, () => void>();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly browsers: Browsers,
    private readonly records: Records,
  ) {}

  load(): void {
    for (const record of this.records.leftovers()) this.#add(record);
    // The last daemon ended while it was connecting or letting go, and only connecting again removes its keeper.
    for (const { id: browserId, sessions, record } of this.browsers.all()) {
      const { source } = record;
      if (sessions.size === 0 && source.kind === 'attached' && !source.launch && !looksHosted(source.endpoint))
        this.#add({ sessionId: 'keeper', browserId, contextId: null, tabs: [], since: Date.now() });
    }
    for (const leftover of this.#all()) {
      const { browser } = leftover;
      if (browser.state === 'gone' || endsWithUs(browser) || isOverdue(leftover)) this.#drop(leftover);
    }
    this.#timer = setInterval(() => this.#wake(), WAKE_EVERY_MS).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
    for (const unwatch of this.#unwatchByLeftover.values()) unwatch();
    this.#unwatchByLeftover.clear();
  }

  /** While a browser is being dialled for one. */
  busy(): boolean {
    return this.#all().some(({ browser }) => browser.state !== 'failed');
  }

  /**
   * Takes a session's place in its browser, and closes what `left` names. With `wait`, which is for a session
   * that has ended, a browser that is away is given time to come back. Resolves to what became of the tabs, if they
   * are not closed. The caller releases the browser.
   */
  async clear(session: Session, left: LeftoverRecord, { wait }: { wait: boolean }): Promise<string | undefined> {
    const { browser } = session;
    const leftover = new Leftover(left, browser, wait);
    const isEmpty = left.tabs.length === 0 && left.contextId === null;
    this.records.attempt(() => this.records.saveLeftover(left));
    session.leaveBrowser();
    browser.sessions.set(leftover.id, leftover);
    if (isEmpty) {
      // What it keeps open belongs to nobody from now on.
      browser.removeSession(leftover.id);
      browser.addSession(leftover);
    }
    const mayTry = wait || browser.state === 'ready' || !leftover.needsBrowser;
    const failure = mayTry ? await this.#attempt(leftover) : 'It cannot be reached.';
    const isGone = browser.state === 'gone';
    if (failure && !isGone && browser.state !== 'ready') this.#watch(leftover);
    else this.#drop(leftover);
    if (endsWithUs(browser)) for (const other of this.#all()) if (other.browser === browser) this.#drop(other);

    if (!failure || isEmpty || isGone) return undefined;
    return `${this.#unwatchByLeftover.has(leftover) ? 'will be closed when the browser answers' : 'were left open'}. ${failure}`;
  }

  /** A session cannot come back to a browser while what it left is still there. */
  async makeRoom({ id }: Session, browser: Browser): Promise<void> {
    const former = browser.sessions.get(id);
    if (!(former instanceof Leftover)) return;
    await former.close();
    this.#drop(former);
  }

  /** Stops waiting for these browsers. */
  async giveUp(matches: (browser: Browser) => boolean): Promise<void> {
    const abandoned = this.#all().filter(({ browser }) => matches(browser));
    await Promise.all(abandoned.map((leftover) => this.#end(leftover)));
  }

  #add(record: LeftoverRecord): void {
    const leftover = new Leftover(record, this.browsers.get(record.browserId) as Browser);
    leftover.browser.addSession(leftover);
    this.#watch(leftover);
  }

  #all(): Leftover[] {
    return [...this.#unwatchByLeftover.keys()];
  }

  /** Resolves to why it failed, if it did. */
  #attempt(leftover: Leftover): Promise<string | undefined> {
    const message = `The browser did not close them in ${formatDuration(CLOSE_MS)}.`;
    return pTimeout(leftover.close(), { milliseconds: CLOSE_MS, message }).then(
      () => undefined,
      (error: unknown) => TabholdError.from(error).message,
    );
  }

  #watch(leftover: Leftover): void {
    const { browser } = leftover;
    const look = async (): Promise<void> => {
      const failure = browser.state === 'ready' ? await this.#attempt(leftover) : 'away';
      const wasNeverReached = browser.state === 'failed' && browser.record.identity === null;
      if (!failure || wasNeverReached || ['ready', 'gone'].includes(browser.state)) await this.#end(leftover);
    };
    browser.on('state', look);
    this.#unwatchByLeftover.set(leftover, () => browser.off('state', look));
  }

  #wake(): void {
    for (const leftover of this.#all()) {
      if (isOverdue(leftover)) void this.#end(leftover);
      // Where a connection is accepted, it may start a billed browser.
      else if (leftover.browser.lastError?.code === 'endpoint_unreachable') leftover.browser.wake();
    }
  }

  async #end(leftover: Leftover): Promise<void> {
    if (!this.#unwatchByLeftover.has(leftover)) return;
    this.#drop(leftover);
    await this.browsers.releaseIfUnused(leftover.browser);
  }

  #drop(leftover: Leftover): void {
    const { browser, id, record } = leftover;
    this.#unwatchByLeftover.get(leftover)?.();
    this.#unwatchByLeftover.delete(leftover);
    if (browser.sessions.get(id) !== leftover) return;
    this.records.attempt(() => this.records.deleteLeftover(record));
    browser.removeSession(id);
  }
}

function isOverdue({ record }: Leftover): boolean {
  return Date.now() - record.since > GIVE_UP_MS;
}

/** A browser that we made is ended when its last session goes, and takes all that is left in it along. */
function endsWithUs({ needsRelease, sessions }: Browser): boolean {
  return needsRelease && [...sessions.values()].every((session) => session instanceof Leftover);
}
