import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ResetSession, Run, SentFile } from '@tabhold/protocol/api/runs';
import { formatDuration } from '@tabhold/protocol/duration';
import { TabholdError } from '@tabhold/protocol/errors';
import { ENGINE_GOES_ON, failure, type Outcome, WORK_FOLDER } from '@tabhold/protocol/executor/control';
import { MAX_QUEUED_RUNS } from '@tabhold/protocol/executor/limits';
import pTimeout from 'p-timeout';
import { replaceFile } from '../host/replace-file.ts';
import { onDisk } from '../host/storage-error.ts';
import { warningsAbout, withTrouble } from '../sessions/trouble.ts';
import { keepOnlyRuns } from './ended-runs.ts';
import type { ExecutorParts } from './executor-parts.ts';
import { LiveRun, type NewRun } from './live-run.ts';
import { SessionExecutor } from './session-executor.ts';

/** Attempts to start a script on a link that keeps dropping. None of them has sent anything of it. */
const MOST_ATTEMPTS = 3;
/** Playwright answers a click before the download, popup or error that it causes. The notes wait this long for those. */
const EFFECTS_MS = 80;

/** One session's unfinished runs, which its executor is given one at a time, in order. */
export class RunQueue {
  readonly executor: SessionExecutor;
  readonly #runs: LiveRun[] = [];
  /** Results that the database would not take. */
  readonly #unstored = new Map<string, { run: Run; started: boolean }>();
  #state: 'idle' | 'working' | 'closed' = 'working';
  /** A run that has ended, while its tab is asked why. */
  #explaining: { run: LiveRun; outcome: Outcome } | undefined;
  #ending: Promise<void> | undefined;

  constructor(private readonly parts: ExecutorParts) {
    this.executor = new SessionExecutor(parts);
    this.#resume().catch((err) => parts.log.error({ err }, "a session's runs were not picked up"));
  }

  get length(): number {
    return this.#runs.length;
  }

  find(id: string): LiveRun | Run | undefined {
    return this.#runs.find((run) => run.id === id) ?? this.#unstored.get(id)?.run;
  }

  add(origin: NewRun, requestId: string | undefined): LiveRun {
    const [first] = this.#runs;
    if (this.#runs.length >= MAX_QUEUED_RUNS) {
      throw new TabholdError(
        'limit_reached',
        `The session already has ${MAX_QUEUED_RUNS} unfinished runs. This one was not queued.`,
        { fix: `Wait for them, or stop the first with \`tabhold run cancel ${first?.id}\`.` },
      );
    }
    this.parts.records.add(origin, requestId);
    const run = new LiveRun(origin);
    if (first) run.notify(`Queued behind run ${first.id}.`);
    this.#runs.push(run);
    this.parts.session.touch();
    if (this.#state === 'idle') void this.#work();
    return run;
  }

  /** Returns its path. A script that reads it meanwhile sees the old file or the new, never half. */
  receive({ name, base64 }: SentFile): string {
    const path = join(this.parts.folder, WORK_FOLDER, name);
    onDisk(`write ${path}`, () => {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      replaceFile(path, Buffer.from(base64, 'base64'));
    });
    return path;
  }

  cancel(run: LiveRun): void {
    if (run === this.#explaining?.run) this.#finish(run, this.#explaining.outcome);
    else if (!this.executor.cancel(run)) this.#finish(run, notStarted('The run was cancelled'));
  }

  async reset(): Promise<Omit<ResetSession, 'id'>> {
    const cancelled = this.#runs.map(({ id }) => id);
    const notices = this.#runs[0]?.hasFarEngine ? [ENGINE_GOES_ON] : [];
    await this.#cancelAll('the session was reset');
    return { cancelled, notices };
  }

  end(): Promise<void> {
    this.#state = 'closed';
    this.#ending = this.#cancelAll('the session ended').then(() => keepOnlyRuns(this.parts));
    return this.#ending;
  }

  /** For a daemon that is stopping. The runs stay as they are stored, and the next daemon goes on with them. */
  async release(): Promise<void> {
    this.#state = 'closed';
    for (const run of this.#runs.splice(0)) run.emit('released');
    await (this.#ending ?? this.executor.release());
  }

  async #resume(): Promise<void> {
    const { grace } = this.parts.settings;
    const dropped = `The daemon stopped, and the run was dropped after ${formatDuration(grace)} (grace)`;
    for (const origin of this.parts.records.unfinished(this.parts.session.id)) {
      const run = new LiveRun(origin);
      run.status = origin.status;
      this.#runs.push(run);
      // Nobody expects a script to start by itself hours after they queued it.
      if (origin.status === 'queued' && Date.now() - origin.createdAt > grace) {
        this.#finish(run, notStarted(dropped));
      }
    }
    const running = this.#runs.find(({ status }) => status === 'running');
    try {
      const outcome = await this.executor.adopt(running);
      if (running && outcome && !outcome.tryAgain) this.#finish(running, outcome);
      // Now, and not with the next run, which may come when it has long ended with `state` in it.
      await this.#replaceOutdated();
    } finally {
      void this.#work();
    }
  }

  async #work(): Promise<void> {
    if (this.#state === 'closed') return;
    this.#state = 'working';
    for (let [run] = this.#runs; run; [run] = this.#runs) {
      this.#finish(run, await this.#perform(run).catch((thrown) => failure(TabholdError.from(thrown), false)));
    }
    if (this.#state === 'working') this.#state = 'idle';
  }

  async #perform(run: LiveRun): Promise<Outcome> {
    const { executor } = this;
    const { session } = this.parts;
    await this.#replaceOutdated();
    let triedAlone = false;
    const tryAlone = async (): Promise<Outcome | null> => {
      if (triedAlone || session.state === 'ready') return null;
      triedAlone = true;
      return this.#withoutBrowser(run);
    };
    for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
      await session.browser.settled();
      const early = await tryAlone();
      if (early) return early;
      run.notify(session.state === 'waiting' ? 'Waiting for the browser.' : null);
      // Side by side, since either may take a while. A browser that has gone needs no executor.
      const ready = session.browser.patiently(() => this.#prepare(run)).catch(asUnavailable);
      try {
        await Promise.all([ready, session.state === 'browser_gone' || executor.start()]);
      } catch (thrown) {
        const late = await tryAlone();
        if (late) return late;
        throw thrown;
      }
      run.ended.throwIfAborted();
      run.notify(null);
      this.#storeBacklog();
      const tab = session.record.currentTab ?? '';
      const { browser } = session;
      const since = Date.now();
      const outcome = await executor.execute(run);
      const missedMove = outcome?.status === 'error' && !outcome.started && session.browser !== browser;
      if (!outcome || ((outcome.tryAgain || missedMove) && attempt < MOST_ATTEMPTS)) continue;
      this.#explaining = { run, outcome };
      return this.#explain(outcome, tab, since).finally(() => {
        this.#explaining = undefined;
      });
    }
    throw new TabholdError('executor_crashed', 'The executor keeps ending. The script did not run.');
  }

  async #prepare({ ended: signal }: LiveRun): Promise<void> {
    const { session, engines } = this.parts;
    await session.prepared(signal);
    await pTimeout(engines.expectExecutor(session), { milliseconds: Infinity, signal });
  }

