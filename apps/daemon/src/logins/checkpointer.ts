import type { SavedOrigin, SavedTab } from '@tabhold/protocol/api/logins';
import { TabholdError } from '@tabhold/protocol/errors';
import { MAX_STATE_BYTES } from '@tabhold/protocol/state-file';
import type { Browser } from '../browsers/browser.ts';
import type { Session } from '../sessions/session.ts';
import { sitesOf, tabsOf } from './capture.ts';
import { ChangeWatch } from './change-watch.ts';
import { takenAtOf } from './checkpoint.ts';
import { readCookies } from './cookies.ts';
import { ownProfileOf } from './coverage.ts';
import type { LoginFiles } from './login-files.ts';
import { Reading, type TabStorage, type WantedOrigins } from './reading.ts';
import { holdsSomething } from './saved-state.ts';
import { originOf, siteOf } from './sites.ts';
import { Soon } from './soon.ts';
import { Staleness } from './staleness.ts';
import { ownTabs, StorageAccess } from './storage-access.ts';

const DELAY_MS = 1000;
/** Storage is read and written whole, so the more there is, the longer a change waits: a second for each megabyte. */
const BYTES_PER_MS = 1000;
/** Each is reported once, so that a page cannot fill the event history. */
const MAX_REPORTS = 20;

/** The browser as it is being watched, until the link drops. */
interface Watching {
  access: StorageAccess;
  watch: ChangeWatch;
  end(): void;
}

