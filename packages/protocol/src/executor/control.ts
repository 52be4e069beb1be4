// What the daemon and an executor say to each other, one JSON value a line, over the executor's own socket.
// An executor holds on to its latest run until it is given the next, and tells each daemon that connects all about
// it. That is how a result survives the daemon that asked for it.

import type { RunFile, RunStatus } from '../api/runs.ts';
import type { EngineView, PersonRole } from '../api/sessions.ts';
import type { ErrorBody, TabholdError } from '../errors.ts';
import { LineSplitter } from '../lines.ts';

/**
 * An executor of another build is only heard out on its latest run, given the run that saves its `state`, and ended.
 * This changes if that can no longer be done. `hello` and `exit` must read the same in all versions.
 */
export const CONTROL_VERSION = 1;

/** The descriptor on which a new executor says that it is ready. If it cannot start, its log begins with why. */
export const READY_FD = 3;

/** A run's notice during a take-over or a handoff. */
export const WAITING_FOR_PERSON = "Waiting for the person at the dashboard. The run's clock stands still.";

/** Follows the ending of a run whose engine in the browser could not confirm it. */
export const ENGINE_GOES_ON =
  'The engine in the browser may still go on with the calls that it has, and with every step of a batch. It is stopped as soon as the daemon reaches the browser.';

/** In the session's folder: where the scripts of a caller on another machine run. */
export const WORK_FOLDER = 'work';

/** In the session's folder, between an executor that had to end and the next one's first run. */
export const STATE_FILE = 'state.bin';

export interface Launch {
  /** Tells its code from that of other executors. */
  build: string;
  socketPath: string;
  /** The session's folder, which outlives its executors. */
  folder: string;
  graceMs: number;
  /** Where the daemon finds its packages. The executor runs from a copy, which has none beside it. */
  modulePaths: string[];
  /** As `System.posix`. */
  posix: boolean;
}

export interface Script {
  code: string;
  filename: string;
  /** Null if the caller has no folder on this machine. */
  cwd: string | null;
  timeoutMs: number;
  args?: Record<string, unknown>;
  findTimeoutMs?: number;
}

/** Where an engine runs: in the browser, or beside the daemon. */
export type Place = EngineView['inUse'];

/** All that an executor needs for one run. */
export interface RunSpec extends Script {
  runId: string;
  /** The dashboard, opened on the run's tab. */
  liveViewUrl: string;
  /** An executor whose engine is in another place connects again. */
  engine: { url: string; place: Place };
  /** There is no tab to run on, so only a script that uses nothing but `state` may start. */
  stateOnly?: boolean;
  /** The target ids of the current tab and of all the session's tabs. */
  tab: string;
  tabs: string[];
  waitForTabMs: number;
  pipelinedInput: boolean;
  /** The session's, with its credentials. */
  proxy?: string;
  /** A larger upload is named to the browser by its path. */
  mostSentBytes: number;
  /** False if the daemon has no bridge to this executor, which may not have heard yet. */
  bridged: boolean;
  /** With an executor's first run, unless that is a fresh start: how the last one ended. It completes "The executor …". */
  lastEnding?: string;
}

export interface Outcome {
  status: Exclude<RunStatus, 'queued' | 'running'>;
  /** Whether any of the script ran. */
  started: boolean;
  value: unknown;
  hasValue: boolean;
  warnings: string[];
  files: RunFile[];
  error: ErrorBody | null;
  durationMs: number | null;
  /** The bridge closed before the script started, so another attempt is both safe and promising. */
  tryAgain?: boolean;
  /** Its last step was a click or a key, whose effects are still to show. */
  endsWithInput?: boolean;
  /** A script listens for downloads, so they are brought to it. */
  takesDownloads?: boolean;
  /** The daemon adds these. */
  notes?: string[];
}

/** Whether a run has the use of the browser. */
export interface LinkNews {
  up: boolean;
  /** How long the link had been down before anyone could tell. */
  silentMs: number;
  /** Set while a person is awaited, or has the session. */
  person?: PersonRole;
  /** Set while the engine's code is on its way to the browser. */
  awaitsCode?: boolean;
}

export type ToExecutor =
  | { type: 'start'; order: RunSpec }
  | { type: 'cancel'; runId: string }
  | { type: 'drained' | 'handedBack'; runId: string }
  | ({ type: 'link' } & LinkNews)
  | { type: 'ping' }
  | { type: 'exit' };

export type FromExecutor =
  | { type: 'hello'; version: number; build: string; pid: number; runId: string | null }
  | { type: 'pong' }
  | { type: 'output'; runId: string; text: string }
  | { type: 'notice'; runId: string; message: string }
  | { type: 'drain'; runId: string }
  | { type: 'handoff'; runId: string; request: string; tab?: string }
  | { type: 'finished'; runId: string; outcome: Outcome }
  /** `cause` completes "The executor …". */
  | { type: 'exiting'; cause: string };

/** The outcome of a run that failed with `error`. Its status says whether the script's effects are known. */
export function failure(error: TabholdError, started: boolean): Outcome {
  const lost = started && ['outcome_unknown', 'executor_crashed', 'browser_gone'].includes(error.code);
  const status = error.code === 'timeout' || error.code === 'cancelled' ? error.code : lost ? 'interrupted' : 'error';
  return {
    status,
    started,
    value: null,
    hasValue: false,
    warnings: [],
    files: [],
    error: error.toJSON(),
    durationMs: null,
  };
}

export function encodeMessage(message: ToExecutor | FromExecutor): string {
  return `${JSON.stringify(message)}\n`;
}

/** Returns the function that takes the socket's text. A line that its writer died in the middle of is never delivered. */
export function messageReader<Message>(receive: (message: Message) => void): (chunk: string) => void {
  const splitter = new LineSplitter();
  return (chunk) => {
    for (const line of splitter.push(chunk)) receive(JSON.parse(line));
  };
}
