import { rmSync } from 'node:fs';
import type { BrowserView, ReleaseRequest, ReleaseResult } from '@tabhold/protocol/api/status';
import type { Variables } from '@tabhold/protocol/caller';
import type { CloseReason } from '@tabhold/protocol/close-codes';
import { TabholdError } from '@tabhold/protocol/errors';
import { commandsFolder, releaseMayHit } from '../dial/command/command-route.ts';
import { sourceKey } from '../dial/create-route.ts';
import { createLink } from '../link/create-link.ts';
import type { Link, LinkContext } from '../link/link.ts';
import { shortId } from '../store/short-id.ts';
import type { ExtensionSource, Source } from '../store/source.ts';
import type { BrokerHost } from './broker-host.ts';
import { Browser, type BrowserParts } from './browser.ts';
import { confirmState } from './confirm.ts';
import { Debts } from './debts.ts';

/** The browsers that are reached through the extension. */
export interface ExtensionBackend {
  createLink(source: ExtensionSource, context: LinkContext): Link;
  choose(browser: string | undefined, signal: AbortSignal): Promise<ExtensionSource>;
  /** The paired browsers that are there, with a session or without. */
  connected(): BrowserView[];
}

const KEPT = 'the connection that you allowed is kept for the next session; `tabhold release` closes it';

interface Entry {
  browser: Browser;
  /** From discovery, before it has been reached. */
  guid: string | null;
  /** Sessions that are being made on it. */
  holds: number;
}

/** The browsers that have sessions, or a link that their user has allowed: one of each, however it was spelled. */
export class Browsers {
  readonly #parts: BrowserParts;
  readonly #entriesById = new Map<string, Entry>();
  readonly extension: ExtensionBackend;
  readonly debts: Debts;
  #stopping = false;

