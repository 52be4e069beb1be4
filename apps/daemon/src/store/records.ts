import type { Marks } from '@tabhold/liveness/classify';
import type { EngineChoice, RestoreChoice } from '@tabhold/protocol/api/sessions';
import type { Logger } from 'pino';
import type { LaunchedSource, Source } from './source.ts';
import type { Store } from './store.ts';

export interface Identity extends Marks {
  product: string;
  userAgent: string;
}

export interface BrowserRecord {
  id: string;
  source: Source;
  /** Null until it has been reached once. */
  identity: Identity | null;
  goneCause: string | null;
}

export interface SessionOptions {
  allTabs: boolean;
  captureDownloads: boolean;
  pipelineInput: boolean;
  /** Missing means `on`. */
  readAhead?: 'on' | 'off';
  /** A URL, with its credentials. */
  proxy?: string;
  /** It was launched with extensions, and sees their workers. */
  extensions?: boolean;
  /** Missing means `auto`. */
  engine?: EngineChoice;
  /** How long it may go unused. Null: for ever. Missing: the default. */
  ttlMs?: number | null;
  /** Missing means `off`. */
  restore?: RestoreChoice;
  /** Whether it was made with a context of its own. Missing until it first changes browser. */
  madeIsolated?: boolean;
  /** How a browser is launched for it, once it has left one that was. */
  launch?: LaunchedSource;
}

export interface SessionRecord {
  id: string;
  name: string | null;
  secret: string;
  browserId: string;
  options: SessionOptions;
  contextId: string | null;
  /** It stays when that tab closes, so that no other tab takes its place unasked. */
  currentTab: string | null;
  port: number | null;
  createdAt: number;
  usedAt: number;
  closedTabs: ClosedTab[];
  /** For its next run. */
  warnings: string[];
}

export interface TabRecord {
  targetId: string;
  opened: boolean;
  url: string;
  title: string;
  /** Why its URL must not be loaded again: its page answered a POST, or it is in a context that a client made. */
  origin: 'post' | 'client' | null;
  /** What is still to be done to it: to load `url`, which it does not show yet, or to thaw it after a failed move. */
  due: 'load' | 'thaw' | null;
}

/** What is to be closed in a browser for a session that is not, or no longer, there. */
export interface LeftoverRecord {
  sessionId: string;
  browserId: string;
  contextId: string | null;
  tabs: string[];
  since: number;
}

export interface ClosedTab extends TabRecord {
  closedAt: number;
  /** The browser closed it as it quit. */
  withBrowser?: boolean;
}

type Row<T, Encoded extends keyof T, As> = Omit<T, Encoded> & Record<Encoded, As>;

type SessionRow = Row<SessionRecord, 'options' | 'closedTabs' | 'warnings', string>;

function rowOf({ options, closedTabs, warnings, ...plain }: SessionRecord): SessionRow {
  const json = JSON.stringify;
  return { ...plain, options: json(options), closedTabs: json(closedTabs), warnings: json(warnings) };
}

/** The rows of browsers, sessions and tabs. A write that fails throws `storage_error`. */
export class Records {
  constructor(
    private readonly store: Store,
    private readonly log: Logger,
  ) {}

  /** For a write that no caller waits on: on a full disk, open bridges go on from what is in memory. */
  attempt(write: () => void): void {
    try {
      write();
    } catch (err) {
      this.log.error({ err }, 'a change was not stored, and will not survive a restart');
    }
  }

