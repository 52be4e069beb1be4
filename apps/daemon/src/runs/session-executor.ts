import { setTimeout as sleep } from 'node:timers/promises';
import { CloseCode } from '@tabhold/protocol/close-codes';
import { formatDuration } from '@tabhold/protocol/duration';
import { TabholdError } from '@tabhold/protocol/errors';
import { type FromExecutor, failure, type Outcome } from '@tabhold/protocol/executor/control';
import type { OpenBridge } from '../sessions/session.ts';
import type { ExecutorParts } from './executor-parts.ts';
import { type ExecutorListener, ExecutorProcess } from './executor-process.ts';
import { dropKeptState, hasKeptState, saveStateOf } from './kept-state.ts';
import { watchLink } from './link-watch.ts';
import type { LiveRun } from './live-run.ts';
import { specOf } from './run-spec.ts';

const PING_WAIT_MS = 2000;
/** An executor keeps its run's deadline itself, so one that is stopped would keep a run for ever. */
const MOST_MISSED_PINGS = 5;

export interface ExecutorHealth {
  sessionId: string;
  pid: number;
  responsive: boolean;
  /** The run in progress. */
  runId: string | null;
}

/** A session's executor through all its processes: started on first use, adopted after a restart, replaced if lost. */
export class SessionExecutor {
  #process: ExecutorProcess | null = null;
  /** Starts, adoptions and endings take turns. */
  #changing: Promise<unknown> = Promise.resolve();
  #current: { run: LiveRun; settle(outcome: Outcome | null): void } | null = null;

  /** Ends the news of the link, which only a run that needs the browser is given. */
  #stopLinkNews: (() => void) | null = null;

  constructor(private readonly parts: ExecutorParts) {
    parts.session.person.on('change', () => this.#tellOfPerson());
  }

  /** Resolves to the outcome of the run that the last daemon left running, or to null if that never began. */
  async adopt(running: LiveRun | undefined): Promise<Outcome | null> {
    const outcome = running ? this.#hold(running) : null;
    await this.#change(async () => {
      const { records, session, folder } = this.parts;
      const stored = records.executorOf(session.id);
      const found = stored?.lostCause === null && (await ExecutorProcess.adopt(stored.socket, folder, this.#listener));
      if (typeof found === 'string') this.#lost(stored?.socket ?? '', found);
      else if (!found) this.#crashed(stored?.lostCause ?? 'ended');
      else {
        this.#take(found, 'executor.adopted');
        if (running && this.#current) this.#watch(found, running);
        else this.#tellOfPerson();
        if (found.inheritedRunId !== running?.id) this.#current?.settle(null);
      }
    });
    return outcome;
  }

  /** Ends a process of another build, with its `state` left for the next. It forgets its latest run in doing so. */
  replaceIfOutdated(): Promise<void> {
    return this.#change(async () => {
      const { code, session } = this.parts;
      const process = this.#process;
      if (!process || process.build === code.build) return;
      const untold = await saveStateOf(process, this.parts);
      if (!untold) return;
      await process.end();
      this.#lost(process.socketPath, 'was of another build of tabhold, and was replaced');
      if (untold.length > 0) session.update({ warnings: [...session.record.warnings, ...untold] });
    });
  }

