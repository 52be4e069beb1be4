import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { defer } from './cleanup.ts';
import { until } from './until.ts';

/** `undefined` unsets a variable. */
export type Environment = Record<string, string | undefined>;

export interface ProgramOptions {
  env?: Environment;
  cwd?: string;
  /** Written to stdin, which is then closed. `null` leaves it open. */
  input?: string | Buffer | null;
  /** Leaves ending it to the caller. */
  outliveTest?: boolean;
}

export interface Outcome {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

/** A child process whose output is collected, and which is killed at clean-up. */
export class Program {
  readonly child: ChildProcessWithoutNullStreams;
  readonly done: Promise<Outcome>;
  stdout = '';
  stderr = '';

  constructor([file, ...args]: string[], { env, cwd, input = '', outliveTest }: ProgramOptions = {}) {
    this.child = spawn(file, args, { cwd, env: { ...neutralEnvironment(), ...env } });
    this.child.stdout.setEncoding('utf8').on('data', (text) => {
      this.stdout += text;
    });
    this.child.stderr.setEncoding('utf8').on('data', (text) => {
      this.stderr += text;
    });
    this.child.stdin.on('error', () => {}); // A program need not read its input.
    if (input !== null) this.child.stdin.end(input);
    this.done = new Promise((resolve, reject) => {
      this.child.on('error', reject);
      this.child.on('close', (code, signal) => resolve({ code, signal, stdout: this.stdout, stderr: this.stderr }));
    });
    if (!outliveTest) defer(() => this.kill());
  }

  kill(signal: NodeJS.Signals = 'SIGKILL'): void {
    this.child.kill(signal);
  }

  /** Waits until stdout or stderr matches. */
  printed(pattern: RegExp): Promise<RegExpMatchArray> {
    return until(`the output ${pattern}`, () => this.stdout.match(pattern) ?? this.stderr.match(pattern));
  }
}

/**
 * The developer's own settings, colours and proxies must not reach what is tested. Nor must extra certificates: loading
 * them can triple the time that Node takes to start, which would flatter every ratio to it.
 */
export function neutralEnvironment(): Environment {
  const personal = /^(TABHOLD_|VITEST|(NO|FORCE)_COLOR$|NODE_(ENV|EXTRA_CA_CERTS)$|(HTTPS?|WSS?|ALL|NO)_PROXY$)/i;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !personal.test(name)));
}

/** False for a zombie too: in a container, nothing may be there to collect a detached process. */
export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
