import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { EndedSession, NewSession } from '@tabhold/protocol/api/sessions';
import type { CloseReason } from '@tabhold/protocol/close-codes';
import { CloseCode } from '@tabhold/protocol/close-codes';
import { TabholdError } from '@tabhold/protocol/errors';
import { ENGINE_GOES_ON } from '@tabhold/protocol/executor/control';
import type { BrokerHost, TabGate } from '../browsers/broker-host.ts';
import type { Browser } from '../browsers/browser.ts';
import type { Browsers } from '../browsers/browsers.ts';
import type { Witness } from '../browsers/witness.ts';
import type { LeftoverRecord } from '../store/records.ts';
import { shortId } from '../store/short-id.ts';
import type { Source } from '../store/source.ts';
import type { Report, SessionFeature } from './feature.ts';
import { checkReusable, sessionOptionsOf } from './launch-options.ts';
import { Leftovers } from './leftovers.ts';
import { checkLink, checkRequest, isIsolated, sourceOf } from './new-session.ts';
import { createContext } from './place.ts';
import { Session, type SessionParts } from './session.ts';
import { adoptTab, makeTab } from './tabs.ts';

const MAX_SESSIONS = 500;

export type Created = Report & { session: Session };

/** Makes, finds and ends sessions. `ended` is emitted also for one whose making failed half-way. */
export class Sessions extends EventEmitter<{ created: [Session]; ended: [Session]; moved: [Session] }> {
  readonly leftovers: Leftovers;
  readonly #browsers: Browsers;
  readonly #parts: SessionParts;
  readonly #sessionsById = new Map<string, Session>();
  readonly #unfinishedIds = new Set<string>();
  readonly #creationsByName = new Map<string, Promise<unknown>>();
  #features: readonly SessionFeature[] = [];

