import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import type { MessagePort } from 'node:worker_threads';
import {
  CONTROL_VERSION,
  encodeMessage,
  type FromExecutor,
  failure,
  type Launch,
  messageReader,
  type Outcome,
  type RunSpec,
  type ToExecutor,
} from '@tabhold/protocol/executor/control';
import { type FromRunner, type StopReason, stopError, type ToRunner } from '../threads.ts';
import { breakLoops } from './loop-breaker.ts';
import { Retirement } from './retirement.ts';
import { RunClock } from './run-clock.ts';

/** Connecting and restoring are not the script's time, so a short deadline does not cut them short. */
const LEAST_PREPARATION_MS = 30_000;
const BREAK_LOOPS_AFTER_MS = 400;
const GIVE_UP_AFTER_MS = 5000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface LatestRun {
  spec: RunSpec;
  output: string;
  startedAt: number | null;
  /** What it has asked of a person, who has not answered yet. */
  handoff?: FromExecutor;
  state:
    | { name: 'going'; clock: RunClock }
    | { name: 'stopping'; callOff?: () => void }
    | { name: 'finished'; outcome: Outcome };
}

/** The executor's end of the control socket. It keeps the deadline, and the latest run for the next daemon. */
export class Watchdog {
  #daemon: Socket | null = null;
  #linkUp = false;
  #run: LatestRun | null = null;
  #unsentOutput = '';
  #runTimer: NodeJS.Timeout | undefined;
  readonly #retirement: Retirement;

  constructor(
    private readonly launch: Launch,
    private readonly runner: MessagePort,
  ) {
    runner.on('message', (message: FromRunner) => this.#hearRunner(message));
    this.#retirement = new Retirement(launch, {
      keepState: () => this.#ask({ type: 'keepState' }),
      die: () => this.#die(),
    });
    createServer((socket) => this.#adoptedBy(socket)).listen(launch.socketPath, () => runner.postMessage('listening'));
  }

