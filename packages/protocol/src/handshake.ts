// How the CLI starts a daemon and knows that it talks to the right one. Every call loads this, so it imports no schema.

import type { DaemonInfo } from './api/daemon.ts';
import type { ErrorBody } from './errors.ts';

/** Rises only when an older CLI and a newer daemon, or the reverse, would misread each other. */
export const API_VERSION = 1;

/**
 * Every response carries these; one without `api` is not from tabhold. A request may carry `api`: if that differs
 * from the daemon's, it is refused with `version_mismatch` before it runs, except under `/v1/daemon`, so that any CLI
 * can stop any daemon.
 */
export const Header = {
  api: 'tabhold-api',
  version: 'tabhold-version',
  /** The first release sends none. */
  build: 'tabhold-build',
  /** Tells this state folder's daemon from another folder's that took over its port. */
  instance: 'tabhold-instance',
  /** Only on a request: variables of the client's environment, in the form of a URL's query. */
  caller: 'tabhold-caller',
} as const;

/**
 * Spawn `node dist/daemon.js --detached` with an IPC channel. It sends one `StartReport` and disconnects. If it exits
 * without one, the cause is on its stderr.
 */
export const DETACHED_FLAG = '--detached';
/** Beside it, when the command was not asked to start a daemon, and only needs one. */
export const IN_PASSING_FLAG = '--in-passing';

/** A starter never polls: a process that loses the lock waits until the winner answers, or takes over if that exits. */
export type StartReport =
  | { outcome: 'started'; daemon: DaemonInfo }
  | { outcome: 'already_running'; daemon: DaemonInfo }
  | { outcome: 'failed'; error: ErrorBody };

/** The exports of `dist/daemon.js`. */
export interface DaemonModule {
  /** Makes the calling process the daemon, which logs to stderr too unless `quiet`, never exits for being idle, and ends the process. */
  runInForeground(options: { quiet: boolean }): Promise<StartReport>;
  /** Why the settings would stop a daemon from starting, if they would. */
  checkSettings(): Promise<ErrorBody | null>;
}