  constructor({ extension, ...parts }: Omit<BrowserParts, 'createLink' | 'gone'> & { extension: ExtensionBackend }) {
    this.extension = extension;
    this.#parts = {
      ...parts,
      gone: (browser) => void this.debts.pay(browser),
      createLink: (source, context) =>
        source.kind === 'extension' ? extension.createLink(source, context) : createLink(source, context),
    };
    this.debts = new Debts({
      events: parts.events,
      endangered: (browser) => this.#lookalikeOf(browser),
      settled: (browser) => this.#delete(browser),
    });
  }

  views(): BrowserView[] {
    const live = this.all().filter(({ state }) => state !== 'gone');
    const hasSessions = ({ id }: BrowserView): boolean => live.some(({ record }) => keyOf(record.source) === id);
    const spare = this.extension.connected().filter((view) => !hasSessions(view));
    const kept = this.#kept().filter(({ state }) => state === 'ready');
    const own = this.all().map((browser) => ({ ...browser.view(), ...(kept.includes(browser) && { detail: KEPT }) }));
    return [...own, ...spare];
  }

  load(): void {
    for (const record of this.#parts.records.browsers()) this.#add(new Browser(record, this.#parts), null);
  }

  /** Starts to reach those that have sessions. The others, and those that are gone, may not have been released yet. */
  wake(): void {
    for (const browser of this.all()) {
      if (browser.sessions.size === 0) void this.releaseIfUnused(browser);
      else if (browser.state === 'gone') void this.debts.pay(browser);
      else browser.wake();
    }
  }

  all(): Browser[] {
    return [...this.#entriesById.values()].map(({ browser }) => browser);
  }

  get(id: string): Browser | undefined {
    return this.#entriesById.get(id)?.browser;
  }

  /** Reaches the browser for a new session. If `use` leaves it without one, it is let go again. */
  async hold<T>(
    source: Source,
    signal: AbortSignal,
    use: (browser: Browser, broker: BrokerHost) => Promise<T>,
  ): Promise<T> {
    for (;;) {
      const entry = await this.#entryFor(source, signal);
      if (this.#entriesById.get(entry.browser.id) !== entry) continue;
      const { browser } = entry;
      if (source.kind !== 'extension') browser.calledBy(source.caller);
      entry.holds++;
      try {
        const broker = await browser.ready(signal).catch((error: unknown) => {
          this.#checkRunning();
          if (browser.joinable) throw browser.lastError ?? error;
        });
        // With no broker, the browser that was there has gone, and the next round finds its successor.
        if (broker) return await use(browser, broker);
      } finally {
        entry.holds--;
        await this.releaseIfUnused(browser);
      }
    }
  }

  /**
   * If a browser that does not answer is the one at `source`, it is dialled there from now on. Resolves to whether
   * `source` is known to lead to another.
   */
  async lookFor(browser: Browser, source: Source, signal: AbortSignal): Promise<boolean> {
    const { source: own, identity } = browser.record;
    if (browser.state === 'gone' || !isOtherAddress(own, source)) return own.kind !== source.kind;
    const guid = await this.#candidate(source).link.identify(signal);
    if (guid === null || !identity?.guid) return false;
    if (guid === identity.guid) await this.#useIfCutOff(browser, source, signal);
    return guid !== identity.guid;
  }

  /** Makes `source`, which reaches the same browser, its endpoint. A socket that is open stays. */
  prefer(browser: Browser, source: Source): void {
    const own = browser.record.source;
    if (own.kind === 'attached' && source.kind === 'attached' && isOtherAddress(own, source))
      browser.reroute({ ...source, link: own.link, caller: source.caller ?? own.caller });
  }

  /**
   * Closes the link of a browser that has no session left, and the browser too if we made it. Resolves to notices. A
   * link that a person had to allow is kept, so that the next session does not ask them again.
   */
  async releaseIfUnused(browser: Browser): Promise<string[]> {
    const entry = this.#entriesById.get(browser.id);
    if (entry?.browser !== browser || (entry.holds > 0 && !this.#stopping) || browser.sessions.size > 0) return [];
    if (browser.consented && !browser.needsRelease && !this.#stopping) return [];
    return this.#letGo(browser);
  }

  /** For the user: closes the links that were kept, and settles the debts. With an id, it is about that browser alone. */
  async release(request: ReleaseRequest, caller: Variables | undefined): Promise<ReleaseResult> {
    const { id, forget } = request;
    const isMeant = (browser: Browser): boolean => (id === undefined ? !forget : browser.id === id);
    const kept = this.#kept().filter(isMeant);
    await Promise.all(kept.map((browser) => this.#letGo(browser)));
    const closed = kept.map((browser) => browser.id);
    if (id !== undefined && closed.length > 0) return { settled: closed, notices: [] };
    for (const browser of this.debts.browsers().filter(isMeant)) browser.calledBy(caller);
    const { settled, notices } = await this.debts.settle(request);
    return { settled: [...closed, ...settled], notices };
  }

  /** Closes every link, and leaves the browsers that have sessions running. Resolves to notices. */
  async close(closeReason: CloseReason): Promise<string[]> {
    this.#stopping = true;
    for (const browser of this.all()) void this.releaseIfUnused(browser);
    const connected = this.all().filter(({ state }) => state !== 'gone');
    const closing = Promise.allSettled(connected.map((browser) => browser.close({ release: false, closeReason })));
    return this.debts.stop().finally(() => closing);
  }

  #kept(): Browser[] {
    const unused = [...this.#entriesById.values()].filter(({ browser, holds }) => holds + browser.sessions.size === 0);
    return unused.map(({ browser }) => browser).filter(({ consented }) => consented);
  }

  #letGo(browser: Browser): Promise<string[]> {
    this.#entriesById.delete(browser.id);
    return this.debts.pay(browser);
  }

  async #entryFor(source: Source, signal: AbortSignal): Promise<Entry> {
    const key = keyOf(source);
    const hasKey = (entry: Entry): boolean => keyOf(entry.browser.record.source) === key;
    // A profile cannot be launched again until its last browser has exited, and a late release could hit the successor.
    const predecessors = this.debts.browsers().filter(({ record }) => keyOf(record.source) === key);
    await Promise.all(predecessors.map((browser) => this.debts.pay(browser)));
    const spelledAlike = this.#find(hasKey);
    if (spelledAlike) return spelledAlike;

    const candidate = this.#candidate(source);
    const guid = await candidate.link.identify(signal);
    const twin = this.#find((entry) => hasKey(entry) || (guid !== null && guidOf(entry) === guid));
    if (!twin) {
      this.#checkRunning();
      this.#parts.records.saveBrowser(candidate.record);
      return this.#add(candidate, guid);
    }
    await this.#useIfCutOff(twin.browser, source, signal);
    return twin;
  }

  /** `source` reaches this browser too. Its own endpoint may have stopped working, as when a tunnel changes its port. */
  async #useIfCutOff(browser: Browser, source: Source, signal: AbortSignal): Promise<void> {
    const { source: former, identity } = browser.record;
    if (!isOtherAddress(former, source) || !(identity || browser.lastError)) return;
    await browser.settled();
    await confirmState(browser, signal);
    if (browser.state === 'ready' || browser.state === 'gone') return;
    this.prefer(browser, source);
    await browser.ready(signal).catch((error: unknown) => {
      const { lastError, state } = browser;
      if (state === 'gone') return;
      // The id in a websocket's URL is taken on trust, so the new address may be no better than the old.
      if (lastError) this.prefer(browser, former);
      throw lastError ?? error;
    });
  }

  #checkRunning(): void {
    if (!this.#stopping) return;
    throw new TabholdError('browser_unavailable', 'The daemon is stopping, so no browser was reached.', {
      fix: 'Run the command again.',
    });
  }

  #find(matches: (entry: Entry) => boolean): Entry | undefined {
    return [...this.#entriesById.values()].find((one) => one.browser.joinable && matches(one));
  }

  /** A browser in use that releasing this one might end. */
  #lookalikeOf({ record: { source }, memory }: Browser): Browser | undefined {
    if (source.kind !== 'command' || source.commands.release === undefined) return undefined;
    const isAlike = (other: Browser): boolean => keyOf(other.record.source) === keyOf(source);
    return this.all().find((other) => other.state !== 'gone' && isAlike(other) && releaseMayHit(memory, other.memory));
  }

  /** A browser's record is what a later daemon knows of the debt, so it stays until that is settled. */
  #delete({ id }: Browser): void {
    if (this.#entriesById.has(id)) return;
    const { records, home } = this.#parts;
    records.attempt(() => rmSync(commandsFolder({ home, browserId: id }), { recursive: true, force: true }));
    records.attempt(() => records.deleteBrowser(id));
  }

  #candidate(source: Source): Browser {
    return new Browser({ id: this.#idFor(source), source, identity: null, goneCause: null }, this.#parts);
  }

  #add(browser: Browser, guid: string | null): Entry {
    const entry = { browser, guid, holds: 0 };
    this.#entriesById.set(browser.id, entry);
    // To redial a kept link would show a prompt that nobody has asked for.
    browser.on('state', (state) => /^(reconnecting|failed)$/.test(state) && void this.releaseIfUnused(browser));
    return entry;
  }

  /** A paired browser goes by its pairing's id, unless a run of it that has gone still does. */
  #idFor(source: Source): string {
    const isTaken = (id: string): boolean => this.#entriesById.has(id) || this.debts.has(id);
    return source.kind === 'extension' && !isTaken(source.pairingId) ? source.pairingId : shortId(isTaken);
  }
}

function keyOf(source: Source): string {
  return source.kind === 'extension' ? source.pairingId : sourceKey(source);
}

function isOtherAddress(own: Source, other: Source): boolean {
  return own.kind === 'attached' && other.kind === 'attached' && keyOf(own) !== keyOf(other);
}

function guidOf({ browser, guid }: Entry): string | null {
  return browser.record.identity?.guid ?? guid;
}
