import type { FollowUps } from '@tabhold/broker/rule';
import type { Command } from '@tabhold/broker/state';
import type { CapturedState, LoadOutcome, SaveRequest } from '@tabhold/protocol/api/logins';
import type { NewSession } from '@tabhold/protocol/api/sessions';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Logger } from 'pino';
import type { BrokerHost } from '../browsers/broker-host.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { type Applied, apply } from './apply.ts';
import { type Captured, capture } from './capture.ts';
import { type Checkpoint, readCheckpoint } from './checkpoint.ts';
import { Checkpointer } from './checkpointer.ts';
import type { Covered, Source } from './coverage.ts';
import { Given, identityOf } from './given.ts';
import { Loads } from './loads.ts';
import { LoginFiles } from './login-files.ts';
import { readState, sourceOf } from './read-state.ts';
import { originOf } from './sites.ts';
import { ownTabs } from './storage-access.ts';

/** Past this, the origins that were visited first are forgotten. */
const MAX_VISITED = 2000;
const COOKIE_COMMANDS = [
  'Storage.setCookies',
  'Storage.clearCookies',
  'Storage.clearDataForOrigin',
  'Network.setCookie',
  'Network.setCookies',
  'Network.deleteCookies',
  'Network.clearBrowserCookies',
];

/** Saves and loads sessions' logins, and keeps a checkpoint for each session that has `--restore auto`. */
export class Logins {
  readonly #sessions: Sessions;
  readonly #files: LoginFiles;
  readonly #given: Given;
  readonly #loads: Loads;
  readonly #log: Logger;
  readonly #followed = new WeakSet<Session>();
  readonly #visitedById = new Map<string, Set<string>>();
  readonly #checkpointersById = new Map<string, Checkpointer>();
  readonly #movingIds = new Set<string>();

