import { Duplex, type Readable, type Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SshExit } from './ssh-failures.ts';

/** The output of an ssh that is dying ends a moment before its exit is known. */
const EXIT_FOLLOWS_MS = 100;

/** One `ssh -W`, or one connection through a `Master`. */
export interface Forward {
  stdin: Writable;
  stdout: Readable;
  /** Never rejects. */
  exited: Promise<SshExit>;
  end(): void;
}

/**
 * A connection that ssh carries, with as much of a socket as HTTP and websockets use. It emits `dialogue` for
 * each write that follows an answer, which a single HTTP request never makes.
 */
export class SshStream extends Duplex {
  bytesRead = 0;
  bytesWritten = 0;
  readonly #ssh: Forward;

  /** `explain` is for an ssh that fails before a byte has come. */
  constructor(ssh: Forward, explain: (exit: SshExit) => Error) {
    super();
    this.#ssh = ssh;
    const { stdin, stdout } = ssh;
    stdout.on('data', (bytes: Buffer) => {
      this.bytesRead += bytes.length;
      if (!this.push(bytes)) stdout.pause();
    });
    // When the far end closes, ssh lives on until this end does.
    stdout.once('end', async () => {
      stdin.end();
      if (this.bytesRead > 0 && !(await Promise.race([ssh.exited, sleep(EXIT_FOLLOWS_MS)]))) this.push(null);
    });
    void ssh.exited.then((exit) => {
      if (exit.status === 0) this.push(null);
      else this.destroy(this.bytesRead === 0 ? explain(exit) : broken(exit));
    });
  }

  override _read(): void {
    this.#ssh.stdout.resume();
  }

  /** A write that fails is not reported: the exit that follows says why. */
  override _writev(writes: { chunk: Buffer }[], done: () => void): void {
    const bytes = Buffer.concat(writes.map(({ chunk }) => chunk));
    this.bytesWritten += bytes.length;
    if (this.bytesRead > 0) this.emit('dialogue');
    this.#ssh.stdin.write(bytes, () => done());
  }

  override _final(done: () => void): void {
    this.#ssh.stdin.end();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#ssh.end();
    done(error);
  }
}

/** A close report quotes the `code`. */
function broken({ status }: SshExit): Error {
  const code = `ssh ended with ${status}`;
  return Object.assign(new Error(code), { code });
}
