import type { SettingsChange, SettingsView } from '@tabhold/protocol/api/settings';
import { TabholdError } from '@tabhold/protocol/errors';
import type { TabGate } from '../browsers/broker-host.ts';
import type { Browser } from '../browsers/browser.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Store } from '../store/store.ts';
import { BrowserGuards } from './browser-guards.ts';
import { forbiddenHost } from './domains.ts';
import { Enforcer } from './enforcer.ts';
import { Guard } from './guard.ts';
import { changed, guardedBy, isEmpty, NO_SETTINGS, type PageSettings, viewOf } from './values.ts';

interface Entry {
  readonly session: Session;
  values: PageSettings;
  readonly guard: Guard;
  enforcer?: Promise<Enforcer>;
  /** Starts an enforcer if the browser is there and none is running. */
  resume(): void;
  /** Stops listening to its session. */
  drop(): void;
}

/** Stores what `session set` says, and keeps an `Enforcer` running for each session that has settings. */
export class SessionSettings {
  readonly #sessions: Sessions;
  readonly #store: Store;
  readonly #entriesById = new Map<string | undefined, Entry>();
  readonly #guardsByBrowser = new WeakMap<Browser, BrowserGuards>();

  constructor(sessions: Sessions, store: Store) {
    this.#sessions = sessions;
    this.#store = store;
    sessions.on('ended', (session) => this.#drop(session));
  }

  async prepare({ id }: Session): Promise<void> {
    const entry = this.#entriesById.get(id);
    if (entry) await inForce(entry);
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

  readonly valuesById = (sessionId: string | undefined): PageSettings =>
    this.#entriesById.get(sessionId)?.values ?? NO_SETTINGS;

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
    const { db } = this.#store;
    this.#store.write(() => {
      if (isEmpty(values)) db.prepare('DELETE FROM session_settings WHERE session_id = ?').run(session.id);
      else db.prepare('INSERT OR REPLACE INTO session_settings VALUES (?, ?)').run(session.id, JSON.stringify(values));
    });
    const entry = known ?? this.#add(session, values);
    entry.values = values;
    const notices = await applyChange(entry, this.#guardsOn(session.browser));
    if (isEmpty(this.#entriesById.get(session.id)?.values ?? NO_SETTINGS)) this.#drop(session);
    return viewOf(values, notices);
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

/** Resolves once the settings are on every tab that answers. */
function inForce(entry: Entry): Promise<Enforcer> {
  if (entry.enforcer) return entry.enforcer;
  const forget = (): void => {
    if (entry.enforcer === starting) entry.enforcer = undefined;
  };
  const lost = (): void => {
    forget();
    // If only its lane overflowed, the link is still up, and no change of state will start another.
    setImmediate(entry.resume);
  };
  const starting = Enforcer.start(entry.guard, lost);
  starting.catch(forget);
  entry.enforcer = starting;
  return starting;
}

async function cover(entry: Entry, targetId: string): Promise<boolean> {
  try {
    await (await inForce(entry)).covering(targetId);
    return true;
  } catch (error) {
    entry.session.report('settings.failed', { cause: `a new tab stayed blank: ${(error as Error).message}` });
    return false;
  }
}

/** Resolves with notices of where the new values are not in force. */
async function applyChange(entry: Entry, guards: BrowserGuards | undefined): Promise<string[]> {
  const { session, values } = entry;
  try {
    // An enforcer that outlives an outage must apply the change even if the caller has stopped waiting.
    const applying = inForce(entry).then((enforcer) => enforcer.apply());
    applying.catch(() => {});
    const holding = guards?.update().then(
      () => [],
      ({ message }: Error) => [`The ${guardedBy(values)} will not hold while the daemon is away. ${message}`],
    );
    await session.ready();
    const unanswered = await session.browser.patiently(() => applying);
    const notices = unanswered.map(
      (targetId) => `Tab ${targetId} is not answering. It gets the settings when it does.`,
    );
    notices.push(...((await holding) ?? []));
    if (session.options.allTabs && !isEmpty(values)) {
      notices.push('Tabs that --all-tabs only shows are left as they are, until the session selects or adopts them.');
    }
    if (
      values.expose.length > 0 &&
      ['localhost', '127.0.0.1'].every((host) => forbiddenHost(values, `http://${host}`))
    ) {
      notices.push('The domain policy blocks localhost, and with it the exposed ports. Allow that domain too.');
    }
    return notices;
  } catch (error) {
    const { code } = TabholdError.from(error);
    if (code === 'browser_gone') return ['The browser is gone. The settings are stored, and hold after a restore.'];
    if (code !== 'browser_unavailable' && code !== 'outcome_unknown') throw error;
    return ['The browser cannot be reached. The settings are stored, and take effect when it is back.'];
  }
}
