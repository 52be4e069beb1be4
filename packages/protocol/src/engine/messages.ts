/**
 * An engine is Playwright's server half in a worker. All that passes in or out is strings, whose first character
 * says what the rest is, so that nobody on the way has to parse one.
 */
export const Kind = {
  /** To the engine, first and once: an `EngineStart`. */
  start: 's',
  /** Both ways: a CDP message, as on a bridge. */
  cdp: 'c',
  /** Both ways: a message of Playwright's protocol. */
  playwright: 'p',
  /** From the engine a task, and to it the reply; see tasks.ts. */
  task: 't',
  /** To the engine, ahead of its first comparison of WebP pictures: Playwright's codec, in base64. */
  webpCodec: 'w',
  /** To the engine, which sends it straight back. */
  heartbeat: 'h',
  /** From the engine, with nothing after it: its client has closed the browser. */
  done: 'd',
} as const;

export type Kind = (typeof Kind)[keyof typeof Kind];

/** An engine that leaves a heartbeat unanswered for this long has hung. */
export const HUNG_AFTER_MS = 30_000;

export interface EngineStart {
  /** A `requests` engine has no browser; see requests.ts. */
  role: 'client' | 'executor' | 'requests';
  /** The one folder of the daemon's disk that tasks can reach. */
  folder: string;
  hasFfmpeg: boolean;
  /** Its client is a test runner, which traces and pictures every context that it sees. So it sees only its own. */
  forTests?: boolean;
  /** The CDP commands that the daemon has sent in the engine's name. */
  opening?: OpeningCommand[];
}

export interface OpeningCommand {
  id: number;
  method: string;
  params?: object;
}

/** Above the ids that an engine gives. */
export const FIRST_OPENING_ID = 2 ** 31 - 100;

/** All but the id of a reply that fails a call of Playwright's protocol. An assertion shows only the details. */
export function failureOf(message: string): { error: object; errorDetails: object } {
  return { error: { error: { name: 'Error', message } }, errorDetails: { customErrorMessage: message } };
}
