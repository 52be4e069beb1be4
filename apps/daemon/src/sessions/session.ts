import { EventEmitter } from 'node:events';
import type { Target } from '@tabhold/broker/state';
import type { EngineView, SessionState, SessionView, Tab } from '@tabhold/protocol/api/sessions';
import { isTab } from '@tabhold/protocol/cdp/targets';
import type { CloseReason } from '@tabhold/protocol/close-codes';
import { TabholdError } from '@tabhold/protocol/errors';
import { withoutPasswords } from '@tabhold/protocol/redact';
import { pEvent } from 'p-event';
import pTimeout from 'p-timeout';
import type {
  BrokerHost,
  ClientHandle,
  ClientOptions,
  HostedSession,
  Receiver,
  TabGate,
} from '../browsers/broker-host.ts';
import type { Browser } from '../browsers/browser.ts';
import { MOVED, unavailableError } from '../browsers/verdicts.ts';
import type { Witness } from '../browsers/witness.ts';
import type { EventFields, Events } from '../store/events.ts';
import type { LeftoverRecord, Records, SessionOptions, SessionRecord, TabRecord } from '../store/records.ts';
import { engineView } from './engine-choice.ts';
import { Loans } from './loans.ts';
import { LocalClient } from './local-client.ts';
import { Person } from './person.ts';
import { TabBook } from './tab-book.ts';

/** URLs, titles and the time of last use change often, and are written at most this often. */
const SAVE_EVERY_MS = 1000;
const REFRESH_MS = 500;

/** A client's websocket to the session's facade. */
export interface OpenBridge {
  readonly role: 'client' | 'executor';
  readonly protocol: 'cdp' | 'playwright';
  readonly openedAt: number;
  pending(): number;
  withdraw(): void;
  drain(): Promise<void>;
  close(why: CloseReason): Promise<void>;
}

export interface SessionParts {
  records: Records;
  events: Events;
  daemonUrl(): string;
  /** Whatever has to be in place before a client, or a new tab, may meet the session's browser. */
  prepare(session: Session): Promise<void>;
  tabGate(session: Session): TabGate | undefined;
  witness(session: Session): Witness | undefined;
}

interface Place {
  browser: Browser;
  tabs: Map<string, TabRecord>;
  stored: Pick<SessionRecord, 'browserId' | 'contextId' | 'currentTab' | 'closedTabs'>;
}

type SessionEvents = {
  /** A tab was bound or lost, or another became the current one. */
  tabs: [];
  /** One of its tabs shows another URL. */
  visited: [url: string];
  /** Its browser's state has changed, or it has another browser. */
  state: [];
  browser: [former: Browser];
  options: [];
  /** Its clients are no longer held. */
  released: [];
  /** A client of its facade that speaks CDP is about to send its first command. */
  cdpClient: [client: ClientHandle];
};

/** A named workspace on a browser. A restore or a move gives it another, so nobody may keep `browser` or `contextId`. */
export class Session extends EventEmitter<SessionEvents> implements HostedSession {
  readonly record: SessionRecord;
  readonly book: TabBook;
  /** Ends, and never rejects, with the restore or move that is under way. */
  relocation: Promise<unknown> | null = null;
  /** While an automatic restore is due: waits for it to succeed or be given up, and throws if that takes too long. */
  comeback: ((signal?: AbortSignal) => Promise<void>) | null = null;
  /** While a move copies it, nothing passes between its clients and its browser. */
  isHeld = false;
  readonly bridges = new Set<OpenBridge>();

  readonly person = new Person().setMaxListeners(0);
  readonly loans = new Loans();
  readonly #parts: SessionParts;
  readonly #locals = new Set<LocalClient>();
  #browser: Browser;
  /** A stand-in is stored only as a leftover, and a session that is between two places not at all. */
  #standing: 'settled' | 'unsettled' | 'stand-in';
  #saveTimer: NodeJS.Timeout | undefined;
  #closeReason: CloseReason | undefined;