  #adoptedBy(socket: Socket): void {
    this.#daemon?.destroy();
    this.#daemon = socket;
    this.#unsentOutput = '';
    this.#retirement.setAdopted(true);
    socket.on('error', () => socket.destroy());
    socket.on('close', () => {
      if (this.#daemon !== socket) return;
      this.#daemon = null;
      this.#setLink(false, 0);
      this.#retirement.setAdopted(false);
    });
    const read = messageReader<ToExecutor>((message) => this.#hearDaemon(message));
    socket.setEncoding('utf8').on('data', read);

    const run = this.#run;
    this.#tell({
      type: 'hello',
      version: CONTROL_VERSION,
      build: this.launch.build,
      pid: process.pid,
      runId: run?.spec.runId ?? null,
    });
    if (!run) return;
    const { runId } = run.spec;
    if (run.output) this.#tell({ type: 'output', runId, text: run.output });
    if (run.state.name === 'finished') this.#tell({ type: 'finished', runId, outcome: run.state.outcome });
    else if (run.handoff) this.#tell(run.handoff);
  }

  #hearDaemon(message: ToExecutor): void {
    switch (message.type) {
      case 'start': {
        const clock = this.#newClock(Math.max(message.order.timeoutMs, LEAST_PREPARATION_MS));
        this.#run = { spec: message.order, output: '', startedAt: null, state: { name: 'going', clock } };
        this.#watchClock();
        this.#ask(message);
        break;
      }
      case 'cancel':
        if (this.#run?.spec.runId === message.runId) this.#stop(this.#run, 'cancelled');
        break;
      case 'handedBack':
        if (this.#run) this.#run.handoff = undefined;
        this.#ask(message);
        break;
      case 'drained':
        this.#ask(message);
        break;
      case 'link':
        this.#setLink(message.up && !message.person && !message.awaitsCode, message.silentMs);
        this.#ask(message);
        break;
      case 'ping':
        this.#tell({ type: 'pong' });
        break;
      case 'exit':
        this.#die();
    }
  }

  #hearRunner(message: FromRunner): void {
    if (message.type === 'stateKept') {
      this.#retirement.stateKept(message.failed);
      return;
    }
    if (message.type === 'exiting') {
      this.#tell({ type: 'exiting', cause: message.cause }, () => {
        Atomics.store(message.flushed, 0, 1);
        Atomics.notify(message.flushed, 0);
      });
      return;
    }
    const run = this.#run;
    if (run?.spec.runId !== message.runId || run.state.name === 'finished') return;
    if (message.type === 'started') {
      run.startedAt = performance.now();
      if (run.state.name === 'going') run.state.clock = this.#newClock(run.spec.timeoutMs);
      this.#watchClock();
    } else if (message.type === 'output') {
      if (this.#unsentOutput === '') setImmediate(() => this.#flushOutput());
      run.output += message.text;
      this.#unsentOutput += message.text;
    } else if (message.type === 'finished') {
      clearTimeout(this.#runTimer);
      if (run.state.name === 'stopping') run.state.callOff?.();
      run.state = { name: 'finished', outcome: message.outcome };
      this.#tell(message);
    } else {
      if (message.type === 'handoff') run.handoff = message;
      this.#tell(message);
    }
  }

  #flushOutput(): void {
    const text = this.#unsentOutput;
    this.#unsentOutput = '';
    if (this.#run && text) this.#tell({ type: 'output', runId: this.#run.spec.runId, text });
  }

  #newClock(allowedMs: number): RunClock {
    const now = performance.now();
    const clock = new RunClock(allowedMs, this.launch.graceMs, now);
    if (!this.#linkUp) clock.stop(now);
    return clock;
  }

  #setLink(up: boolean, silentMs: number): void {
    this.#linkUp = up;
    if (this.#run?.state.name !== 'going') return;
    if (up) this.#run.state.clock.resume(performance.now());
    else this.#run.state.clock.stop(performance.now(), silentMs);
    this.#watchClock();
  }

  #watchClock(): void {
    const run = this.#run;
    if (run?.state.name !== 'going') return;
    clearTimeout(this.#runTimer);
    const leftMs = run.state.clock.deadline - performance.now();
    if (leftMs <= 0) this.#stop(run, 'timeout');
    else this.#runTimer = setTimeout(() => this.#watchClock(), Math.min(leftMs, LONGEST_TIMER_MS));
  }

  /** Asks first, then breaks into the main thread, and at last ends the process. */
  #stop(run: LatestRun, reason: StopReason): void {
    if (run.state.name !== 'going') return;
    clearTimeout(this.#runTimer);
    run.state = { name: 'stopping' };
    this.#ask({ type: 'stop', runId: run.spec.runId, reason });
    this.#runTimer = setTimeout(() => {
      run.state = { name: 'stopping', callOff: breakLoops() };
      this.#runTimer = setTimeout(() => this.#giveUp(run, reason), GIVE_UP_AFTER_MS);
    }, BREAK_LOOPS_AFTER_MS);
  }

  #giveUp({ spec, startedAt }: LatestRun, reason: StopReason): void {
    const error = stopError(reason, spec, 'while the executor was blocked outside JavaScript, as in execSync', [
      'The executor had to be ended, so `state` is lost.',
    ]);
    const durationMs = startedAt === null ? 0 : Math.round(performance.now() - startedAt);
    const outcome = { ...failure(error, startedAt !== null), durationMs };
    this.#tell({ type: 'exiting', cause: 'was ended because a script could not be stopped' });
    this.#tell({ type: 'finished', runId: spec.runId, outcome }, () => this.#die());
  }

  #ask(message: ToRunner): void {
    this.runner.postMessage(message);
  }

  #tell(message: FromExecutor, written?: () => void): void {
    this.#flushOutput();
    if (this.#daemon) this.#daemon.write(encodeMessage(message), written);
    else written?.();
  }

  /** A signal, since a worker cannot otherwise end a process whose main thread is stuck. */
  #die(): void {
    try {
      rmSync(this.launch.socketPath, { force: true });
    } finally {
      // The executor leads its own process group, so this also takes what its scripts started.
      process.kill(this.launch.posix ? -process.pid : process.pid, 'SIGKILL');
    }
  }
}