  constructor(sessions: Sessions, stateFolder: string, log: Logger) {
    this.#sessions = sessions;
    this.#files = new LoginFiles(stateFolder);
    this.#given = new Given(this.#files);
    this.#loads = new Loads(this.#files, (session, state) => this.apply(session, state));
    this.#log = log;
    sessions.on('created', (session) => this.follow(session));
    sessions.on('ended', ({ id }) => this.#forget(id));
  }

  async start(): Promise<void> {
    for (const id of this.#files.sessionIds()) if (this.#sessions.lookUp(id)?.id !== id) this.#forget(id);
    for (const session of this.#sessions.all()) this.follow(session);
  }

  prepare(session: Session): Promise<void> {
    return this.#loads.written(session);
  }

  async stop(): Promise<void> {
    this.#loads.stop();
    for (const id of this.#checkpointersById.keys()) this.#stopCheckpoints(id);
  }

  /** Has a broker tell of the commands by which clients change cookies. */
  addRules(broker: BrokerHost): void {
    const changed = (_result: unknown, _params: unknown, { client }: Command): void =>
      this.#checkpointersById.get(client.session.id)?.cookiesChanged();
    const followUps: FollowUps = Object.fromEntries(COOKIE_COMMANDS.map((method) => [method, changed]));
    broker.core.rules.add({ rules: {}, followUps });
  }

  async capture(session: Session, request: SaveRequest = {}): Promise<Captured> {
    await session.ready();
    await this.#loads.written(session);
    this.#noteTabs(session);
    const visited = [...this.#visitedBy(session)];
    const captured = await capture(session, visited, request);
    if (visited.length >= MAX_VISITED) {
      captured.notices.push(`Only the last ${MAX_VISITED} origins that the session visited were looked at.`);
    }
    return captured;
  }

  /** As it goes into a file. */
  async save(session: Session, request: SaveRequest): Promise<CapturedState> {
    const { state: all, ...missing } = await this.capture(session, request);
    // Other tabs, such as a blank one, are not opened from a file.
    const { cookies, origins, frames } = all;
    const state = { cookies, origins, frames, tabs: all.tabs.filter(({ url }) => originOf(url)) };
    session.checkOpen();
    this.#attempt(() => this.#given.saved(session, identityOf(readState(state).state)));
    return { state, ...missing };
  }

  /** What `--state` or `--from` asks a session to start with. */
  async requested({ state, from }: Pick<NewSession, 'state' | 'from'>): Promise<Source | undefined> {
    if (from === undefined) return state === undefined ? undefined : sourceOf(state);
    const original = this.#sessions.find(from);
    const { state: captured, notices } = await this.capture(original);
    return { state: { ...captured, identity: original.id }, notices, invalid: 0 };
  }

  /** With `replace`, the context is to hold exactly the state for the sites that the state covers. */
  async apply(session: Session, state: Covered, { replace = false } = {}): Promise<Applied> {
    this.#noteVisits(
      session,
      state.origins.map(({ origin }) => origin),
    );
    const known = this.#sessions.lookUp(session.id);
    const hasNewContext = known !== session && session.contextId !== null;
    const applied = await apply(session, state, replace && !hasNewContext);
    this.#attempt(() => {
      if (state.identity) this.#given.loaded(session, state.identity);
      else if (known && known !== session) this.#given.carried(known, session);
    });
    return applied;
  }

  /** Adds a state to a live session, and opens its tabs. */
  load(session: Session, source: Source): Promise<LoadOutcome> {
    return this.#loads.load(session, source);
  }

  unfinishedLoad(session: Session): Promise<unknown> | undefined {
    return this.#loads.unfinished(session);
  }

  /** Whether it is the last state that the session was given, or was saved from it since. */
  wasGiven(session: Session, { identity = '' }: Covered): boolean {
    return this.#given.identitiesOf(session).includes(identity);
  }

  checkpoint({ id }: Session): Checkpoint | undefined {
    return readCheckpoint(this.#files, id);
  }

  /** Starts keeping a checkpoint, or stops and removes it, as the session's `restore` option now says. */
  follow(session: Session): void {
    const { id } = session;
    if (!this.#followed.has(session)) {
      this.#followed.add(session);
      this.#loads.follow(session);
      // The tabs of a session that has ended can still navigate, until they are closed.
      session.on('visited', () => this.#sessions.lookUp(id) && this.#noteTabs(session));
      session.on('options', () => this.#sessions.lookUp(id) && this.follow(session));
    }
    this.#noteTabs(session);
    if (session.options.restore !== 'auto') {
      this.#stopCheckpoints(id);
      for (const name of ['cookies', 'storage'] as const) this.#attempt(() => this.#files.remove(id, name));
    } else if (!this.#checkpointersById.has(id) && !this.#movingIds.has(id)) {
      const visited = {
        all: () => [...this.#visitedBy(session)],
        add: (origins: string[]) => this.#noteVisits(session, origins),
      };
      this.#checkpointersById.set(id, new Checkpointer(session, this.#files, visited));
    }
  }

  /** Meanwhile the checkpoint stays as it is: a browser that has not been given the logins yet must not replace it. */
  async whileMoving<T>(moving: Session, work: () => Promise<T>): Promise<T> {
    const { id } = moving;
    this.#movingIds.add(id);
    this.#stopCheckpoints(id);
    try {
      await this.#loads.quiet(moving);
      return await work();
    } finally {
      this.#movingIds.delete(id);
      const session = this.#sessions.lookUp(id);
      if (session) this.follow(session);
      else this.#forget(id);
    }
  }

  #noteTabs(session: Session): void {
    this.#noteVisits(
      session,
      ownTabs(session).flatMap(({ info }) => originOf(info.url) ?? []),
    );
    this.#checkpointersById.get(session.id)?.cookiesChanged();
  }

  /** Chromium cannot list the origins that store something, so each session remembers where it has been. */
  #noteVisits(session: Session, origins: string[]): void {
    const visited = this.#visitedBy(session);
    const news = origins.filter((origin) => !visited.has(origin));
    if (news.length === 0) return;
    for (const origin of news) {
      visited.add(origin);
      this.#checkpointersById.get(session.id)?.originChanged(origin, { databases: true });
    }
    for (const oldest of visited) if (visited.size > MAX_VISITED) visited.delete(oldest);
    this.#attempt(() => this.#files.write(session.id, 'visited', [...visited]));
  }

  #visitedBy({ id }: Session): Set<string> {
    const visited = this.#visitedById.get(id) ?? new Set(this.#files.read(id, 'visited'));
    this.#visitedById.set(id, visited);
    return visited;
  }

  #stopCheckpoints(id: string): void {
    this.#checkpointersById.get(id)?.stop();
    this.#checkpointersById.delete(id);
  }

  #forget(id: string): void {
    this.#stopCheckpoints(id);
    this.#visitedById.delete(id);
    this.#loads.forget(id);
    this.#attempt(() => this.#files.remove(id));
  }

  /** For a write that no command waits for. A full disk must not stop the session. */
  #attempt(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.#log.warn(TabholdError.from(error).message);
    }
  }
}
