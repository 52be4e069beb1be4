import { createHash } from 'node:crypto';
import type { Run, RunStatus, RunSummary } from '@tabhold/protocol/api/runs';
import type { Script } from '@tabhold/protocol/executor/control';
import { KEPT_BYTES, KEPT_RUNS } from '@tabhold/protocol/executor/limits';
import { headlineOf, withoutPasswords } from '@tabhold/protocol/redact';
import type { Statement } from 'better-sqlite3';
import type { Store } from '../store/store.ts';
import type { NewRun } from './live-run.ts';

interface Row {
  id: string;
  session_id: string;
  key: string | null;
  status: RunStatus;
  created_at: number;
  duration_ms: number | null;
  error: string | null;
}

const SUMMARY = 'id, session_id, key, status, created_at, duration_ms, error';

/** The name of a row's session, which may have ended. */
const SESSION_NAME = `coalesce((SELECT name FROM sessions WHERE sessions.id = session_id),
  (SELECT name FROM ended_sessions WHERE ended_sessions.id = session_id))`;

type Work = Pick<Script, 'code' | 'args'>;

/** The same for the same work, in whatever order its arguments were given. */
export function textOf({ code, args = {} }: Work): string {
  return [
    code,
    ...Object.entries(args)
      .map((arg) => JSON.stringify(arg))
      .sort(),
  ].join('\0');
}

export function hashOf(work: Work): string {
  return createHash('sha256').update(textOf(work)).digest('base64');
}

/** The tables of runs, their keys, and executors. A script's text is kept only until its run has finished. */
export class RunRecords {
  readonly #statementsBySql = new Map<string, Statement>();

  constructor(private readonly store: Store) {}