/** Keeps one session's checkpoint up to date on one browser. It reads only what has changed. */
export class Checkpointer {
  readonly #browser: Browser;
  readonly #origins: Map<string, SavedOrigin>;
  readonly #storagesByTargetId: Map<string, TabStorage>;
  readonly #wholeByOrigin: Map<string, boolean>;
  readonly #staleness: Staleness;
  readonly #changedTabs = new Set<string>();
  readonly #changedOrigins: WantedOrigins = new Map();
  readonly #reported = new Set<string>();
  readonly #cookiesSoon = this.#soon(
    (watching) => this.#takeCookies(watching),
    () => DELAY_MS,
  );
  readonly #storageSoon = this.#soon(
    (watching) => this.#takeStorage(watching),
    () => DELAY_MS + this.#bytes / BYTES_PER_MS,
  );
  #watching: Watching | undefined;
  #phase: 'unwatched' | 'watched' | 'stopped' = 'unwatched';
  #bytes = 0;
  /** The tabs that were open when the cookies were last read. */
  #lastTabs: SavedTab[] = [];
  /** The storage has changed since its file was last written. */
  #unwritten = false;

  constructor(
    private readonly session: Session,
    private readonly files: LoginFiles,
    private readonly visited: { all(): string[]; add(origins: string[]): void },
  ) {
    const taken = files.read(session.id, 'cookies');
    const stored = files.read(session.id, 'storage');
    this.#origins = new Map(stored?.origins.map((saved) => [saved.origin, saved]));
    this.#storagesByTargetId = new Map(stored?.tabs);
    this.#wholeByOrigin = new Map(stored?.read);
    this.#staleness = new Staleness(taken ? takenAtOf(taken, stored) : Date.now());
    for (const origin of visited.all()) this.originChanged(origin, { databases: true });
    this.#browser = session.browser.on('state', this.#followLink);
    this.#followLink();
  }

  /** The cookies and the list of tabs are read together. */
  cookiesChanged(): void {
    this.#cookiesSoon.ask();
  }

  originChanged(origin: string, { databases }: { databases: boolean }): void {
    this.#changedOrigins.set(origin, { databases: databases || !!this.#changedOrigins.get(origin)?.databases });
    this.#staleness.changed(origin, Date.now());
    this.#storageSoon.ask();
  }

  stop(): void {
    this.#phase = 'stopped';
    this.#browser.off('state', this.#followLink);
    this.#cookiesSoon.stop();
    this.#storageSoon.stop();
    this.#watching?.end();
  }

  /** Each connection gets a new watch, even where CDP sessions outlive a drop: their lane may have overflowed. */
  readonly #followLink = (): void => {
    if (this.#browser.state !== 'ready') return this.#watching?.end();
    if (this.#phase !== 'unwatched') return;
    this.#phase = 'watched';
    const broker = this.#browser.broker;
    const over = (again: boolean): void => {
      if (this.#phase === 'stopped') return;
      this.#phase = 'unwatched';
      if (again) this.#followLink();
    };
    StorageAccess.lend(this.session, (access) => this.#watch(access)).then(
      () => over(true),
      () => over(broker !== this.#browser.broker),
    );
  };

  async #watch(access: StorageAccess): Promise<void> {
    await access.lane.browser.address;
    if (this.#phase === 'stopped' || this.#browser.state !== 'ready') return;
    const watch = new ChangeWatch(this.session, access, {
      cookies: () => this.cookiesChanged(),
      origin: (origin, what) => this.originChanged(origin, what),
      tab: (targetId) => {
        this.#changedTabs.add(targetId);
        this.#staleness.changed(targetId, Date.now());
        this.#storageSoon.ask();
      },
    });
    await new Promise<void>((resolve) => {
      const end = (): void => {
        this.#watching = undefined;
        this.#staleness.deaf(Date.now());
        watch.close();
        resolve();
      };
      this.#watching = { access, watch, end };
      const tabIds = ownTabs(this.session).map(({ info }) => info.targetId);
      this.#staleness.hearing(tabIds, Date.now());
      this.#storageSoon.ask();
    });
  }

  async #takeCookies(watching: Watching): Promise<void> {
    const takenAt = Date.now();
    const all = await readCookies(watching.access);
    if (watching !== this.#watching) return;
    const visited = this.visited.all();
    const sites = sitesOf(this.session, visited);
    const cookies = all.filter((cookie) => sites.hasCookie(cookie));
    // A browser that quits closes its tabs first. So a closed tab stays for one more round, which that browser never sees.
    const closed = this.#lastTabs.filter(({ targetId = '' }) => !this.session.tabs.has(targetId));
    this.#lastTabs = tabsOf(this.session);
    const tabs = [...this.#lastTabs, ...closed];
    if (closed.length > 0) this.cookiesChanged();
    for (const { targetId = '' } of closed) this.#staleness.forget(targetId);
    const [storageAt, profile] = [this.#staleness.asOf(takenAt), ownProfileOf(this.session)];
    this.files.write(this.session.id, 'cookies', {
      takenAt,
      storageAt,
      sites: [...new Set(visited.map(siteOf))],
      profile,
      cookies,
      tabs,
    });
    const isListed = (id: string): boolean => tabs.some(({ targetId }) => targetId === id) || this.session.tabs.has(id);
    for (const targetId of this.#storagesByTargetId.keys()) {
      if (isListed(targetId)) continue;
      this.#unwritten = this.#storagesByTargetId.delete(targetId);
      this.#storageSoon.ask();
    }
  }

  async #takeStorage(watching: Watching): Promise<void> {
    const { access, watch } = watching;
    const startedAt = Date.now();
    const changed = new Set(this.#changedTabs);
    this.#changedTabs.clear();
    // An origin is cheaper to read through a tab that shows it.
    const tabIds = ownTabs(this.session)
      .filter(({ info }) => changed.has(info.targetId) || this.#changedOrigins.has(originOf(info.url) ?? ''))
      .map(({ info }) => info.targetId);
    const reading = new Reading(access, MAX_STATE_BYTES - this.#bytesOfUnchanged());
    const storages = await reading.tabs(tabIds);
    if (watching !== this.#watching) return;
    for (const targetId of reading.silentTabs) watch.awaitAnswer(targetId);
    this.visited.add([...reading.frames]);
    const toArm = [...changed].flatMap((targetId) => reading.documentsByTab.get(targetId) ?? []);
    await Promise.allSettled(toArm.map((document) => watch.arm(document, reading.frames)));

    const sites = sitesOf(this.session, this.visited.all());
    const wanted = new Map([...this.#changedOrigins].filter(([origin]) => sites.hasOrigin(origin)));
    for (const origin of this.#changedOrigins.keys()) if (!wanted.has(origin)) this.#staleness.forget(origin);
    this.#changedOrigins.clear();
    const origins = await reading.origins(wanted);
    if (watching !== this.#watching) {
      for (const [origin, what] of wanted) this.originChanged(origin, what);
      return;
    }
    for (const notice of reading.notices) this.#report(notice);
    for (const { origin } of origins) this.#staleness.read(origin, startedAt, this.#changedOrigins.has(origin));
    for (const targetId of changed) {
      if (!reading.unreadTabs.has(targetId)) this.#staleness.read(targetId, startedAt, this.#changedTabs.has(targetId));
    }
    this.#keep(origins, storages, reading.partial);
  }

  #keep(origins: SavedOrigin[], storages: Map<string, TabStorage>, partial: Set<string>): void {
    const put = <T>(map: Map<string, T>, key: string, value: T | undefined): void => {
      this.#unwritten ||= JSON.stringify(map.get(key)) !== JSON.stringify(value);
      if (value !== undefined) map.set(key, value);
      else map.delete(key);
    };
    for (const read of origins) {
      const saved = { ...this.#origins.get(read.origin), ...read };
      put(this.#origins, read.origin, holdsSomething(saved) ? saved : undefined);
      if (read.indexedDB) put(this.#wholeByOrigin, read.origin, !partial.has(read.origin));
    }
    const tabs = this.#storagesByTargetId;
    for (const [targetId, storage] of storages) put(tabs, targetId, storage.items.length > 0 ? storage : undefined);
    if (!this.#unwritten) return;
    const takenAt = this.#staleness.asOf(Date.now());
    const storage = { takenAt, origins: [...this.#origins.values()], tabs: [...tabs], read: [...this.#wholeByOrigin] };
    this.#bytes = JSON.stringify(storage).length;
    this.files.write(this.session.id, 'storage', storage);
    this.#unwritten = false;
  }

  #bytesOfUnchanged(): number {
    const again = [...this.#changedOrigins.keys()].map((origin) => this.#origins.get(origin));
    return this.#bytes - JSON.stringify(again).length;
  }

  #soon(take: (watching: Watching) => Promise<void>, delayMs: () => number): Soon {
    return new Soon(delayMs, async () => {
      const watching = this.#watching;
      if (!watching) return;
      await take(watching).catch((error: unknown) => {
        if (watching === this.#watching) this.#report(TabholdError.from(error).message);
      });
    });
  }

  #report(cause: string): void {
    if (this.#reported.has(cause) || this.#reported.size >= MAX_REPORTS) return;
    this.#reported.add(cause);
    this.session.report('checkpoint.incomplete', { cause });
  }
}
