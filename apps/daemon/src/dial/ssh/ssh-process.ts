import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { thisSystem } from '@tabhold/client/system';
import type { Variables } from '@tabhold/protocol/caller';
import { LoginWatch } from './login-watch.ts';
import type { SshExit } from './ssh-failures.ts';

const MAX_LOG_CHARS = 16_384;
const MAX_OUTPUT_CHARS = 65_536;
/** A shared connection or a `ProxyCommand` can hold ssh's pipes open after it has exited. */
const DRAIN_MS = 250;
/** What `-v` adds. */
const NO_NEWS = /^(debug\d: |OpenSSH_)/;

/** A shell beside ssh waits for our end of its input to close. */
const TIED = 'exec 3<&0; (read -r _ <&3; rm -rf "$0"; kill 0) >/dev/null 2>&1 & exec ssh "$@" </dev/null 3<&-';

export interface SshPlan {
  args: string[];
  env: Variables;
  /** It is ended unless it has logged in, or brought any output, within this time. */
  loginMs: number;
  /** The folder of an ssh that reads no input. Both end with the daemon, even if that is killed. */
  tiedTo?: string;
}

/** One run of the system's ssh, which can ask nobody anything. */
export class SshProcess {
  readonly child: ChildProcessWithoutNullStreams;
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Never rejects. */
  readonly exited: Promise<SshExit>;
  readonly login = new LoginWatch();
  #log = '';
  #loginTimer: NodeJS.Timeout | undefined;
  #timedOutAfterMs: number | null = null;
  #ended = false;

  constructor({ args, env: given, loginMs, tiedTo }: SshPlan) {
    // The ssh that reaches a jump host does not inherit `BatchMode`. With no terminal and no askpass, it cannot prompt.
    const env = { ...given, SSH_ASKPASS_REQUIRE: 'never' };
    // On Windows a detached process has no console, so the ssh to its jump host would open one, with a window.
    const options = { env, detached: thisSystem().posix, windowsHide: true };
    const child = tiedTo ? spawn('/bin/sh', ['-c', TIED, tiedTo, ...args], options) : spawn('ssh', args, options);
    this.child = child;
    this.stdin = child.stdin;
    this.stdout = child.stdout;
    this.#awaitLogin(loginMs);
    child.stdin.on('error', () => {});
    child.stdout.on('error', () => {}).once('data', () => this.#loggedIn());
    let begun = '';
    const read = (line: string): void => {
      this.login.read(line, performance.now());
      if (!NO_NEWS.test(line)) this.#log = `${this.#log}${line}\n`.slice(-MAX_LOG_CHARS);
      if (line.startsWith('Authenticated to ')) this.#loggedIn();
      // The login before this one was to a jump host.
      if (line.startsWith('debug1: Authenticating to ')) this.#awaitLogin(loginMs);
    };
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      const lines = (begun + text).split(/\r?\n/);
      begun = (lines.pop() as string).slice(-MAX_LOG_CHARS);
      lines.forEach(read);
    });
    this.exited = new Promise((resolve) => {
      const finish = (status: SshExit['status']): void => {
        this.end();
        for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
        resolve({ status, log: this.#log + begun, timedOutAfterMs: this.#timedOutAfterMs });
      };
      child.on('error', ({ code = 'an error' }: NodeJS.ErrnoException) => finish(code));
      child.once('exit', (code, signal) => {
        this.end();
        const drained = (): void => finish(code ?? String(signal));
        const timer = setTimeout(drained, DRAIN_MS);
        child.once('close', () => {
          clearTimeout(timer);
          drained();
        });
      });
    });
  }

  /** What it has said, without what `-v` adds. */
  get log(): string {
    return this.#log;
  }

  /** Resolves with the end of what it printed. */
  async output(): Promise<string> {
    let output = '';
    this.stdout.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-MAX_OUTPUT_CHARS);
    });
    await this.exited;
    return output;
  }

  /** Also ends what it started to reach the host, which on a silent network would wait for minutes. */
  end(): void {
    clearTimeout(this.#loginTimer);
    const { pid } = this.child;
    if (this.#ended || pid === undefined) return;
    this.#ended = true;
    this.login.ended(performance.now());
    this.child.kill('SIGKILL');
    try {
      process.kill(-pid, 'SIGTERM');
    } catch {
      // Nothing is left of its group, or this is Windows.
    }
  }

  #awaitLogin(limitMs: number): void {
    if (this.#ended) return;
    this.#loginTimer ??= setTimeout(() => {
      this.#timedOutAfterMs = limitMs;
      this.end();
    }, limitMs);
  }

  #loggedIn(): void {
    clearTimeout(this.#loginTimer);
    this.#loginTimer = undefined;
  }
}