  add({ id, sessionId, key, createdAt, script }: NewRun, requestId: string | undefined): void {
    this.store.write(() => {
      this.#sql(
        "INSERT INTO runs (id, session_id, key, request_id, status, created_at, script) VALUES (?, ?, ?, ?, 'queued', ?, ?)",
      ).run(id, sessionId, key, requestId ?? null, createdAt, JSON.stringify(script));
      if (key !== null) this.#sql('INSERT INTO run_keys VALUES (?, ?, ?, ?)').run(sessionId, key, hashOf(script), id);
    });
  }

  /** `newSocket` is that of an executor which is given its first run. */
  markRunning(id: string, sessionId: string, newSocket: string | false): void {
    this.store.write(() => {
      if (newSocket) this.saveExecutor(sessionId, newSocket, null);
      this.#sql("UPDATE runs SET status = 'running' WHERE id = ?").run(id);
    });
  }

  markQueued(id: string): void {
    this.store.write(() => this.#sql("UPDATE runs SET status = 'queued' WHERE id = ?").run(id));
  }

  /** A run that never started gives its key back, so that the same request can be made again. */
  finish(run: Run, started: boolean): void {
    const { id, sessionId, key, status, durationMs, error, value, hasValue, output, warnings, notes, files } = run;
    const result = JSON.stringify({ value, hasValue, output, warnings, notes, files });
    const size = files.reduce((sum, file) => sum + file.size, Buffer.byteLength(result));
    this.store.write(() => {
      this.#sql(
        'UPDATE runs SET status = ?, duration_ms = ?, size = ?, error = ?, script = NULL, result = ? WHERE id = ?',
      ).run(status, durationMs, size, error && JSON.stringify(error), result, id);
      if (key !== null && !started)
        this.#sql('DELETE FROM run_keys WHERE session_id = ? AND key = ?').run(sessionId, key);
    });
  }

  finished(id: string): Run | undefined {
    const row = this.#sql(`SELECT ${SUMMARY}, result FROM runs WHERE id = ? AND result IS NOT NULL`).get(id) as
      | (Row & { result: string })
      | undefined;
    if (!row) return undefined;
    // What an earlier release stored has its credentials in, and no notes.
    const result = this.store.parse<Omit<Run, keyof RunSummary>>(row.result);
    return {
      ...this.#summaryOf(row, withoutPasswords),
      ...result,
      warnings: result.warnings.map(withoutPasswords),
      notes: result.notes ?? [],
    };
  }

  /** Oldest first. */
  unfinished(sessionId: string): (NewRun & { status: 'queued' | 'running' })[] {
    const rows = this.#sql(
      `SELECT ${SUMMARY}, script FROM runs WHERE session_id = ? AND status IN ('queued', 'running') ORDER BY seq`,
    ).all(sessionId) as (Row & { status: 'queued' | 'running'; script: string })[];
    return rows.map(({ id, key, created_at, status, script }) => {
      return { id, sessionId, key, createdAt: created_at, status, script: this.store.parse(script) };
    });
  }

  /** Others than a run's caller read these, so each error is cut to its headline. `text` narrows them. */
  list(sessionId: string | undefined, limit: number, { text = '', offset = 0 } = {}): RunSummary[] {
    const rows = this.#sql(`
      SELECT ${SUMMARY} FROM runs
      WHERE session_id = coalesce(?, session_id)
        AND instr(lower(concat_ws(' ', id, key, status, error, session_id, ${SESSION_NAME})), lower(?))
      ORDER BY seq DESC LIMIT ? OFFSET ?`).all(sessionId ?? null, text, limit, offset);
    return (rows as Row[]).map((row) => this.#summaryOf(row, headlineOf));
  }

  sessionNameOf(id: string): string | null {
    return this.#sql(`SELECT ${SESSION_NAME} FROM runs WHERE id = ?`).pluck().get(id) as string | null;
  }

  idOfRequest(requestId: string): string | undefined {
    return this.#sql('SELECT id FROM runs WHERE request_id = ?').pluck().get(requestId) as string | undefined;
  }

  useOfKey(sessionId: string, key: string): { runId: string; codeHash: string } | undefined {
    const sql = 'SELECT run_id AS runId, code_hash AS codeHash FROM run_keys WHERE session_id = ? AND key = ?';
    return this.#sql(sql).get(sessionId, key) as { runId: string; codeHash: string } | undefined;
  }

  /** Returns the ids of the runs that it deleted. */
  prune(sessionId: string): string[] {
    const statement = this.#sql(`
      DELETE FROM runs WHERE seq IN (
        SELECT seq FROM (
          SELECT seq, row_number() OVER newest AS place, sum(size) OVER newest AS bytes FROM runs
          WHERE session_id = ? AND status NOT IN ('queued', 'running') WINDOW newest AS (ORDER BY seq DESC)
        ) WHERE place > ${KEPT_RUNS} OR (place > 1 AND bytes > ${KEPT_BYTES})
      ) RETURNING id`);
    return this.store.write(() => statement.pluck().all(sessionId) as string[]);
  }

  /** For a session that has ended, and so no longer has its keys. */
  lastWithKey(sessionId: string, key: string): string | undefined {
    const statement = this.#sql('SELECT id FROM runs WHERE session_id = ? AND key = ? ORDER BY seq DESC LIMIT 1');
    return statement.pluck().get(sessionId, key) as string | undefined;
  }

  /**
   * Ended sessions share the limits of one session, the last to end coming first. Those that ended before `expiry` keep
   * nothing. Returns the runs that it deleted, and the sessions that have none left.
   */
  pruneEnded(expiry: number): { runs: Pick<Row, 'id' | 'session_id'>[]; sessionIds: string[] } {
    const runs = this.#sql(`
      DELETE FROM runs WHERE seq IN (
        SELECT seq FROM (
          SELECT runs.seq, ended_at, row_number() OVER newest AS place, sum(size) OVER newest AS bytes
          FROM runs JOIN ended_sessions AS ended ON ended.id = session_id
          WINDOW newest AS (ORDER BY ended.seq DESC, runs.seq DESC)
        ) WHERE ended_at < ? OR place > ${KEPT_RUNS} OR (place > 1 AND bytes > ${KEPT_BYTES})
      ) RETURNING id, session_id`);
    const sessions = this.#sql('DELETE FROM ended_sessions WHERE id NOT IN (SELECT session_id FROM runs) RETURNING id');
    return this.store.write(() => ({
      runs: runs.all(expiry) as Row[],
      sessionIds: sessions.pluck().all() as string[],
    }));
  }

  /** Those that a daemon was killed with, just as their session ended. */
  deleteAbandoned(): void {
    const sql = 'DELETE FROM runs WHERE result IS NULL AND session_id IN (SELECT id FROM ended_sessions)';
    this.store.write(() => this.#sql(sql).run());
  }

  executorOf(sessionId: string): { socket: string; lostCause: string | null } | undefined {
    const statement = this.#sql('SELECT socket, lost_cause AS lostCause FROM executors WHERE session_id = ?');
    return statement.get(sessionId) as { socket: string; lostCause: string | null } | undefined;
  }

  saveExecutor(sessionId: string, socket: string, lostCause: string | null): void {
    this.store.write(() => this.#sql('REPLACE INTO executors VALUES (?, ?, ?)').run(sessionId, socket, lostCause));
  }

  forgetExecutor(sessionId: string): void {
    this.store.write(() => this.#sql('DELETE FROM executors WHERE session_id = ?').run(sessionId));
  }

  #summaryOf(row: Row, redact: (message: string) => string): RunSummary {
    const error = this.store.parse<RunSummary['error']>(row.error);
    return {
      id: row.id,
      sessionId: row.session_id,
      key: row.key,
      status: row.status,
      error: error && { ...error, message: redact(error.message) },
      createdAt: new Date(row.created_at).toISOString(),
      durationMs: row.duration_ms,
    };
  }

  #sql(text: string): Statement {
    const statement = this.#statementsBySql.get(text) ?? this.store.db.prepare(text);
    this.#statementsBySql.set(text, statement);
    return statement;
  }
}