  browsers(): BrowserRecord[] {
    return this.#all<Row<BrowserRecord, 'source' | 'identity', string>>(
      'SELECT id, source, identity, gone_cause AS goneCause FROM browsers ORDER BY rowid',
    ).map((row) => ({ ...row, source: this.store.parse(row.source), identity: this.store.parse(row.identity) }));
  }

  saveBrowser(record: BrowserRecord): void {
    this.#run(
      `INSERT INTO browsers VALUES (:id, :source, :identity, :goneCause)
       ON CONFLICT DO UPDATE SET source = :source, identity = :identity, gone_cause = :goneCause`,
      { ...record, source: JSON.stringify(record.source), identity: JSON.stringify(record.identity) },
    );
  }

  deleteBrowser(id: string): void {
    this.#run('DELETE FROM browsers WHERE id = :id', { id });
  }

  /** Values are JSON text. */
  linkMemory(browserId: string): Map<string, string> {
    const sql = 'SELECT key, value FROM link_memory WHERE browser_id = ?';
    return new Map(this.#all<{ key: string; value: string }>(sql, browserId).map(({ key, value }) => [key, value]));
  }

  saveLinkMemory(browserId: string, key: string, value: string): void {
    this.#run('INSERT OR REPLACE INTO link_memory VALUES (:browserId, :key, :value)', { browserId, key, value });
  }

  sessions(): SessionRecord[] {
    return this.#all<SessionRow>(
      `SELECT id, name, secret, browser_id AS browserId, options, context_id AS contextId, current_tab AS currentTab,
              port, created_at AS createdAt, used_at AS usedAt, closed_tabs AS closedTabs, warnings
       FROM sessions ORDER BY created_at`,
    ).map((row) => ({
      ...row,
      options: this.store.parse(row.options),
      closedTabs: this.store.parse(row.closedTabs),
      warnings: this.store.parse(row.warnings),
    }));
  }

  /** It counts as half-made until `finishSession`. */
  addSession(record: SessionRecord): void {
    this.#run(
      `INSERT INTO sessions VALUES (:id, :name, :secret, :browserId, :options, :contextId, :currentTab, :port,
                                    :createdAt, :usedAt, :closedTabs, :warnings, 1)`,
      rowOf(record),
    );
  }

  finishSession(id: string): void {
    this.#run('UPDATE sessions SET half_made = 0 WHERE id = :id', { id });
  }

  halfMadeSessions(): string[] {
    return this.#all<{ id: string }>('SELECT id FROM sessions WHERE half_made').map(({ id }) => id);
  }

  updateSession(record: SessionRecord): void {
    this.#run(
      `UPDATE sessions SET options = :options, current_tab = :currentTab, port = :port, used_at = :usedAt,
                           closed_tabs = :closedTabs, warnings = :warnings WHERE id = :id`,
      rowOf(record),
    );
  }

  /** Its browser, context and tabs change together or not at all, and what it leaves is then left over. */
  moveSession(record: SessionRecord, tabs: Iterable<TabRecord>, left: LeftoverRecord): void {
    this.store.write(() => {
      this.saveLeftover(left);
      this.deleteLeftover({ sessionId: record.id, browserId: record.browserId });
      this.updateSession(record);
      this.#run('UPDATE sessions SET browser_id = :browserId, context_id = :contextId WHERE id = :id', rowOf(record));
      this.#run('DELETE FROM tabs WHERE session_id = :id', { id: record.id });
      for (const tab of tabs) this.saveTab(record.id, tab);
    });
  }

  /** Its runs stay, and with them its id and name. */
  deleteSession(left: LeftoverRecord): void {
    const id = left.sessionId;
    this.store.write(() => {
      this.saveLeftover(left);
      this.#run(
        `INSERT INTO ended_sessions (id, name, ended_at) SELECT id, name, :now FROM sessions
         WHERE id = :id AND EXISTS (SELECT 1 FROM runs WHERE session_id = :id)`,
        { id, now: Date.now() },
      );
      this.#run('DELETE FROM sessions WHERE id = :id', { id });
    });
  }

  /** Never the place where a session is stored to be. */
  leftovers(): LeftoverRecord[] {
    return this.#all<Row<LeftoverRecord, 'tabs', string>>(
      `SELECT session_id AS sessionId, browser_id AS browserId, context_id AS contextId, tabs, since FROM leftovers
       WHERE (session_id, browser_id) NOT IN (SELECT id, browser_id FROM sessions)`,
    ).map((row) => ({ ...row, tabs: this.store.parse(row.tabs) }));
  }

  saveLeftover(left: LeftoverRecord): void {
    const sql = 'INSERT OR REPLACE INTO leftovers VALUES (:sessionId, :browserId, :contextId, :tabs, :since)';
    this.#run(sql, { ...left, tabs: JSON.stringify(left.tabs) });
  }

  deleteLeftover(left: Pick<LeftoverRecord, 'sessionId' | 'browserId'>): void {
    this.#run('DELETE FROM leftovers WHERE session_id = :sessionId AND browser_id = :browserId', left);
  }

  /** The id of the latest ended session of that id or name that still has runs. */
  endedSession(idOrName: string): string | undefined {
    const sql = 'SELECT id FROM ended_sessions WHERE ? IN (id, name) ORDER BY seq DESC LIMIT 1';
    return this.#all<{ id: string }>(sql, idOrName)[0]?.id;
  }

  tabs(sessionId: string): TabRecord[] {
    return this.#all<Row<TabRecord, 'opened', number>>(
      'SELECT target_id AS targetId, opened, url, title, origin, due FROM tabs WHERE session_id = ? ORDER BY rowid',
      sessionId,
    ).map((row) => ({ ...row, opened: row.opened === 1 }));
  }

  saveTab(sessionId: string, tab: TabRecord): void {
    this.#run(
      `INSERT INTO tabs VALUES (:targetId, :sessionId, :opened, :url, :title, :origin, :due)
       ON CONFLICT DO UPDATE SET session_id = :sessionId, opened = :opened, url = :url, title = :title,
                                 origin = :origin, due = :due`,
      { ...tab, sessionId, opened: Number(tab.opened) },
    );
  }

  deleteTab(sessionId: string, targetId: string): void {
    this.#run('DELETE FROM tabs WHERE target_id = :targetId AND session_id = :sessionId', { sessionId, targetId });
  }

  #all<T>(sql: string, ...values: string[]): T[] {
    return this.store.db.prepare<string[], T>(sql).all(...values);
  }

  #run(sql: string, values: object): void {
    this.store.write(() => this.store.db.prepare(sql).run(values));
  }
}