  async #replaceOutdated(): Promise<void> {
    if (this.#state === 'closed') return;
    this.#storeBacklog();
    await this.executor.replaceIfOutdated();
  }

  /** Null if the script needs the browser. Only the executor can tell, as that depends on what `state` holds. */
  async #withoutBrowser(run: LiveRun): Promise<Outcome | null> {
    if (!/\bstate\b/.test(run.script.code)) return null;
    await this.executor.start();
    run.ended.throwIfAborted();
    this.#storeBacklog();
    const outcome = await this.executor.execute(run, { stateOnly: true });
    const isDeclined =
      !outcome || (!outcome.started && outcome.status === 'error' && outcome.error?.code !== 'script_error');
    if (!isDeclined) return outcome;
    run.ended.throwIfAborted();
    this.parts.records.markQueued(run.id);
    run.status = 'queued';
    run.beganAt = null;
    return null;
  }

  /** The executor sees only that a tab is silent or empty. The broker knows why, and the timeline what else happened. */
  async #explain(outcome: Outcome, tab: string, since: number): Promise<Outcome> {
    const { session, notesOn } = this.parts;
    let { error } = outcome;
    if (error?.code === 'timeout' || error?.code === 'browser_unavailable') {
      error = { ...error, ...(await withTrouble(session, tab, error)) };
    } else if (outcome.endsWithInput) await sleep(EFFECTS_MS);
    const warnings = [...outcome.warnings, ...warningsAbout(session, tab)];
    const notes = outcome.started && this.#state !== 'closed' ? notesOn(session.id, since, outcome) : [];
    return { ...outcome, warnings, notes, error };
  }

  /** Stored first, or a later daemon would find an old run still `running`, unknown to the executor, and run it again. */
  #storeBacklog(): void {
    for (const [id, { run, started }] of this.#unstored) {
      this.parts.records.finish(run, started);
      this.#unstored.delete(id);
    }
  }

  async #cancelAll(cause: string): Promise<void> {
    const error = new TabholdError(
      'cancelled',
      `The run was cancelled, as ${cause}. It may have run in part.${this.#runs[0]?.whatGoesOn ?? ''}`,
    );
    const ended = this.executor.end(error, cause);
    const neverStarted = notStarted(`The run was cancelled, as ${cause},`);
    for (const run of [...this.#runs])
      this.#finish(run, run.status === 'running' ? failure(error, true) : neverStarted);
    await ended;
  }

  /** Does nothing to a run that has already left the queue. */
  #finish(live: LiveRun, outcome: Outcome): void {
    const place = this.#runs.indexOf(live);
    if (place === -1) return;
    this.#runs.splice(place, 1);
    const run = live.view(outcome);
    try {
      this.parts.records.finish(run, outcome.started);
    } catch (thrown) {
      run.warnings.push(`This result could not be stored. ${TabholdError.from(thrown).message}`);
      this.#unstored.set(run.id, { run, started: outcome.started });
    }
    live.emit('finished', run);
    // After the caller has its answer.
    setImmediate(() => this.#tidyAfter(run).catch((err) => this.parts.log.error({ err }, 'old runs were not pruned')));
  }

  async #tidyAfter({ id, status, error, durationMs }: Run): Promise<void> {
    if (this.#state === 'closed') return;
    this.parts.session.touch();
    this.parts.session.report('run.finished', { runId: id, status, code: error?.code ?? null, durationMs });
    for (const pruned of this.parts.records.prune(this.parts.session.id)) {
      await rm(join(this.parts.folder, pruned), { recursive: true, force: true });
    }
  }
}

/** `what` is the start of a sentence. */
function notStarted(what: string): Outcome {
  return failure(new TabholdError('cancelled', `${what} before it started. The script did not run.`), false);
}

/** A drop during preparation cut short only the daemon's own commands, so the script is safe to try again. */
function asUnavailable(thrown: unknown): never {
  if (!(thrown instanceof TabholdError) || thrown.code !== 'outcome_unknown') throw thrown;
  throw new TabholdError(
    'browser_unavailable',
    'The link to the browser dropped before the script started. Nothing was sent.',
    { fix: 'See `tabhold status`, and try again.' },
  );
}
