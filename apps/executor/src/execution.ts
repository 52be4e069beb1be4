import { EventEmitter, once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Intercept } from '@tabhold/playwright/internals';
import { TabholdError } from '@tabhold/protocol/errors';
import { failure, type Outcome, type RunSpec, WORK_FOLDER } from '@tabhold/protocol/executor/control';
import { MAX_HANDOFF_CHARS } from '@tabhold/protocol/executor/limits';
import pTimeout from 'p-timeout';
import { ActiveRun, type Halt } from './active-run.ts';
import { type BrowserConnection, tabGone } from './connection/browser-connection.ts';
import { BridgeDropped } from './connection/engine-client.ts';
import { abandonSteps, describeUnanswered, describeUnheard, interrupted, labelOf, outcomeUnknown } from './endings.ts';
import { createScope } from './scope.ts';
import { normalise } from './script/compile.ts';
import { loadScript } from './script/load.ts';
import { describeThrown, type Source } from './script/locations.ts';
import { usesOnlyState } from './script/needs.ts';
import { Output } from './script/output.ts';
import { encodeResult } from './script/result.ts';
import { RunFiles } from './script/run-files.ts';
import { type FromRunner, stopError } from './threads.ts';

/** How long a run's ending waits for a word from the engine. The watchdog allows five seconds. */
const ENGINE_WAIT_MS = 2000;
const NEEDS_BROWSER = 'The script needs the browser, which is not there. It did not run.';
const SEND_IT = "The script runs on the daemon's machine. Send a file of yours along with `exec --send <file>`.";

export interface ExecutionParts {
  /** The session's folder. */
  folder: string;
  state: object;
  connection: BrowserConnection;
  gate: Intercept;
  tell(message: FromRunner): void;
  warn(message: string): void;
  handoff(request: unknown): Promise<void>;
}

/** Takes one run from its text to its outcome. */
export class Execution {
  readonly run: ActiveRun;
  readonly output: Output;
  /** Where a busy loop was found, if one had to be broken. */
  busyAt: string | null = null;
  /** The daemon's answers: that pipelined input has been played, and that a person is done. */
  readonly heard = new EventEmitter<{ drained: []; handedBack: [] }>();
  readonly #source: Source;
  readonly #files: RunFiles;
  #startedAt: number | null = null;
  /** Which element the engine last said that the run waits for. */
  #awaited: string[] = [];
  #collectWritten: (() => number) | null = null;

  constructor(
    private readonly spec: RunSpec,
    private readonly parts: ExecutionParts,
  ) {
    const { runId } = spec;
    this.run = new ActiveRun(spec);
    this.#source = { filename: spec.filename, text: normalise(spec.code) };
    this.#files = new RunFiles(join(parts.folder, runId));
    const stream = (text: string): void => parts.tell({ type: 'output', runId, text });
    this.output = new Output(this.#files, { stream, warn: parts.warn });
  }

  get started(): boolean {
    return this.#startedAt !== null;
  }

  get #awaitsPerson(): boolean {
    return this.heard.listenerCount('handedBack') > 0;
  }

  hearAwaited(runId: string, lines: string[]): void {
    if (runId !== this.spec.runId || !this.run.going) return;
    this.#awaited = lines;
    this.parts.tell({ type: 'notice', runId, message: lines.join(' ') });
  }

