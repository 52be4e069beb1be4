import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { hostname } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { Run, RunSummary, StartRun } from '@tabhold/protocol/api/runs';
import { TabholdError } from '@tabhold/protocol/errors';
import { DEFAULT_TIMEOUT_MS, KEPT_RUNS, MAX_SCRIPT_BYTES } from '@tabhold/protocol/executor/limits';
import { liveViewUrlOf } from '../facade/dashboard-url.ts';
import { playwrightPathFor } from '../facade/playwright-url.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Store } from '../store/store.ts';
import { EndedRuns } from './ended-runs.ts';
import type { ExecutorParts } from './executor-parts.ts';
import { readExecutorCode } from './executor-process.ts';
import { LiveRun } from './live-run.ts';
import { RunQueue } from './run-queue.ts';
import { hashOf, RunRecords, textOf } from './run-records.ts';
import type { ExecutorHealth } from './session-executor.ts';

export interface RunsParts extends Pick<ExecutorParts, 'settings' | 'log' | 'notesOn'> {
  sessions: Sessions;
  store: Store;
  stateFolder: string;
  token: string;
  engines: ExecutorParts['engines'];
}

/** Every session's runs, live or stored. This is where a request that was made before is recognised. */
export class Runs {
  readonly ended: EndedRuns;
  readonly #records: RunRecords;
  readonly #queuesBySession = new Map<string, RunQueue>();
  readonly #code = readExecutorCode();

  constructor(private readonly parts: RunsParts) {
    this.#records = new RunRecords(parts.store);
    this.ended = new EndedRuns(this.#records, join(parts.stateFolder, 'runs'), parts.log);
    parts.sessions.on('ended', ({ id }) => {
      this.#queuesBySession
        .get(id)
        ?.end()
        .then(() => this.ended.prune())
        .catch((err) => parts.log.error({ err }, "a session's executor was not cleared away"))
        .finally(() => this.#queuesBySession.delete(id));
    });
  }

  /** Picks up the executors and runs that an earlier daemon left. */
  async start(): Promise<void> {
    for (const session of this.parts.sessions.all()) this.queueOf(session);
    await this.ended.start();
  }

  get unfinished(): number {
    return this.#queues().reduce((sum, { length }) => sum + length, 0);
  }

  busy(): boolean {
    return this.unfinished > 0;
  }

  /** Leaves the executors and unfinished runs to the next daemon. */
  async stop(): Promise<void> {
    this.ended.stop();
    await Promise.all(this.#queues().map((queue) => queue.release()));
  }

  /** One entry for each living executor. It starts none. */
  async health(): Promise<ExecutorHealth[]> {
    const reports = await Promise.all(this.#queues().map((queue) => queue.executor.health()));
    return reports.filter((report) => report !== null);
  }

  queueOf(session: Session): RunQueue {
    const { settings, log, stateFolder, token, notesOn, engines } = this.parts;
    const folder = join(stateFolder, 'runs', session.id);
    const enginePath = playwrightPathFor(token, session, 'executor');
    const liveViewUrl = (): string => liveViewUrlOf(token, session);
    const parts = {
      session,
      settings,
      log,
      folder,
      enginePath,
      engines,
      liveViewUrl,
      notesOn,
      records: this.#records,
      code: this.#code,
    };
    const queue = this.#queuesBySession.get(session.id) ?? new RunQueue(parts);
    this.#queuesBySession.set(session.id, queue);
    return queue;
  }

  submit(sessionName: string, request: StartRun): { run: LiveRun | Run; repeat: boolean } {
    const knownId = request.requestId && this.#records.idOfRequest(request.requestId);
    if (knownId) return { run: this.find(knownId), repeat: true };
    const session = this.parts.sessions.find(sessionName);
    const { code, filename = 'script', timeoutMs = DEFAULT_TIMEOUT_MS, key = null, args, findTimeoutMs } = request;
    const bytes = Buffer.byteLength(textOf(request));
    if (bytes > MAX_SCRIPT_BYTES) {
      throw new TabholdError(
        'too_large',
        `The script has ${bytes} bytes, over the limit of ${MAX_SCRIPT_BYTES}. It did not run.`,
        { fix: 'Keep data in a file, and read it from the script.' },
      );
    }
    const queue = this.queueOf(session);
    const used = key === null ? undefined : this.#records.useOfKey(session.id, key);
    if (used && used.codeHash !== hashOf(request)) {
      throw new TabholdError(
        'conflict',
        `The run id ${JSON.stringify(key)} was used for other code or args, in run ${used.runId}. This script did not run.`,
        { fix: 'Give this script another --run-id.' },
      );
    }
    if (used) return { run: this.find(key ?? '', session.id), repeat: true };

    const script = { code, filename, timeoutMs, args, findTimeoutMs, cwd: localFolder(request.caller) };
    const id = `r${randomBytes(5).toString('hex')}`;
    const run = queue.add({ id, sessionId: session.id, key, createdAt: Date.now(), script }, request.requestId);
    return { run, repeat: false };
  }

  /** With a session, a key of that session is taken too. */
  find(idOrKey: string, sessionName?: string): LiveRun | Run {
    const sessionId = this.#idOf(sessionName);
    const used = sessionId === undefined ? undefined : this.#records.useOfKey(sessionId, idOrKey);
    const hasEnded = sessionId !== undefined && !this.parts.sessions.lookUp(sessionId);
    const run = this.#get((hasEnded ? this.#records.lastWithKey(sessionId, idOrKey) : used?.runId) ?? idOrKey);
    if (run) return run;
    if (used) {
      throw new TabholdError(
        'run_not_found',
        `${JSON.stringify(idOrKey)} has run, as ${used.runId}, but its result is no longer kept. It was not run again.`,
        { fix: 'To run it again, give it another --run-id.' },
      );
    }
    throw new TabholdError(
      'run_not_found',
      `There is no run ${JSON.stringify(idOrKey)}. A session keeps its last ${KEPT_RUNS}.`,
      { fix: '`tabhold run list` shows them.' },
    );
  }

  list(sessionName: string | undefined, limit: number): RunSummary[] {
    return this.#records.list(this.#idOf(sessionName), limit);
  }

  async cancel(run: LiveRun | Run): Promise<Run> {
    if (!(run instanceof LiveRun)) return run;
    this.#queuesBySession.get(run.view().sessionId)?.cancel(run);
    return run.finished;
  }

  #get(id: string): LiveRun | Run | undefined {
    const unstored = this.#queues().map((queue) => queue.find(id));
    return unstored.find(Boolean) ?? this.#records.finished(id);
  }

  #idOf(sessionName: string | undefined): string | undefined {
    return sessionName === undefined ? undefined : this.parts.sessions.idOf(sessionName);
  }

  #queues(): RunQueue[] {
    return [...this.#queuesBySession.values()];
  }
}

function localFolder(caller: StartRun['caller']): string | null {
  if (caller?.hostname !== hostname() || !isAbsolute(caller.cwd)) return null;
  try {
    return statSync(caller.cwd).isDirectory() ? caller.cwd : null;
  } catch {
    return null;
  }
}