  constructor(record: SessionRecord, browser: Browser, parts: SessionParts, isStandIn = false) {
    super();
    this.setMaxListeners(0);
    this.record = record;
    this.#browser = browser;
    this.#parts = parts;
    this.#standing = isStandIn ? 'stand-in' : 'settled';
    const stored = isStandIn ? [] : parts.records.tabs(record.id);
    this.book = new TabBook(new Map(stored.map((tab) => [tab.targetId, tab])), {
      record,
      isClients: (targetId) => this.browser.broker?.targets.get(targetId)?.maker !== undefined,
      store: (write) => this.#store(write),
      saveSoon: () => this.#saveSoon(),
      report: (type, fields) => this.#closeReason || this.report(type, fields),
      changed: () => this.emit('tabs'),
      visited: (url) => this.emit('visited', url),
    });
    browser.on('state', this.#browserChanged).addSession(this);
  }

  get browser(): Browser {
    return this.#browser;
  }

  get tabs(): Map<string, TabRecord> {
    return this.book.tabs;
  }

  get id(): string {
    return this.record.id;
  }

  get name(): string | null {
    return this.record.name;
  }

  get label(): string {
    return this.name ?? this.id;
  }

  get contextId(): string | null {
    return this.record.contextId;
  }

  get options(): SessionOptions {
    return this.record.options;
  }

  get witness(): Witness | undefined {
    return this.#parts.witness(this);
  }

  get tabGate(): TabGate | undefined {
    return this.#parts.tabGate(this);
  }

  /** Holds the session's secret. */
  get cdpUrl(): string {
    return `${this.#parts.daemonUrl().replace(/^http/, 'ws')}/cdp/${this.record.secret}`;
  }

  get state(): SessionState {
    if (this.browser.state === 'gone') return this.comeback ? 'waiting' : 'browser_gone';
    if (this.browser.state !== 'ready') return 'waiting';
    return this.tabs.has(this.record.currentTab ?? '') ? 'ready' : 'tab_gone';
  }

  /** Bridges other than the executor's. */
  get clients(): number {
    return [...this.bridges].filter(({ role }) => role === 'client').length;
  }

  get engine(): EngineView {
    return engineView(this.options.engine ?? 'auto', this.browser.link);
  }

  view(): SessionView {
    const { id, name, state, cdpUrl, clients, engine } = this;
    const borrowed = this.options.allTabs ? this.targets().filter(({ owner }) => !owner) : [];
    const tabs = this.browser.state === 'gone' ? [] : [...this.tabs.values(), ...borrowed.map(({ info }) => info)];
    const { port, browserId } = this.record;
    const shown = tabs.map((tab) => this.tabView(tab));
    return { id, name, state, cdpUrl, port, clients, browserId, engine, person: this.person.role, tabs: shown };
  }

  tabView({ targetId, url, title }: Omit<Tab, 'current'>): Tab {
    const current = targetId === this.record.currentTab;
    return { targetId, url: withoutPasswords(url), title: withoutPasswords(title), current };
  }

  /** The tabs that its clients see, its own and with `--all-tabs` others, as far as the broker knows them now. */
  targets(): Target[] {
    const targets = this.browser.broker?.targets;
    const viewer = { session: this, allContexts: true };
    return targets?.all().filter((target) => isTab(target.info) && targets.sees(viewer, target)) ?? [];
  }

  /** Fetches its tabs' titles, of whose changes Chromium sends no event. It waits little more than a round trip. */
  async refresh(): Promise<void> {
    await this.browser.settled();
    const { broker, state } = this.browser;
    if (!broker || state !== 'ready') return;
    const fetched = Promise.all(this.targets().map(({ info }) => broker.refresh(info.targetId)));
    await pTimeout(fetched, { milliseconds: REFRESH_MS + broker.roundTripMs, message: false });
  }

  /** The target id of the tab that scripts and commands act on. */
  currentTab(): string {
    const { currentTab } = this.record;
    if (currentTab !== null && this.tabs.has(currentTab)) return currentTab;
    const others = this.view().tabs.length > 0;
    const again = `\`tabhold tab restore -s ${this.id}\` opens its last URL again.`;
    throw new TabholdError(
      'tab_gone',
      `The current tab of session ${this.label} is gone: ${this.book.whyCurrentTabWent}. No other was used.`,
      {
        fix: others
          ? `Choose one of \`tabhold tab list -s ${this.id}\` with \`tabhold tab select <tab> -s ${this.id}\`, or run \`tabhold tab new -s ${this.id}\`. ${again}`
          : `Run \`tabhold tab new -s ${this.id}\`. ${again}`,
      },
    );
  }

  /** Waits for the link, up to `waitForBrowser`. Throws `browser_unavailable` or `browser_gone`. */
  async ready(signal?: AbortSignal): Promise<BrokerHost> {
    this.checkOpen();
    const { browser } = this;
    if (browser.state !== 'ready') {
      const moved = pEvent(this, 'browser');
      const answered = browser.ready(signal).catch((error: unknown) => {
        if (browser.state !== 'gone' || !this.comeback) throw error;
        return this.comeback(signal);
      });
      await Promise.race([moved, answered]).finally(moved.cancel);
      if (this.browser !== browser) return this.ready(signal);
    }
    const broker = await browser.ready(signal);
    this.checkOpen();
    return broker;
  }

  /** Like `ready`, and also waits until a restore or move is over, and the session's settings are in force. */
  async prepared(signal?: AbortSignal): Promise<BrokerHost> {
    for (;;) {
      if (this.relocation) await pTimeout(this.relocation, { milliseconds: Infinity, signal });
      const { browser } = this;
      await this.ready(signal);
      if (this.relocation) continue;
      await this.prepare();
      const broker = await this.ready(signal);
      if (!this.relocation && this.browser === browser) return broker;
    }
  }

  /** Puts the session's settings in force. */
  prepare(): Promise<void> {
    return this.#parts.prepare(this);
  }

  /** What there would be to close if it ended now. */
  leftover(): LeftoverRecord {
    const tabs = [...this.tabs.values()].filter(({ opened }) => opened).map(({ targetId }) => targetId);
    return { sessionId: this.id, browserId: this.browser.id, contextId: this.contextId, tabs, since: Date.now() };
  }

  /** Holds a place for this session on another browser. No feature knows of it, and it reports nothing. */
  standInOn(browser: Browser, contextId: string | null): Session {
    const record = { ...this.record, browserId: browser.id, contextId, currentTab: null, closedTabs: [] };
    const parts = { ...this.#parts, prepare: async () => {}, tabGate: () => undefined };
    const standIn = new Session(record, browser, parts, true);
    standIn.#store(() => {});
    return standIn;
  }

  /** Exchanges browser, context and tabs with its stand-in, and ends its clients. Nothing is stored before `settle`. */
  tradePlaces(standIn: Session): void {
    this.save();
    this.#standing = 'unsettled';
    void this.#endClients(MOVED);
    const [own, other] = [this.#leavePlace(), standIn.#leavePlace()];
    this.#takePlace(other);
    standIn.#takePlace(own);
    this.emit('browser', standIn.browser);
    this.emit('state');
    this.emit('tabs');
  }

  /** Stores where it is now, and with that a change. The place that its stand-in has is left over. */
  settle(standIn: Session, change: Pick<SessionRecord, 'options' | 'warnings'>): void {
    this.checkOpen();
    this.#standing = 'settled';
    this.#parts.records.moveSession({ ...this.record, ...change }, this.tabs.values(), standIn.leftover());
    Object.assign(this.record, change);
  }

  /** For a session that has come back to the place that it had left. */
  settleIfPossible(standIn: Session, change: Pick<SessionRecord, 'options' | 'warnings'>): void {
    Object.assign(this.record, change);
    if (!this.#closeReason) this.#parts.records.attempt(() => this.settle(standIn, change));
  }

  /** New clients, tabs and runs wait until `work` has ended. It may be nested. */
  excludingClients<T>(work: () => Promise<T>): Promise<T> {
    if (this.relocation) return work();
    const done = Promise.resolve().then(work);
    this.relocation = Promise.allSettled([done]).then(() => {
      this.relocation = null;
    });
    return this.relocation.then(() => done);
  }

  /** Holds the clients that it has while `work` runs. */
  async holdingClients<T>(work: () => Promise<T>): Promise<T> {
    this.isHeld = true;
    try {
      return await work();
    } finally {
      this.isHeld = false;
      this.emit('released');
    }
  }

  /** From now on it hears nothing of its browser, which may go on to know another by its id. */
  leaveBrowser(): void {
    this.#standing = 'unsettled';
    this.browser.off('state', this.#browserChanged);
  }

  async connect(receiver: Receiver, options: ClientOptions, signal?: AbortSignal): Promise<ClientHandle> {
    return this.#join(await this.prepared(signal), receiver, options);
  }

  /** A CDP client inside the daemon. It closes when a bridge would, and does not count as use of the session. */
  async openLocal(options: ClientOptions = { allContexts: true }): Promise<LocalClient> {
    const broker = await this.ready();
    const local = await LocalClient.open((receiver) => this.#join(broker, receiver, options), this.browser.fault);
    this.#locals.add(local);
    return local.once('close', () => this.#locals.delete(local));
  }

  /** Stores a change before it takes effect. */
  update(change: Partial<Pick<SessionRecord, 'options' | 'currentTab' | 'port' | 'warnings'>>): void {
    if (this.#standing !== 'stand-in') this.#parts.records.updateSession({ ...this.record, ...change });
    Object.assign(this.record, change);
    if ('currentTab' in change) this.emit('tabs');
    if ('options' in change) this.emit('options');
  }

  /** Marks it as used, for `sessionTtl`. */
  touch(at = Date.now()): void {
    this.record.usedAt = at;
    this.#saveSoon();
  }

  report(type: string, fields: EventFields): void {
    if (this.#standing === 'stand-in') return;
    this.#parts.events.record(type, { sessionId: this.id, browserId: this.browser.id, ...fields });
  }

  /** Writes now what would be written soon. */
  save(): void {
    if (this.#saveTimer === undefined) return;
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    this.#store((records) => {
      records.updateSession(this.record);
      this.book.save(records);
    });
  }

  /** Ends its clients and takes no more. What is stored stays as it is. */
  async close(closeReason: CloseReason): Promise<void> {
    this.#closeReason = closeReason;
    await this.#endClients(closeReason);
  }

  checkOpen(): void {
    if (this.#closeReason)
      throw new TabholdError('session_not_found', `Session ${this.label} is closed: ${this.#closeReason.reason}.`);
  }

  async #endClients(closeReason: CloseReason): Promise<void> {
    for (const local of this.#locals) local.end(closeReason);
    await Promise.all([...this.bridges].map((bridge) => bridge.close(closeReason)));
  }

  readonly #browserChanged = (): void => {
    if (this.browser.state === 'reconnecting') this.book.linkDropped();
    this.emit('state');
  };

  #leavePlace(): Place {
    const { browserId, contextId, currentTab, closedTabs } = this.record;
    this.browser.off('state', this.#browserChanged);
    return { browser: this.browser, tabs: this.tabs, stored: { browserId, contextId, currentTab, closedTabs } };
  }

  /** The broker goes by the id, which is the same for a session and its stand-in. */
  #takePlace({ browser, tabs, stored }: Place): void {
    this.#browser = browser;
    this.book.replace(tabs);
    Object.assign(this.record, stored);
    browser.on('state', this.#browserChanged).sessions.set(this.id, this);
  }

  async #join(broker: BrokerHost, receiver: Receiver, options: ClientOptions): Promise<ClientHandle> {
    const { browser } = this;
    const client = await broker.connect(this.id, receiver, options);
    if (!this.#closeReason && this.browser === browser) return client;
    client.leave(false);
    this.checkOpen();
    throw unavailableError('The session has just moved to another browser.', 'Connect again.');
  }

  #saveSoon(): void {
    this.#saveTimer ??= setTimeout(() => this.save(), SAVE_EVERY_MS).unref();
  }

  #store(write: (records: Records) => void): void {
    const { records } = this.#parts;
    if (this.#closeReason || this.#standing === 'unsettled') return;
    records.attempt(() => (this.#standing === 'settled' ? write(records) : records.saveLeftover(this.leftover())));
  }
}
