import { inspect } from 'node:util';
import type { Worker } from 'node:worker_threads';
import { type Intercept, identify, interceptOwnCalls } from '@tabhold/playwright/internals';
import { describeObject } from '@tabhold/playwright/value';
import type { Launch, RunSpec } from '@tabhold/protocol/executor/control';
import { cut, MAX_MESSAGE_CHARS, MAX_WARNINGS } from '@tabhold/protocol/executor/limits';
import { withoutPasswords } from '@tabhold/protocol/redact';
import { callingRun } from './active-run.ts';
import { BrowserConnection } from './connection/browser-connection.ts';
import { ServerNotes } from './connection/server-notes.ts';
import { bridgeLost } from './endings.ts';
import { Execution } from './execution.ts';
import { createGate } from './gate.ts';
import { withLook } from './looking/snapshot.ts';
import { core } from './playwright.ts';
import { describeThrown, locateStack } from './script/locations.ts';
import { capturePrinting } from './script/output.ts';
import { keepState, takeState } from './state/state-file.ts';
import { BEFORE_TERMINATION, type FromRunner, type ToRunner } from './threads.ts';

const EXIT_FLUSH_MS = 2000;

/** The executor's main thread: it holds `state` and the connection, and does one run at a time. */
export class Runner {
  readonly #state = {};
  readonly #connection: BrowserConnection;
  readonly #gate: Intercept = createGate((call, send, run) => {
    const hold = this.#connection.beforeCall(call, run);
    const forward = (): Promise<unknown> => send(withLook(call));
    return hold ? hold.then(forward) : forward();
  });
  #execution: Execution | null = null;
  /** What comes up between runs is told with the next one. */
  #warnings = new Set<string>();
  #printedBetweenRuns = '';
  /** Before its first run, `state` is still in the last executor's file. */
  #hasState = false;

  constructor(
    private readonly launch: Launch,
    private readonly watchdog: Worker,
  ) {
    this.#connection = new BrowserConnection({
      state: this.#state,
      notes: new ServerNotes(launch.folder),
      gate: this.#gate,
      currentRun: () => (this.#execution?.run.going ? this.#execution.run : null),
      warn: this.#warn,
      awaited: (runId, lines) => this.#execution?.hearAwaited(runId, lines),
      closed: (closure) => {
        if (this.#execution?.started) this.#execution.run.bridgeClosed(bridgeLost(closure));
      },
    });
    interceptOwnCalls(core, this.#gate);
    // Without this, logging a page would print all that Playwright can reach from it. Its classes have no other ancestor in common.
    Object.defineProperty(Object.prototype, inspect.custom, { value: inspectBriefly, writable: true });
    capturePrinting((text) => this.#print(text));
    this.#guardProcess();
    watchdog.on('message', (message: ToRunner) => this.#hear(message));
  }

  #hear(message: ToRunner): void {
    if (message.type === 'start') void this.#execute(message.order);
    else if (message.type === 'link') this.#connection.setLink(message);
    else if (message.type === 'keepState') this.#tell({ type: 'stateKept', failed: !this.#keepState() });
    else if (message.runId !== this.#execution?.run.spec.runId) return;
    else if (message.type === 'stop') this.#execution.run.halt({ kind: 'stopped', reason: message.reason });
    else this.#execution.heard.emit(message.type);
  }

  async #execute(spec: RunSpec): Promise<void> {
    if (this.#printedBetweenRuns) this.#warn(`Printed since the last run:\n${this.#printedBetweenRuns.trimEnd()}`);
    this.#printedBetweenRuns = '';
    const { folder } = this.launch;
    if (spec.lastEnding) takeState(this.#state, folder, spec.lastEnding).forEach(this.#warn);
    this.#hasState = true;
    const parts = {
      folder,
      state: this.#state,
      connection: this.#connection,
      gate: this.#gate,
      tell: this.#tell,
      warn: this.#warn,
      handoff: this.#handoff,
    };
    this.#execution = new Execution(spec, parts);
    const outcome = await this.#execution.finish();
    this.#execution = null;
    // Nobody could remove the caller's folder while we are in it. Elsewhere we stay, for the script's listeners.
    if (!this.launch.posix) process.chdir(folder);
    if (outcome.error) outcome.error.message = shorten(outcome.error.message);
    if (!outcome.tryAgain) {
      outcome.warnings = [...this.#warnings];
      this.#warnings = new Set();
    }
    this.#tell({ type: 'finished', runId: spec.runId, outcome });
  }

  #keepState(): boolean {
    try {
      if (this.#hasState) keepState(this.#state, this.launch.folder, [...this.#warnings]);
      return true;
    } catch {
      return false;
    }
  }

  #print(text: string): void {
    if (callingRun()?.silenced || text === '') return;
    if (this.#execution?.started) this.#execution.output.print(text);
    else if (this.#printedBetweenRuns.length <= MAX_MESSAGE_CHARS) this.#printedBetweenRuns += text;
  }

  #guardProcess(): void {
    const report = (kind: string, thrown: unknown): void => {
      if (!callingRun()?.silenced) this.#warn(`${kind}: ${describeThrown(thrown, { filename: '', text: '' })}`);
    };
    process.on('unhandledRejection', (reason) => report('A promise that nothing awaited failed', reason));
    process.on('uncaughtException', (thrown) => {
      // Whatever the script is waiting for would probably never come.
      if (callingRun()?.going) callingRun()?.halt({ kind: 'threw', thrown });
      else report('A callback threw', thrown);
    });
    let cause: string | undefined;
    // As when the machine shuts down.
    process.on('SIGTERM', () => {
      cause = 'was ended by SIGTERM';
      process.exit();
    });
    process.on('exit', (code) => {
      this.#keepState();
      const flushed = new Int32Array(new SharedArrayBuffer(4));
      this.#tell({ type: 'exiting', cause: cause ?? `was ended by process.exit(${code})`, flushed });
      Atomics.wait(flushed, 0, 0, EXIT_FLUSH_MS);
    });
    Reflect.set(globalThis, Symbol.for(BEFORE_TERMINATION), () => {
      if (this.#execution) this.#execution.busyAt ??= locateStack(new Error().stack ?? '') ?? 'in a library';
      // Termination skips the hooks that unwind Node's stack of async ids, and Node aborts when it finds them left.
      Reflect.get(process, 'binding')('async_wrap').clearAsyncIdStack();
    });
  }

  readonly #warn = (message: string): void => {
    if (this.#warnings.size < MAX_WARNINGS) this.#warnings.add(shorten(message));
    else this.#warnings.add('There were more warnings than these.');
  };

  /** Of the run that is going, which need not be the one that made the calling function. */
  readonly #handoff = async (request: unknown): Promise<void> => {
    if (!this.#execution?.run.going) throw new Error('handoff needs a run that waits for it.');
    await this.#execution.handoff(request);
  };

  readonly #tell = (message: FromRunner): void => this.watchdog.postMessage(message);
}

function inspectBriefly(this: object): string | object {
  return identify(this) ? describeObject(this) : this;
}

/** From the middle, since the location comes last. */
function shorten(whole: string): string {
  const message = withoutPasswords(whole);
  if (message.length <= MAX_MESSAGE_CHARS) return message;
  return `${cut(message, MAX_MESSAGE_CHARS - 1000)}\n[…]\n${message.slice(-1000)}`;
}
