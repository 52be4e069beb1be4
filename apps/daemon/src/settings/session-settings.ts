import { isDeepStrictEqual } from 'node:util';
import type { NewSession } from '@tabhold/protocol/api/sessions';
import type { SettingsChange, SettingsView } from '@tabhold/protocol/api/settings';
import type { TabGate } from '../browsers/broker-host.ts';
import type { Browser } from '../browsers/browser.ts';
import type { Report } from '../sessions/feature.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Store } from '../store/store.ts';
import { BrowserGuards } from './browser-guards.ts';
import type { Enforcer } from './enforcer.ts';
import { Guard } from './guard.ts';
import { applyChange, caveats, cover, type Entry, hold, inForce } from './in-force.ts';
import { lentPorts } from './lent-ports.ts';
import { changed, guardedBy, isEmpty, NO_SETTINGS, type PageSettings, viewOf } from './values.ts';

/** Stores what `session set` says, and keeps an `Enforcer` running for each session that has settings. */
export class SessionSettings {
  readonly #sessions: Sessions;
  readonly #store: Store;
  readonly #entriesById = new Map<string | undefined, Entry>();
  readonly #guardsByBrowser = new WeakMap<Browser, BrowserGuards>();

  constructor(sessions: Sessions, store: Store) {
    this.#sessions = sessions;
    this.#store = store;
    sessions.on('created', (session) => this.#followLoans(session));
    sessions.on('ended', (session) => this.#drop(session));
  }

  check(request: NewSession): void {
    changed(NO_SETTINGS, request);
  }

  /** A clone starts with the settings of its original, and those that are asked for go over them. */
  beginning(session: Session, request: NewSession): void {
    const original = request.from === undefined ? NO_SETTINGS : this.valuesOf(this.#sessions.find(request.from));
    const values = changed(original, request);
    if (isEmpty(values)) return;
    // With the attacher armed first, the tab comes paused, and does not have to be attached to.
    session.browser.broker?.warm().catch(() => {});
    this.#keep(session, values).resume();
  }

  async creating(session: Session, { tab, state, from }: NewSession): Promise<Report | undefined> {
    const entry = this.#entriesById.get(session.id);
    if (!entry) return undefined;
    const guards = this.#guardsOn(session.browser);
    entry.arriving = cover(entry, session.currentTab());
    // A blank tab loads nothing before `prepare`, so only a page that is there, or is about to be, is worth a wait.
    if ((tab ?? state ?? from) === undefined) return { notices: [...(await hold(entry, guards)), ...caveats(entry)] };
    await entry.arriving;
    return { notices: await applyChange(entry, guards) };
  }

  async reusing(session: Session, request: NewSession): Promise<Report | undefined> {
    const before = this.valuesOf(session);
    if (isDeepStrictEqual(changed(before, request), before)) return undefined;
    const { notices } = await this.#changeTabs(session, request);
    // The restore that follows brings them.
    return { notices: session.browser.state === 'gone' ? [] : notices };
  }

  async prepare({ id }: Session): Promise<void> {
    const entry = this.#entriesById.get(id);
    if (entry) await Promise.all([inForce(entry), entry.arriving]);
  }

  tabGate({ id }: Session): TabGate | undefined {
    const entry = this.#entriesById.get(id);
    return entry && ((targetId) => cover(entry, targetId));
  }

  /** Picks up the stored settings, once the sessions are loaded. */
  async start(): Promise<void> {
    const rows = this.#store.db.prepare<[], [string, string]>('SELECT session_id, settings FROM session_settings');
    for (const [id, values] of rows.raw().all())
      this.#add(this.#sessions.find(id), { ...NO_SETTINGS, ...JSON.parse(values) });
    for (const session of this.#sessions.all()) this.#followLoans(session);
  }

  /**
   * For a daemon that is stopping, just before its sessions close. With `hold`, requests wait for the next daemon where
   * a keeper can see to that. Resolves with notices of what is left unguarded.
   */
  async leave(hold: boolean): Promise<string[]> {
    const guarded = this.#guarded().filter(({ session }) => session.browser.state !== 'gone');
    const browsers = new Set(guarded.map(({ session }) => session.browser));
    const leaving = [...browsers].map(async (browser) => (await this.#guardsOn(browser)?.leave(hold)) && browser);
    const held = await Promise.all(leaving);
    return guarded
      .filter(({ session }) => !held.includes(session.browser))
      .map(({ session, values }) => {
        const effects = [
          guardedBy({ ...values, expose: [] }) && 'can reach any host',
          values.expose.length > 0 && "reach the browser's own localhost",
        ];
        const why = hold ? ', as its link has no keeper' : '';
        return `Session ${session.label} is without its ${guardedBy(values)} until the daemon is back${why}. Its tabs ${effects.filter(Boolean).join(', and ')}.`;
      });
  }

  valuesOf(session: Session): PageSettings {
    return this.#entriesById.get(session.id)?.values ?? NO_SETTINGS;
  }

  /** What holds in the tabs, which is what is stored and the ports that are lent. */
  readonly valuesById = (sessionId: string | undefined): PageSettings => {
    const entry = this.#entriesById.get(sessionId);
    if (!entry) return NO_SETTINGS;
    const { values, session } = entry;
    const lent = lentPorts(session, this.#sessions);
    return lent.length > 0 ? { ...values, expose: [...new Set([...values.expose, ...lent])] } : values;
  };

  view(session: Session): SettingsView {
    return withOptions(session, viewOf(this.valuesOf(session), []));
  }

  /** `engine` and `restore` are no settings of the tabs, so they are stored with the session. */
  async change(session: Session, { engine, restore, ...forTabs }: SettingsChange): Promise<SettingsView> {
    const view = await this.#changeTabs(session, forTabs);
    if (engine !== undefined) session.update({ options: { ...session.options, engine: engine ?? 'auto' } });
    if (restore !== undefined) session.update({ options: { ...session.options, restore: restore ?? 'off' } });
    return withOptions(session, view);
  }

  async #changeTabs(session: Session, change: SettingsChange): Promise<SettingsView> {
    const known = this.#entriesById.get(session.id);
    const values = changed(known?.values ?? NO_SETTINGS, change);
    session.touch();
    if (isEmpty(values) && !known) return viewOf(values, []);
    const notices = await applyChange(this.#keep(session, values), this.#guardsOn(session.browser));
    if (isEmpty(this.valuesOf(session)) && session.loans.ports.length === 0) this.#drop(session);
    return viewOf(values, notices);
  }

  /** A loan is not stored, and no keeper holds it for the next daemon, as it ends with its lender's connection. */
  #followLoans(session: Session): void {
    session.loans.on('change', () => {
      if (this.#sessions.lookUp(session.id) !== session) return;
      const entry = this.#entriesById.get(session.id) ?? this.#add(session, NO_SETTINGS);
      if (isEmpty(entry.values) && session.loans.ports.length === 0) return this.#drop(session);
      // A new enforcer starts with them.
      const applying = entry.enforcer?.then((enforcer) => enforcer.apply()).catch(() => {});
      entry.arriving = Promise.all([entry.arriving, applying]).then(() => {});
      entry.resume();
    });
  }

  #keep(session: Session, values: PageSettings): Entry {
    const { db } = this.#store;
    this.#store.write(() => {
      if (isEmpty(values)) db.prepare('DELETE FROM session_settings WHERE session_id = ?').run(session.id);
      else db.prepare('INSERT OR REPLACE INTO session_settings VALUES (?, ?)').run(session.id, JSON.stringify(values));
    });
    const entry = this.#entriesById.get(session.id) ?? this.#add(session, values);
    entry.values = values;
    return entry;
  }

  #add(session: Session, values: PageSettings): Entry {
    const resume = (): void => {
      const wanted = this.#entriesById.get(session.id) === entry && session.browser.state === 'ready';
      // Only a lost link makes it fail, and the link's return calls this again.
      if (wanted) inForce(entry).catch(() => {});
    };
    const review = (browser = session.browser): void => this.#guardsOn(browser)?.updateSoon();
    const drop = (): void => {
      session.off('state', resume).off('tabs', review).off('browser', review);
      review();
    };
    const entry: Entry = { session, values, resume, drop, guard: new Guard(session, this.valuesById) };
    this.#entriesById.set(session.id, entry);
    session.on('state', resume).on('tabs', review).on('browser', review);
    review();
    return entry;
  }

  /** Those that have a domain policy or exposed ports. */
  #guarded(): Entry[] {
    return [...this.#entriesById.values()].filter(({ values }) => guardedBy(values));
  }

  /** Nothing if no keeper can hold them, or none of its sessions has ever had one. */
  #guardsOn(browser: Browser): BrowserGuards | undefined {
    const guards = (): Guard[] =>
      this.#guarded().flatMap(({ session, guard }) => (session.browser === browser ? guard : []));
    if (!this.#guardsByBrowser.has(browser) && browser.link.guards && guards().length > 0) {
      const enforcerOf = async ({ session }: Guard): Promise<Enforcer> =>
        inForce(this.#entriesById.get(session.id) as Entry);
      this.#guardsByBrowser.set(browser, new BrowserGuards(browser, browser.link.guards, { guards, enforcerOf }));
    }
    return this.#guardsByBrowser.get(browser);
  }

  #drop(session: Session): void {
    const entry = this.#entriesById.get(session.id);
    if (!entry) return;
    this.#entriesById.delete(session.id);
    entry.drop();
    entry.enforcer?.then((enforcer) => enforcer.close()).catch(() => {});
  }
}

function withOptions({ options: { engine = 'auto', restore } }: Session, view: SettingsView): SettingsView {
  return { ...view, ...(engine !== 'auto' && { engine }), ...(restore === 'auto' && { restore }) };
}
