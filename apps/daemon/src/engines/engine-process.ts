import { type ChildProcess, spawn } from 'node:child_process';
import { CloseCode, type CloseReason } from '@tabhold/protocol/close-codes';
import { type EngineCode, EngineFailure } from '@tabhold/protocol/engine/host';
import { HUNG_AFTER_MS, Kind } from '@tabhold/protocol/engine/messages';

const MAX_HEAP_MIB = 1024;
const MAX_UNREAD_BYTES = 256 * 2 ** 20;
const BEAT_EVERY_MS = 5000;
const BEAT_EVERY_BYTES = 8 * 2 ** 20;
const TOO_SLOW = { code: CloseCode.tooSlow, reason: 'the engine left more than 256 MiB unread' };

const OUT_OF_MEMORY = /heap out of memory|Fatal JavaScript/;

/** A busy engine would not notice that its daemon was killed, so a thread looks for it. */
const ORPHAN_WATCH = `setInterval(() => {
  try { process.kill(${process.pid}, 0); } catch { process.kill(process.pid, 'SIGKILL'); }
}, 1000)`;
/** That thread would slow a first run, so it starts with the first heartbeat, or before a script's own code. */
const STARTS_WATCH = RegExp(`^${Kind.heartbeat}|"method":"batch"`);

/**
 * Makes a process look like a browser's worker, where a rejection that nobody hears ends nothing and each message has a
 * turn of its own. The first message is the code.
 */
const PROLOGUE = `{
  const { process, require, setImmediate } = globalThis;
  for (const name of ['require', 'module', 'exports', '__dirname', '__filename']) delete globalThis[name];
  process.on('unhandledRejection', () => {}).on('disconnect', () => process.exit());
  globalThis.postMessage = (text) => void process.send(text);
  let watch;
  process.once('message', (code) => {
    process.on('message', (data) => {
      if (!watch && ${STARTS_WATCH}.test(data.slice(0, 100))) {
        watch = new (require('node:worker_threads').Worker)(${JSON.stringify(ORPHAN_WATCH)}, { eval: true });
      }
      setImmediate(() => globalThis.onmessage({ data }));
    });
    require('node:vm').runInThisContext(code, { filename: 'engine' });
  });
}`;

export interface ProcessListener {
  message(text: string): void;
  /** At most once, and never after `stop`. */
  failed(closeReason: CloseReason): void;
}

/**
 * An engine in a child of the daemon, which is ended if it hangs or falls behind. A thread would not do: one large
 * allocation past a thread's heap limit aborts its whole process.
 */
export class EngineProcess {
  readonly #child: ChildProcess;
  readonly #exited: Promise<void>;
  readonly #pulse: NodeJS.Timeout;
  #listener: ProcessListener | undefined;
  /** A heartbeat carries the count of what was posted before it, so its echo also says how far the engine has read. */
  readonly #bytes = { posted: 0, atLastBeat: 0, read: 0 };
  /** Counted and not timed, so that a machine that has slept blames nobody. */
  #silentBeats = 0;

  constructor({ text }: Pick<EngineCode, 'text'>, listener: ProcessListener, heapMib = MAX_HEAP_MIB) {
    this.#listener = listener;
    const child = spawn(process.execPath, [`--max-old-space-size=${heapMib}`, '-', 'tabhold-engine'], {
      // All that Node itself may need in order to start.
      env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
      detached: true,
      windowsHide: true,
      stdio: ['pipe', 'ignore', 'pipe', 'ipc'],
      serialization: 'advanced',
    });
    let failure = EngineFailure.crashed;
    // V8 reports a full heap on stderr, and nowhere else.
    child.stderr?.on('data', (said) => {
      if (OUT_OF_MEMORY.test(said)) failure = EngineFailure.outOfMemory;
    });
    child.stdin?.on('error', () => {}).end(PROLOGUE);
    child.on('message', (message: string) => this.#receive(message)).on('error', () => {});
    this.#child = child;
    this.#exited = new Promise((resolve) => child.once('close', () => resolve(this.#fail(failure))));
    this.#send(text);
    this.#pulse = setInterval(() => {
      if (this.#silentBeats++ * BEAT_EVERY_MS >= HUNG_AFTER_MS) this.#fail(EngineFailure.hung(HUNG_AFTER_MS));
      else this.#beat();
    }, BEAT_EVERY_MS);
  }

  heardBy(listener: ProcessListener): this {
    this.#listener = listener;
    return this;
  }

  post(text: string): void {
    const bytes = this.#bytes;
    if (bytes.posted - bytes.read > MAX_UNREAD_BYTES) return this.#fail(TOO_SLOW);
    this.#send(text);
    bytes.posted += text.length;
    if (bytes.posted - bytes.atLastBeat > BEAT_EVERY_BYTES) this.#beat();
  }

  async stop(): Promise<void> {
    this.#listener = undefined;
    clearInterval(this.#pulse);
    this.#child.kill('SIGKILL');
    await this.#exited;
  }

  #send(text: string): void {
    if (this.#child.connected) this.#child.send(text);
  }

  #beat(): void {
    this.#bytes.atLastBeat = this.#bytes.posted;
    this.#send(Kind.heartbeat + this.#bytes.posted);
  }

  #receive(message: string): void {
    if (message[0] !== Kind.heartbeat) return this.#listener?.message(message);
    this.#silentBeats = 0;
    this.#bytes.read = Number(message.slice(1));
  }

  #fail(closeReason: CloseReason): void {
    const listener = this.#listener;
    void this.stop();
    listener?.failed(closeReason);
  }
}

/** Resolves if the code loads, and gets as far as its first command to a browser. */
export function tryLoading(code: EngineCode): Promise<void> {
  return new Promise((resolve, reject) => {
    const child = new EngineProcess(code, {
      message: (text) => (text[0] === Kind.cdp ? resolve(child.stop()) : undefined),
      failed: ({ reason }) => reject(new Error(reason)),
    });
    child.post(Kind.start + JSON.stringify({ role: 'client', folder: '/trial' }));
    setTimeout(() => void child.stop().then(reject), HUNG_AFTER_MS).unref();
  });
}
