import { type ChildProcess, spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { thisSystem } from '@tabhold/client/system';
import { TabholdError } from '@tabhold/protocol/errors';
import {
  CONTROL_VERSION,
  encodeMessage,
  type FromExecutor,
  type Launch,
  messageReader,
  type Outcome,
  READY_FD,
  type RunSpec,
  type ToExecutor,
} from '@tabhold/protocol/executor/control';
import { HEAP_MEBIBYTES } from '@tabhold/protocol/executor/limits';
import pTimeout from 'p-timeout';
import { onDisk } from '../host/storage-error.ts';

/** macOS allows 104 bytes and Linux 108. Node cuts a longer path short without a word. */
const MAX_SOCKET_PATH_BYTES = 100;
const SOCKET_FOLDER_PREFIX = 'tabhold-executor-';
const HELLO_WAIT_MS = 10_000;
const START_WAIT_MS = 30_000;
const EXIT_WAIT_MS = 2000;

export interface ExecutorListener {
  message(message: Extract<FromExecutor, { runId: string }>): void;
  /** It ended unasked. `cause` completes "The executor …". */
  lost(executor: ExecutorProcess, cause: string): void;
}

export interface ExecutorCode {
  bundle: Buffer;
  build: string;
}

/** Read once, as the daemon starts: after an upgrade the file is that of another release. */
export function readExecutorCode(): ExecutorCode {
  const bundle = readFileSync(join(__dirname, 'executor.js'));
  // The same code from another folder loads its packages from there, and that folder may be about to go.
  return { bundle, build: createHash('sha256').update(bundle).update(__dirname).digest('hex').slice(0, 12) };
}

/**
 * The daemon's end of one executor. A process is known by its socket, never by a stored pid, which may since have
 * gone to another program: an adopted executor is asked to exit, and only a child of this daemon is ever signalled.
 */
export class ExecutorProcess {
  pid = 0;
  build = '';
  /** The run that it had last been given when this daemon connected. */
  inheritedRunId: string | null = null;
  readonly #socket: Socket;
  readonly #closed: Promise<unknown>;
  readonly #greeted: Promise<number | null>;
  #state: { name: 'greeting' | 'serving' | 'released' } | { name: 'exiting'; cause: string } = { name: 'greeting' };
  #onPong: ((answered: true) => void)[] = [];
  #ownRun: { id: string; finish(outcome: Outcome): void } | undefined;

  static async start(
    code: ExecutorCode,
    folder: string,
    graceMs: number,
    listener: ExecutorListener,
  ): Promise<ExecutorProcess> {
    const { child, socketPath } = onDisk(`start an executor in ${folder}`, () => launch(code, folder, graceMs));
    const ready = child.stdio[READY_FD] as Readable;
    await pTimeout(once(ready.resume(), 'close'), { milliseconds: START_WAIT_MS }).catch(() => {});
    ready.destroy();
    const executor = new ExecutorProcess(socketPath, folder, child, listener);
    if ((await executor.#greeted) === CONTROL_VERSION) return executor;
    await executor.end();
    const [, why = ''] = /^Error:( .*)/.exec(readLog(folder)) ?? [];
    throw new TabholdError('executor_crashed', `The executor could not be started.${why} The script did not run.`, {
      fix: `After an upgrade, run \`tabhold daemon restart\`. Otherwise see ${logOf(folder)}.`,
    });
  }

  /** Resolves to the executor, or to why there is none, completing "The executor …". */
  static async adopt(
    socketPath: string,
    folder: string,
    listener: ExecutorListener,
  ): Promise<ExecutorProcess | string> {
    const executor = new ExecutorProcess(socketPath, folder, null, listener);
    const version = await executor.#greeted;
    if (version === CONTROL_VERSION) return executor;
    await executor.end();
    return version === null
      ? causeIn(folder, 'ended while no daemon was running')
      : 'was of another version of tabhold';
  }

  private constructor(
    readonly socketPath: string,
    folder: string,
    private readonly child: ChildProcess | null,
    listener: ExecutorListener,
  ) {
    const socket = connect(socketPath).on('error', () => socket.destroy());
    this.#socket = socket;
    this.#closed = new Promise((resolve) => socket.once('close', resolve));
    const greeted = new Promise<number | null>((resolve) => {
      void this.#closed.then(() => resolve(null));
      const read = messageReader<FromExecutor>((message) => {
        if (message.type !== 'hello') return this.#hear(message, listener);
        this.pid = message.pid;
        this.build = message.build;
        this.inheritedRunId = message.runId;
        if (message.version === CONTROL_VERSION) this.#state = { name: 'serving' };
        resolve(message.version);
      });
      socket.setEncoding('utf8').on('data', read);
    });
    this.#greeted = pTimeout(greeted, { milliseconds: HELLO_WAIT_MS, fallback: () => null });
    void this.#closed.then(() => {
      const state = this.#state;
      if (state.name !== 'serving' && state.name !== 'exiting') return;
      void this.end();
      listener.lost(this, state.name === 'exiting' ? state.cause : causeIn(folder, 'was killed or crashed'));
    });
  }

  /** Resolves once it has ended, if it has said that it is about to. */
  async exited(): Promise<void> {
    if (this.#state.name === 'exiting') await this.#close();
  }

  get closed(): boolean {
    return this.#socket.destroyed;
  }

  send(message: ToExecutor): void {
    if (this.#socket.writable) this.#socket.write(encodeMessage(message));
  }

  /** Runs a script of the daemon's own, of which the listener hears nothing. Null if the process ends first. */
  perform(spec: RunSpec): Promise<Outcome | null> {
    this.send({ type: 'link', up: true, silentMs: 0 });
    this.send({ type: 'start', order: spec });
    return new Promise((finish) => {
      this.#ownRun = { id: spec.runId, finish };
      void this.#closed.then(() => finish(null));
    });
  }

  /** A script that is busy does not keep it from answering. */
  answersWithin(ms: number): Promise<boolean> {
    const answered = new Promise<boolean>((resolve) => this.#onPong.push(resolve));
    this.send({ type: 'ping' });
    return pTimeout(answered, { milliseconds: ms, fallback: () => false });
  }

  /** Leaves it running, for the next daemon. */
  release(): void {
    this.#state = { name: 'released' };
    this.#socket.end().unref();
  }

  async end(): Promise<void> {
    this.#state = { name: 'released' };
    await this.#close();
    // Harmless once it has exited: Node signals only a child that it has not yet reaped.
    this.child?.kill('SIGKILL');
    removeSocket(this.socketPath);
  }

  async #close(): Promise<void> {
    this.send({ type: 'exit' });
    await pTimeout(this.#closed, { milliseconds: EXIT_WAIT_MS, fallback: () => this.#socket.destroy() });
    await this.#closed;
  }

  #hear(message: Exclude<FromExecutor, { type: 'hello' }>, listener: ExecutorListener): void {
    if (this.#state.name === 'released' || this.#state.name === 'greeting') return;
    if (message.type === 'exiting') this.#state = { name: 'exiting', cause: message.cause };
    else if (message.type === 'pong') for (const answered of this.#onPong.splice(0)) answered(true);
    else if (message.runId !== this.#ownRun?.id) listener.message(message);
    else if (message.type === 'finished') this.#ownRun.finish(message.outcome);
  }
}

function launch(
  { bundle, build }: ExecutorCode,
  folder: string,
  graceMs: number,
): { child: ChildProcess; socketPath: string } {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const file = join(folder, 'executor.cjs');
  writeFileSync(file, bundle);
  const { posix } = thisSystem();
  const options: Launch = {
    build,
    socketPath: newSocketPath(folder),
    folder,
    graceMs,
    modulePaths: module.paths,
    posix,
  };
  const heap = /--max[-_]old[-_]space/.test(process.env.NODE_OPTIONS ?? '')
    ? []
    : [`--max-old-space-size=${HEAP_MEBIBYTES}`];
  const log = openSync(logOf(folder), 'w', 0o600);
  try {
    const args = [...heap, '--no-warnings', file, JSON.stringify(options)];
    const child = spawn(process.execPath, args, {
      cwd: folder,
      detached: true,
      stdio: ['ignore', 'ignore', log, 'pipe'],
      windowsHide: true,
    });
    child.on('error', () => {}).unref();
    return { child, socketPath: options.socketPath };
  } finally {
    closeSync(log);
  }
}

/** Always in an owner-only folder, since whoever can connect can run code. */
function newSocketPath(folder: string): string {
  const name = `${randomBytes(4).toString('hex')}.sock`;
  if (!thisSystem().posix) return `\\\\.\\pipe\\tabhold-${randomBytes(16).toString('hex')}`;
  const fits = (...parts: string[]): boolean => Buffer.byteLength(join(...parts, name)) <= MAX_SOCKET_PATH_BYTES;
  if (fits(folder)) return join(folder, name);
  const base = fits(tmpdir(), `${SOCKET_FOLDER_PREFIX}XXXXXX`) ? tmpdir() : '/tmp';
  return join(mkdtempSync(join(base, SOCKET_FOLDER_PREFIX)), name);
}

function removeSocket(path: string): void {
  try {
    rmSync(basename(dirname(path)).startsWith(SOCKET_FOLDER_PREFIX) ? dirname(path) : path, { recursive: true });
  } catch {
    // The executor has usually removed it already.
  }
}

function logOf(folder: string): string {
  return join(folder, 'executor.log');
}

function readLog(folder: string): string {
  try {
    return readFileSync(logOf(folder), 'utf8');
  } catch {
    return '';
  }
}

/** V8 reports a full heap on stderr, and nowhere else. */
function causeIn(folder: string, otherwise: string): string {
  return /heap out of memory|Fatal JavaScript/.test(readLog(folder)) ? 'ran out of memory' : otherwise;
}
