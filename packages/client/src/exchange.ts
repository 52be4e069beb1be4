// One HTTP request to a daemon. `node:http` rather than `fetch`, whose loading alone costs more than a warm `exec`.

import { type IncomingMessage, request as plainRequest } from 'node:http';
import { API_VERSION, Header } from '@tabhold/protocol/handshake';
import { awake } from '@tabhold/protocol/time/awake';

export interface DaemonAddress {
  url: string;
  token: string;
}

export interface ApiRequest {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  /** The value of `Header.caller`. */
  caller?: string;
  signal?: AbortSignal | undefined;
  /** Gives up after this much silence. Without it, an answer may take as long as the daemon still answers others. */
  silenceMs?: number;
  /** Whether it is harmless to send twice. A `GET` is. */
  repeatable?: boolean;
  /** How long to keep repeating it. */
  patienceMs?: number;
  /** May throw to hold the request back at the last moment, since finding the daemon can take a while. */
  beforeSend?(): void;
  /** Then it no longer matters which version the daemon is. */
  endsDaemon?: boolean;
  /** What the person is told if the answer is slow. */
  waitingFor?: string;
}

/** The connection failed. Unless `sent` is false, the daemon may have acted on the request. */
export class Disconnected extends Error {
  readonly code: string | undefined;

  constructor(
    cause: NodeJS.ErrnoException,
    readonly sent: boolean,
  ) {
    super(cause.message.trim() || cause.code);
    this.code = cause.code;
  }
}

const PROBE_AFTER_MS = 10_000;

export async function exchange(address: DaemonAddress, request: ApiRequest): Promise<IncomingMessage> {
  const url = new URL(address.url);
  const secure = url.protocol === 'https:';
  const send = secure ? (await import('node:https')).request : plainRequest;
  const body = request.body === undefined ? undefined : JSON.stringify(request.body);
  const silenceMs = request.silenceMs ?? PROBE_AFTER_MS;
  request.signal?.throwIfAborted();
  request.beforeSend?.();

  return new Promise((resolve, reject) => {
    let sent = false;
    let response: IncomingMessage | undefined;
    const outgoing = send(url, {
      method: request.method,
      path: url.pathname.replace(/\/$/, '') + request.path + queryOf(request),
      headers: {
        authorization: `Bearer ${address.token}`,
        [Header.api]: API_VERSION,
        ...(request.caller === undefined ? {} : { [Header.caller]: request.caller }),
        ...(body === undefined ? {} : { 'content-type': 'application/json' }),
      },
      agent: false,
      timeout: silenceMs,
      ...(request.signal ? { signal: request.signal } : {}),
    });
    outgoing.on('socket', (socket) => {
      socket.once(secure ? 'secureConnect' : 'connect', () => {
        sent = true;
        socket.setKeepAlive(true, PROBE_AFTER_MS);
      });
      socket.on('timeout', async () => {
        // A socket's own timer may have counted a sleep, in which the daemon could say nothing.
        const hasSlept = awake.since(Date.now() - silenceMs) < silenceMs;
        if (hasSlept || (sent && request.silenceMs === undefined && (await answers(address))))
          return void socket.setTimeout(silenceMs);
        const silence = Object.assign(new Error(`no answer for ${silenceMs / 1000}s`), { code: 'ETIMEDOUT' });
        (response ?? outgoing).destroy(silence);
      });
    });
    outgoing.on('error', (error) =>
      reject(request.signal?.aborted ? request.signal.reason : new Disconnected(error, sent)),
    );
    outgoing.on('response', (incoming) => {
      response = incoming;
      resolve(incoming);
    });
    outgoing.end(body);
  });
}

export async function* chunksOf<Chunk>(response: IncomingMessage, signal?: AbortSignal): AsyncGenerator<Chunk> {
  try {
    yield* response;
  } catch (error) {
    signal?.throwIfAborted();
    throw new Disconnected(error as Error, true);
  }
}

async function answers(address: DaemonAddress): Promise<boolean> {
  try {
    (await exchange(address, { method: 'GET', path: '/v1/daemon', silenceMs: PROBE_AFTER_MS })).destroy();
    return true;
  } catch {
    return false;
  }
}

function queryOf({ query = {} }: ApiRequest): string {
  const pairs = Object.entries(query).filter(([, value]) => value !== undefined);
  return pairs
    .map(([name, value], index) => `${index ? '&' : '?'}${name}=${encodeURIComponent(String(value))}`)
    .join('');
}