  /** Makes sure that there is a process. */
  start(): Promise<void> {
    return this.#change(async () => {
      await this.#process?.exited();
      if (this.#process) return;
      const { code, folder, settings } = this.parts;
      this.#take(await ExecutorProcess.start(code, folder, settings.grace, this.#listener), 'executor.started');
    });
  }

  /** Resolves to null if there was no process to give it to after all. */
  async execute(run: LiveRun, { stateOnly = false } = {}): Promise<Outcome | null> {
    const { session, records } = this.parts;
    const process = this.#process;
    if (!process || process.closed) return null;
    const spec = specOf(this.parts, run.id, run.script, stateOnly);
    const stored = records.executorOf(session.id);
    const isNew = stored?.socket !== process.socketPath;
    records.markRunning(run.id, session.id, isNew && process.socketPath);
    if (isNew && stored) spec.lastEnding = stored.lostCause ?? 'ended';
    run.hasFarEngine = !stateOnly && spec.engine.place === 'browser';
    run.status = 'running';
    const held = this.#hold(run);
    const { warnings: news } = session.record;
    this.#watch(process, run, stateOnly);
    process.send({ type: 'start', order: spec });
    const outcome = await held;
    if (outcome?.started && news.length > 0) this.#tell(run, news);
    if (outcome?.status === 'timeout' || outcome?.status === 'cancelled') this.#withdraw();
    return outcome;
  }

  /** Returns false if the executor has not been given this run. */
  cancel(run: LiveRun): boolean {
    if (this.#current?.run !== run) return false;
    void this.#changing.then(() => this.#process?.send({ type: 'cancel', runId: run.id }));
    return true;
  }

  async health(): Promise<ExecutorHealth | null> {
    const process = this.#process;
    if (!process) return null;
    const responsive = await process.answersWithin(PING_WAIT_MS);
    return { sessionId: this.parts.session.id, pid: process.pid, responsive, runId: this.#current?.run.id ?? null };
  }

  /** Ends the process on purpose, so the next run is not warned. Its current run ends with `error`. */
  end(error: TabholdError, cause: string): Promise<void> {
    this.#withdraw();
    this.#current?.settle(failure(error, true));
    return this.#change(async () => {
      const process = this.#process;
      this.#process = null;
      for (const bridge of this.#bridges()) void bridge.close({ code: CloseCode.normal, reason: cause });
      await process?.end();
      if (process) this.parts.session.report('executor.exited', { pid: process.pid, cause });
      this.parts.records.forgetExecutor(this.parts.session.id);
      dropKeptState(this.parts.folder);
    });
  }

  /** Leaves the process, and its current run, to the next daemon. */
  release(): Promise<void> {
    return this.#change(async () => {
      // One that has had no run yet is not on record, so no daemon would find it.
      const isOnRecord = this.parts.records.executorOf(this.parts.session.id)?.socket === this.#process?.socketPath;
      if (isOnRecord) this.#process?.release();
      else await this.#process?.end();
    });
  }

  /** What a restore left for the next run is said once. Another restore may have left more since. */
  #tell(run: LiveRun, news: string[]): void {
    const { session, log } = this.parts;
    run.warnings.push(...news);
    try {
      if (session.record.warnings === news) session.update({ warnings: [] });
    } catch (err) {
      log.error({ err }, "a session's warnings were not cleared");
    }
  }

  #change(work: () => Promise<void>): Promise<void> {
    const done = this.#changing.then(work);
    this.#changing = done.catch(() => {});
    return done;
  }

  #take(process: ExecutorProcess, event: string): void {
    this.#process = process;
    this.parts.session.report(event, { pid: process.pid });
  }

  /** A person also holds what earlier runs have left going. */
  #tellOfPerson(): void {
    if (!this.#stopLinkNews)
      this.#process?.send({ type: 'link', up: true, silentMs: 0, person: this.parts.session.person.role });
  }

  #hold(run: LiveRun): Promise<Outcome | null> {
    return new Promise((resolve) => {
      const settle = (outcome: Outcome | null): void => {
        this.#current = null;
        this.#stopLinkNews?.();
        this.#stopLinkNews = null;
        this.#tellOfPerson();
        resolve(outcome);
      };
      run.beganAt = performance.now();
      this.#current = { run, settle };
    });
  }

  readonly #listener: ExecutorListener = {
    message: (message) => this.#hear(message),
    lost: (process, cause) => {
      if (process === this.#process) this.#lost(process.socketPath, cause);
    },
  };

  #hear(message: Extract<FromExecutor, { runId: string }>): void {
    if (message.runId !== this.#current?.run.id) return;
    const { run, settle } = this.#current;
    if (message.type === 'output') run.print(message.text);
    else if (message.type === 'notice') run.notify(message.message, 'executor');
    else if (message.type === 'finished') settle(message.outcome);
    else if (message.type === 'handoff') this.#handOff(run, message);
    else {
      const drained = Promise.allSettled(this.#bridges().map((bridge) => bridge.drain()));
      void drained.then(() => this.#process?.send({ type: 'drained', runId: run.id }));
    }
  }

  #handOff(run: LiveRun, { request, tab }: Extract<FromExecutor, { type: 'handoff' }>): void {
    const { session } = this.parts;
    session.report('handoff.asked', { runId: run.id });
    // An executor of the release before names no tab.
    const withdraw = session.person.ask(request, tab ?? session.record.currentTab ?? '', () => {
      session.report('handoff.done', { runId: run.id });
      this.#process?.send({ type: 'handedBack', runId: run.id });
    });
    run.ended.addEventListener('abort', withdraw);
  }

  #lost(socketPath: string, cause: string): void {
    const pid = this.#process?.pid ?? null;
    this.#process = null;
    this.#withdraw();
    this.parts.session.report('executor.exited', { pid, cause: `it ${cause}` });
    try {
      this.parts.records.saveExecutor(this.parts.session.id, socketPath, cause);
    } catch (err) {
      this.parts.log.error({ err }, "an executor's end was not stored");
    }
    this.#crashed(cause);
  }

  #crashed(cause: string): void {
    if (!this.#current) return;
    const state = hasKeptState(this.parts.folder) ? 'the data in `state` is kept' : '`state` is lost';
    const message = `The executor ${cause}. The script may have run in part; ${state}.${this.#current.run.whatGoesOn}`;
    const fix = 'The tabs are kept, and the next run starts a new executor.';
    this.#current.settle(failure(new TabholdError('executor_crashed', message, { fix }), true));
  }

  #watch(process: ExecutorProcess, run: LiveRun, stateOnly = false): void {
    void this.#keepPinging(process, run);
    // No outage stops the clock of a run that needs no browser.
    if (stateOnly) return this.#tellOfPerson();
    this.#stopLinkNews = watchLink(this.parts.session, this.parts.settings, (news, notice) => {
      process.send({ type: 'link', ...news });
      run.notify(notice);
    });
  }

  async #keepPinging(process: ExecutorProcess, run: LiveRun): Promise<void> {
    const isAtWork = (): boolean => this.#current?.run === run && this.#process === process && !run.ended.aborted;
    for (let missed = 0; missed < MOST_MISSED_PINGS; ) {
      if (missed === 0) await sleep(PING_WAIT_MS, undefined, { ref: false });
      const answered = isAtWork() && (await process.answersWithin(PING_WAIT_MS));
      if (!isAtWork()) return;
      if (!answered || missed > 0) run.notify(answered ? null : `The executor (pid ${process.pid}) is not answering.`);
      missed = answered ? 0 : missed + 1;
    }
    this.#lost(
      process.socketPath,
      `did not answer for ${formatDuration(MOST_MISSED_PINGS * PING_WAIT_MS)}, and was ended`,
    );
    await this.#change(() => process.end());
  }

  #withdraw(): void {
    for (const bridge of this.#bridges()) bridge.withdraw();
  }

  #bridges(): OpenBridge[] {
    return [...this.parts.session.bridges].filter(({ role }) => role === 'executor');
  }
}
