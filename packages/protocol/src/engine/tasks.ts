/**
 * What an engine, which has no disk or network, asks the daemon to do. A task and its reply have CDP's envelope. An
 * engine may run on somebody else's machine, so the daemon trusts no part of one.
 */
import { z } from 'zod';

const path = z.string().max(4096);
const base64 = z.string();
const guid = z.string().max(100);

export const TaskParams = {
  mkdir: z.object({ path }),
  write: z.object({ path, data: z.string(), encoding: z.enum(['utf8', 'base64']), append: z.boolean() }),
  copy: z.object({ from: path, to: path }),
  remove: z.object({ path }),
  /** Up to `CHUNK_BYTES`. */
  read: z.object({ path, position: z.int().min(0) }),
  zip: z.object({ path, entries: z.array(z.object({ name: path, path })) }),

  /** The daemon answers the client's call of this id with this `Stream` of Playwright's, and then the reads of that. */
  serveStream: z.object({ guid, path, callId: z.union([z.int(), guid]) }),
  /** The daemon answers the client's calls to this `WritableStream`, and at its close sends an `UploadedFile`. */
  acceptStream: z.object({ guid, path, modifiedAt: z.number().optional() }),
  forgetStream: z.object({ guid }),

  /** A piece of a large body, ahead of the `request` with that key, which has the last. */
  sendBody: z.object({ key: z.int(), body: base64 }),
  /** One HTTP exchange, answered with the first piece of the response's body. Redirects and cookies are Playwright's business. */
  request: z.object({
    key: z.int(),
    /** Only requests with the same number share connections. */
    pool: z.int().optional(),
    url: z.url({ protocol: /^https?$/ }),
    method: z.string(),
    headers: z.record(z.string(), z.string()),
    body: base64,
    proxy: z.url({ protocol: /^(https?|socks(4a?|5h?)?)$/ }).optional(),
    rejectUnauthorized: z.boolean().optional(),
    certificates: z.array(z.object({ cert: base64, key: base64, pfx: base64, passphrase: z.string() }).partial()),
  }),
  /** The next piece of a response that has `more`. */
  readBody: z.object({ key: z.int() }),
  abortRequest: z.object({ key: z.int() }),

  startVideo: z.object({ path, options: z.array(z.string().max(200)).max(100) }),
  feedVideo: z.object({ path, data: base64 }),
  /** Answered when ffmpeg has exited. */
  endVideo: z.object({ path, framesLost: z.boolean() }),
};

export type TaskName = keyof typeof TaskParams;
export type TaskParams<Name extends TaskName> = z.infer<(typeof TaskParams)[Name]>;

/** Comes unasked, with no id, ahead of the call that uses the file. */
export interface UploadedFile {
  path: string;
  size: number;
  modifiedAt: number;
  /** All of a small file, as `read` would give it. */
  chunks?: string[];
}

/** How an engine has a script's downloads brought to its folder. */
export function downloadsTo(folder: string): object {
  return { behavior: 'allowAndName', downloadPath: folder, eventsEnabled: true };
}

export interface BodyPiece {
  /** In base64, and already decompressed. */
  body: string;
  more: boolean;
}

export interface ResponseHead {
  statusCode?: number;
  statusMessage?: string;
  httpVersion: string;
  headers: Record<string, string | string[] | undefined>;
  rawHeaders: string[];
}

export interface SocketFacts {
  remoteAddress?: string;
  remotePort?: number;
  tls?: { protocol: string | null; certificate: object };
}

/** One of Node's events. Playwright times a request by them, so each is passed on as it happens. */
export type RequestEvent =
  | { name: 'socket'; socket: SocketFacts; isReused: boolean }
  | { name: 'lookup' | 'connect' | 'secureConnect'; socket: SocketFacts }
  | { name: 'finish' }
  | { name: 'response'; head: ResponseHead }
  /** Only after the response. An earlier one fails the task. */
  | { name: 'error'; error: TaskFailure };

/** Comes unasked, with no id, while the `request` with this key is under way. */
export interface RequestNotice {
  key: number;
  event: RequestEvent;
}

interface Results {
  /** In base64. */
  read: string;
  request: BodyPiece;
  readBody: BodyPiece;
}

export type TaskResult<Name extends TaskName> = Name extends keyof Results ? Results[Name] : unknown;

/** `code` is Node's, such as `ECONNRESET`, on which Playwright retries. */
export interface TaskFailure {
  message: string;
  code?: string;
}