  /** Never rejects. */
  async finish(): Promise<Outcome> {
    const ending = await Promise.race([this.run.halted, this.#perform()]);
    const durationMs = this.#startedAt === null ? 0 : Math.round(performance.now() - this.#startedAt);
    const outcome = 'kind' in ending ? await this.#explain(ending) : ending;
    this.output.close();
    try {
      const leftOut = this.#collectWritten?.();
      if (leftOut)
        this.parts.warn(`${leftOut} more files were written than are returned. They are in ${process.cwd()}`);
    } catch (thrown) {
      this.parts.warn(`The files that the script wrote could not be returned: ${(thrown as Error).message}`);
    }
    const endsWithInput = /\.(click|dblclick|tap|press)$/.test(this.run.lastNamed.name);
    const { takesDownloads } = this.parts.connection;
    return { ...outcome, durationMs, files: this.#files.list, endsWithInput, takesDownloads };
  }

  async #perform(): Promise<Outcome | Halt> {
    const { run, parts } = this;
    try {
      const script = await this.#prepare();
      if (!run.going) return run.halted;
      if (!script) return { ...failure(new TabholdError('browser_unavailable', NEEDS_BROWSER), false), tryAgain: true };
      if (!this.spec.stateOnly) for (const note of parts.connection.takeRecoveryNotes()) parts.warn(note);
      this.#startedAt = performance.now();
      parts.tell({ type: 'started', runId: this.spec.runId });
      // The script starts on a promise of its own, so that breaking a loop in it leaves no run's context behind.
      const returned = await run.enter(() => Promise.resolve().then(script));
      if (run.going) await this.#drainInput();
      if (!run.going) return run.halted;
      const value = encodeResult(returned, this.#files, parts.warn);
      this.#warnOfLooseEnds();
      run.succeed();
      if (run.steps.size > 0)
        parts.connection.connected?.engine.request('leave', { run: this.spec.runId }).catch(() => {});
      return { status: 'ok', started: true, ...value, warnings: [], files: [], error: null, durationMs: 0 };
    } catch (thrown) {
      // What a failed script typed still counts as sent, and the next run must not overtake it.
      if (run.going && this.started && run.steps.size === 0) await this.#drainInput();
      run.halt({ kind: 'threw', thrown });
      return run.halted;
    }
  }

  /** Null for a script that needs the browser, when there is none. */
  async #prepare(): Promise<(() => Promise<unknown>) | null> {
    const { spec, parts } = this;
    const folder = spec.cwd ?? join(parts.folder, WORK_FOLDER);
    if (!spec.cwd) mkdirSync(folder, { recursive: true, mode: 0o700 });
    try {
      process.chdir(folder);
    } catch {
      throw new TabholdError(
        'usage',
        `The script's folder, ${folder}, is gone or closed to the daemon. It did not run.`,
      );
    }
    const script = await loadScript(this.#source, folder, createScope(parts, spec));
    let hasWaited = false;
    const notice = (message: string): void => {
      hasWaited = true;
      parts.tell({ type: 'notice', runId: spec.runId, message });
    };
    // An empty notice takes back the last one.
    if (!spec.stateOnly) await parts.connection.prepare(this.run, notice).finally(() => hasWaited && notice(''));
    else if (!(await usesOnlyState(this.#source.text, parts.state))) return null;
    if (!spec.cwd) this.#collectWritten = this.#files.watch(folder);
    return script;
  }

  /** Pipelined input is answered before it is played, and only the daemon knows when it has been. */
  async #drainInput(): Promise<void> {
    const engine = this.parts.connection.connected?.engine;
    if (!this.spec.pipelinedInput || !engine?.sentInput) return;
    engine.sentInput = false;
    const end = this.run.begin({ name: 'the playing of pipelined input', at: null });
    this.parts.tell({ type: 'drain', runId: this.spec.runId });
    await once(this.heard, 'drained');
    end();
  }

  /** The script's `handoff`. */
  async handoff(request: unknown): Promise<void> {
    const { spec } = this;
    if (typeof request !== 'string' || request.trim() === '' || request.length > MAX_HANDOFF_CHARS) {
      throw new TypeError(`handoff takes what the person is to do, in 1 to ${MAX_HANDOFF_CHARS} characters.`);
    }
    if (this.#awaitsPerson) throw new Error('Another handoff is still waiting for the person.');
    // Nobody should be asked to work for a run that cannot go on afterwards.
    this.run.listening.push(() => this.#awaitsPerson);
    if (this.run.lostBridge) this.run.halt({ kind: 'lost', error: this.run.lostBridge });
    if (!this.run.going) return new Promise(() => {});
    const page = this.run.usedPages.find((used) => !used.isClosed());
    const tab = (page && this.parts.connection.connected?.engine.targetIdOf(page)) || spec.tab;
    this.output.print(`${request}\nOpen ${spec.liveViewUrl}/${tab} and press Done there.\n`);
    this.parts.tell({ type: 'handoff', runId: spec.runId, request, tab });
    await once(this.heard, 'handedBack');
  }

  #warnOfLooseEnds(): void {
    const { lostBridge, steps } = this.run;
    if (lostBridge) this.parts.warn(`${lostBridge.message} while the script ran, but after its last use of it.`);
    const loose = [...steps].find(({ name }) => !/waitFor|evaluate/.test(name));
    if (loose) this.parts.warn(`${labelOf(loose)} goes on after the run. Is an \`await\` missing?`);
  }

  async #explain(halt: Halt): Promise<Outcome> {
    const { spec, started } = this;
    const engine = this.parts.connection.connected?.engine;
    const inEngine = engine?.place === 'browser' ? engine.unansweredOf(this.run) : [];
    const stopped = this.#stopInEngine();
    const { step, log } = await abandonSteps(this.run, halt.kind === 'stopped' ? stopped : Promise.resolve());
    if (halt.kind === 'lost') {
      const where = step ?? (this.#awaitsPerson ? 'while the script was waiting for a person' : null);
      return failure(interrupted(halt.error, where, inEngine), started);
    }
    if (halt.kind === 'threw') return this.#explainThrown(halt.thrown);

    const busy = this.busyAt && `in a busy loop (${this.busyAt})`;
    if (!started) {
      const where = busy ? `while an earlier script was ${busy}` : 'while the executor was connecting to the tab';
      return failure(stopError(halt.reason, spec, where, ['The script did not run.']), false);
    }
    const awaited = this.#awaitsPerson ? 'a person' : 'something other than the browser';
    const where = busy ?? step ?? `while the script was waiting for ${awaited}`;
    return failure(stopError(halt.reason, spec, where, [...this.#awaited, ...log, await stopped]), true);
  }

  /** Resolves to the sentence that says what may have run. */
  async #stopInEngine(): Promise<string> {
    const { connection } = this.parts;
    const engine = connection.connected?.engine;
    if (!engine || !this.started) return describeUnanswered([]);
    const calls = engine.unansweredOf(this.run);
    const answer = engine.request('stop', { run: this.spec.runId }).catch(() => calls);
    const isHeard = engine.place === 'local' || connection.linkUp;
    const commands = isHeard && (await pTimeout(answer, { milliseconds: ENGINE_WAIT_MS, message: false }));
    if (commands) return describeUnanswered(commands);
    if (!connection.linkUp || !calls.includes('batch')) return describeUnheard(calls);
    // A batch in a busy loop hears nothing, and can be stopped only by ending its engine.
    connection.replace('had to reconnect, as a batch did not stop');
    return 'The batch did not answer, so its engine is being ended. Any of its steps may have run, or still run until then.';
  }

  async #explainThrown(thrown: unknown): Promise<Outcome> {
    if (thrown instanceof BridgeDropped && !this.started) {
      const why = thrown.message && ` (${thrown.message})`;
      const message = `The connection to the browser closed before the script started${why}. Nothing was sent.`;
      const error = new TabholdError('browser_unavailable', message, { fix: 'See `tabhold status`, and try again.' });
      return { ...failure(error, false), tryAgain: true };
    }
    if (!this.started && !(thrown instanceof SyntaxError)) return failure(TabholdError.from(thrown), false);
    const description = describeThrown(thrown, this.#source);
    const engine = this.parts.connection.connected?.engine;
    const { tab } = this.spec;
    const blamesTab = this.started && /has been closed|Session with given id/.test(description);
    const asked = blamesTab && engine?.request('findTab', { targetId: tab, attach: false }).catch(() => undefined);
    const found = asked && (await pTimeout(asked, { milliseconds: ENGINE_WAIT_MS, message: false }));
    const fix = !this.spec.cwd && description.includes('ENOENT') ? SEND_IT : null;
    if (!found || found === 'attached')
      return failure(new TabholdError('script_error', description, { fix }), this.started);
    if (found === 'gone') return failure(tabGone(`The tab closed while the script ran.\n${description}`), true);
    return failure(interrupted(outcomeUnknown('The CDP session on the tab ended'), null), true);
  }
}