  constructor(browsers: Browsers, parts: Omit<SessionParts, 'prepare' | 'tabGate' | 'witness'>) {
    super();
    this.#browsers = browsers;
    this.leftovers = new Leftovers(browsers, parts.records);
    const prepare = async (session: Session): Promise<void> => {
      for (const feature of this.#features) await feature.prepare?.(session);
    };
    const tabGate = (session: Session): TabGate | undefined => {
      const gates = this.#features.flatMap((feature) => feature.tabGate?.(session) ?? []);
      if (gates.length === 0) return undefined;
      return async (targetId) => (await Promise.all(gates.map((gate) => gate(targetId)))).every(Boolean);
    };
    const witness = (session: Session): Witness | undefined =>
      this.#features.map((feature) => feature.witness?.(session)).find(Boolean);
    this.#parts = { ...parts, prepare, tabGate, witness };
  }

  /** A session that the last daemon was still making is undone. */
  load(features: readonly SessionFeature[]): void {
    this.#features = features;
    const { records } = this.#parts;
    const halfMade = records.halfMadeSessions();
    for (const record of records.sessions()) {
      const session = new Session(record, this.#browsers.get(record.browserId) as Browser, this.#parts);
      if (!halfMade.includes(record.id)) {
        this.#sessionsById.set(record.id, session);
        continue;
      }
      records.attempt(() => records.deleteSession(session.leftover()));
      session.report('session.ended', { name: session.name, cause: 'the daemon ended while it was being made' });
      session.leaveBrowser();
      session.browser.removeSession(session.id);
    }
    this.leftovers.load();
  }

  all(): Session[] {
    return [...this.#sessionsById.values()];
  }

  /** By id or name; `-` is the only session. */
  find(idOrName: string): Session {
    const sessions = this.all();
    const found = idOrName === '-' && sessions.length === 1 ? sessions[0] : this.lookUp(idOrName);
    if (found) return found;
    const list = sessions.map(({ id, name }) => (name ? `${id} (${name})` : id)).join(', ');
    if (sessions.length === 0) {
      throw new TabholdError('session_not_found', 'There is no session.', { fix: 'Run `tabhold session new`.' });
    }
    const fix = 'Name one with -s, or set TABHOLD_SESSION.';
    if (idOrName === '-') throw new TabholdError('usage', `There are several sessions: ${list}.`, { fix });
    // What was given may be a facade URL.
    const given = /^[^/:]{1,64}$/.test(idOrName) ? `"${idOrName}"` : 'of that name';
    throw new TabholdError('session_not_found', `There is no session ${given}. There are: ${list}.`, { fix });
  }

  /** Like `find`, but also of an ended session whose runs are still kept. */
  idOf(idOrName: string): string {
    return this.lookUp(idOrName)?.id ?? this.#parts.records.endedSession(idOrName) ?? this.find(idOrName).id;
  }

  lookUp(idOrName: string): Session | undefined {
    return this.#sessionsById.get(idOrName) ?? this.all().find(({ name }) => name === idOrName);
  }

  async sourceFor(request: NewSession, signal: AbortSignal): Promise<Source> {
    return request.backend === 'extension'
      ? this.#browsers.extension.choose(request.browser, signal)
      : sourceOf(request);
  }

  /** Requests for one name take turns, so that with `reuse` they all get the same session. */
  async create(request: NewSession, signal: AbortSignal): Promise<Created> {
    checkRequest(request);
    for (const feature of this.#features) feature.check?.(request);
    const { name } = request;
    if (name === undefined) return this.#create(request, signal);
    while (this.#creationsByName.has(name)) await this.#creationsByName.get(name)?.catch(() => {});
    const creation = this.#createNamed(name, request, signal).finally(() => this.#creationsByName.delete(name));
    this.#creationsByName.set(name, creation);
    return creation;
  }

  /** Closes the tabs that it opened, unless `keepTabs`. It ends even if its browser cannot be reached. */
  async end(session: Session, { keepTabs, cause }: { keepTabs: boolean; cause: string }): Promise<EndedSession> {
    const { id, name } = session;
    const { records } = this.#parts;
    const left = (): LeftoverRecord => ({ ...session.leftover(), ...(keepTabs && { tabs: [], contextId: null }) });
    if (this.#sessionsById.get(id) !== session && !this.#unfinishedIds.has(id)) return { id, name, notices: [] };
    // The row goes first: if it cannot, nothing has been lost. But a half-made session has nothing to lose.
    if (this.#unfinishedIds.delete(id)) records.attempt(() => records.deleteSession(left()));
    else records.deleteSession(left());
    this.#sessionsById.delete(id);
    const hasEngineAtWork = [...session.bridges].some(
      (bridge) => bridge.protocol === 'playwright' && bridge.pending() > 0,
    );
    const closing = session.close({ code: CloseCode.sessionEnded, reason: `the session was ended: ${cause}` });
    this.emit('ended', session);
    await Promise.all([closing, session.relocation]);

    const fate = await this.leftovers.clear(session, left(), { wait: !keepTabs });
    const notices = fate ? [`Its tabs ${fate}`] : [];
    if (hasEngineAtWork && session.browser.link.engines && session.browser.state !== 'ready')
      notices.push(ENGINE_GOES_ON);
    session.report('session.ended', { name, cause, keepTabs, notices });
    return { id, name, notices: [...notices, ...(await this.#browsers.releaseIfUnused(session.browser))] };
  }

  /** For a daemon that is stopping: sessions stay stored. */
  async close(closeReason: CloseReason): Promise<void> {
    this.leftovers.stop();
    for (const session of this.all()) session.save();
    await Promise.all(this.all().map((session) => session.close(closeReason)));
  }

  async #createNamed(name: string, request: NewSession, signal: AbortSignal): Promise<Created> {
    const existing = this.lookUp(name);
    if (!existing) return this.#create(request, signal);
    if (!request.reuse) {
      throw new TabholdError('conflict', `There is already a session named "${name}".`, {
        fix: 'Pass --reuse to get it, or choose another name.',
      });
    }
    checkReusable(request, existing.record, existing.browser.record.source);
    const { engine = existing.options.engine, ttlMs = existing.options.ttlMs } = request;
    existing.touch();
    existing.update({ options: { ...existing.options, engine, ttlMs } });
    return this.#gather(existing, (feature) => feature.reusing?.(existing, request, signal));
  }

  async #gather(
    session: Session,
    ask: (feature: SessionFeature) => ReturnType<NonNullable<SessionFeature['creating']>> | undefined,
  ): Promise<Created> {
    const reports: Report[] = [];
    for (const feature of this.#features) reports.push((await ask(feature)) ?? { notices: [] });
    const notices = [session.browser.link.notice ?? [], ...reports.map((report) => report.notices)].flat();
    return { session, loaded: reports.find(({ loaded }) => loaded)?.loaded, notices };
  }

  async #create(request: NewSession, signal: AbortSignal): Promise<Created> {
    // A clone is signed in, so it must not be seen at another address than its original.
    if (request.from !== undefined) request.proxy ??= this.find(request.from).options.proxy;
    const source = await this.sourceFor(request, signal);
    return this.#browsers.hold(source, signal, async (browser, broker) => {
      checkLink(request, browser.link);
      const session = await this.#begin(request, browser, broker);
      let created: Created;
      try {
        await browser.patiently(async () => {
          const { tab } = request;
          const prepared = await session.prepared();
          for (const feature of this.#features) feature.beginning?.(session, request);
          const gaining = tab === undefined ? makeTab(session, prepared) : adoptTab(session, tab);
          // A tab that comes after the session has failed would be nobody's.
          await Promise.all([gaining, prepared.warm()]).finally(() => gaining);
        });
        created = await this.#gather(session, (feature) => feature.creating?.(session, request));
        signal.throwIfAborted();
        this.#parts.records.finishSession(session.id);
      } catch (error) {
        await this.end(session, { keepTabs: false, cause: 'it could not be made' }).catch(() => {});
        throw error;
      }
      this.#unfinishedIds.delete(session.id);
      this.#sessionsById.set(session.id, session);
      session.report('session.created', { name: session.name });
      this.emit('created', session);
      return created;
    });
  }

  /** A stored session with its context and no tab yet. */
  async #begin(request: NewSession, browser: Browser, broker: BrokerHost): Promise<Session> {
    if (this.#sessionsById.size + this.#unfinishedIds.size >= MAX_SESSIONS) {
      throw new TabholdError('limit_reached', `There are already ${MAX_SESSIONS} sessions.`, {
        fix: 'End some with `tabhold session end` or `tabhold session prune`.',
      });
    }
    const { allTabs = false, captureDownloads = false, pipelineInput = false, engine, restore, ttlMs } = request;
    const options = { allTabs, captureDownloads, pipelineInput, engine, restore, ttlMs, ...sessionOptionsOf(request) };
    const contextId = isIsolated(request) ? await createContext(browser, broker, options) : null;
    const { records } = this.#parts;
    const record = {
      id: shortId((id) => this.#unfinishedIds.has(id) || Boolean(this.lookUp(id) ?? records.endedSession(id))),
      name: request.name ?? null,
      secret: randomBytes(24).toString('base64url'),
      browserId: browser.id,
      options,
      contextId,
      currentTab: null,
      port: null,
      createdAt: Date.now(),
      usedAt: Date.now(),
      closedTabs: [],
      warnings: [],
    };
    try {
      records.addSession(record);
    } catch (error) {
      if (contextId) broker.call('Target.disposeBrowserContext', { browserContextId: contextId }).catch(() => {});
      throw error;
    }
    this.#unfinishedIds.add(record.id);
    return new Session(record, browser, this.#parts);
  }
}
