import { type ClientRequest, request as httpRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Socket } from 'node:net';
import { parseRetryAfter } from '@tabhold/liveness/reconnect';
import { browserGuid } from '@tabhold/protocol/endpoint';
import { type ClientOptions, WebSocket } from 'ws';
import { useInflater } from '../wire/inflater.ts';
import type { OpenSocket } from '../wire/socket-wire.ts';
import { type Address, withoutSecretsOf } from './addresses.ts';
import { DialError, type DialStep } from './dial-error.ts';
import { type Answer, type HttpStep, proxyFailure, proxyRefusal, silence, socketFailure } from './failures.ts';
import { knock } from './knock.ts';
import { keepOffOwnMachine } from './named-address.ts';
import { isSecure, type Network, type Way, wayTo, withScheme } from './network.ts';

/** Chromium's send buffer holds no larger message. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;
const MAX_BODY_BYTES = 64 * 1024;
const CONNECT_TIMEOUT_MS = 10_000;
const CLOSE_TIMEOUT_MS = 1000;
/** How long an upgrade may go unanswered before `held` is asked. */
const HELD_AFTER_MS = 500;

export interface Patience extends Network {
  signal: AbortSignal;
  /** How long each step may take. */
  timeoutMs: number;
}

export interface UpgradeOptions extends Patience {
  compress: boolean;
  /** An open connection to the same server, to use in place of a new one. */
  over?: Socket;
  /** Called if the upgrade is not answered at once. If it resolves to true, there is no time limit any more. */
  held?(): Promise<boolean>;
}

export interface GetOptions extends Patience {
  /** Is given the connection after a 200, if the server leaves it open. */
  keep?(socket: Socket): void;
}

/** One GET. Any answer resolves; a failure to get one rejects with a `DialError`. */
export async function get(address: Address, { keep, ...patience }: GetOptions): Promise<Answer> {
  const url = withScheme(new URL(address.url), 'http');
  const way = await wayTo(url, patience, patience.signal);
  return exchange<Answer>({ step: 'discovery', url, way, ...patience }, ({ watch, resolve }) => {
    const headers = { ...address.headers, ...(keep && { connection: 'keep-alive' }) };
    const options: RequestOptions = { ...way.options, headers };
    const request = (isSecure(url) ? httpsRequest : httpRequest)(url, options);
    request.on('response', (response) => {
      const { socket } = response;
      readAnswer(response, (answer) => {
        if (!keep || answer.status !== 200 || !response.complete || !request.shouldKeepAlive) return resolve(answer);
        // Or its agent would close it.
        socket.emit('agentRemove');
        keep(socket);
        resolve(answer, true);
      });
    });
    watch(request);
  });
}

/** One websocket upgrade. Resolves to the open socket, or to the answer that refused it. */
export function upgrade(address: Address, options: UpgradeOptions): Promise<OpenSocket | Answer> {
  return knock(options.signal, (signal, reaching) => upgradeOnce(address, { ...options, signal, reaching }));
}

async function upgradeOnce(
  address: Address,
  options: UpgradeOptions & Pick<Exchange, 'reaching'>,
): Promise<OpenSocket | Answer> {
  const url = withScheme(new URL(address.url), 'ws');
  const { over } = options;
  const way: Way = over
    ? { proxy: null, looksUp: false, options: { createConnection: () => over } }
    : await wayTo(url, options, options.signal);
  if (address.namedBy && !options.tunnel) await keepOffOwnMachine(way, url, address.namedBy);
  return exchange<OpenSocket | Answer>({ step: 'upgrade', url, way, ...options }, ({ watch, resolve, fail }) => {
    const websocket = new WebSocket(url, {
      ...way.options,
      // With no agent `ws` makes the connection itself; `false` would have Node make one first.
      agent: way.options.agent || undefined,
      headers: address.headers,
      perMessageDeflate: options.compress,
      maxPayload: MAX_MESSAGE_BYTES,
      maxFragments: 0,
      closeTimeout: CLOSE_TIMEOUT_MS,
      skipUTF8Validation: true,
      finishRequest: watch,
    } as ClientOptions);
    websocket.on('error', fail);
    websocket.on('unexpected-response', (_request, response) => readAnswer(response, resolve));
    websocket.once('upgrade', ({ socket }) => {
      const redact = (text: string): string => withoutSecretsOf(address, text);
      websocket.once('open', () => {
        useInflater(websocket, MAX_MESSAGE_BYTES);
        resolve({ websocket, socket, guid: browserGuid(url.pathname), redact }, true);
      });
    });
  });
}

interface Exchange extends Patience, Pick<UpgradeOptions, 'held' | 'over'> {
  step: HttpStep;
  url: URL;
  way: Way;
  /** Is told of each step as it begins, except through a proxy, whose own handshake counts as `tcp`. */
  reaching?(step: DialStep): void;
}

interface Controls<Result> {
  /** Sends the request, and follows it through its steps. */
  watch(request: ClientRequest): void;
  resolve(result: Result, keepSocket?: boolean): void;
  fail(error: Error): void;
}

/** Runs one request under a time limit for each step. Unless its socket is kept, nothing stays open. */
function exchange<Result extends OpenSocket | Answer>(
  { step, url, way, signal, timeoutMs, tunnel, held, over: open, reaching }: Exchange,
  start: (controls: Controls<Result>) => void,
): Promise<Result> {
  signal.throwIfAborted();
  const over = new AbortController();
  let reached: DialStep = 'tcp';
  let request: ClientRequest | undefined;
  let connection: Socket | undefined;
  let limit: NodeJS.Timeout | undefined;
  let heldTimer: NodeJS.Timeout | undefined;

  return new Promise<Result>((resolve, reject) => {
    const end = (keepSocket: boolean): void => {
      if (over.signal.aborted) return;
      over.abort();
      clearTimeout(limit);
      clearTimeout(heldTimer);
      if (keepSocket) return;
      request?.destroy();
      // Once a refusal has been read whole, Node takes the socket from its request, open and with no error listener.
      connection?.on('error', () => {}).destroy();
    };
    const giveUp = (error: unknown): void => {
      reject(error);
      end(false);
    };
    const fail = (error: Error): void => {
      if (error instanceof DialError) return giveUp(error);
      giveUp(way.proxy && reached === 'tcp' ? proxyFailure(way.proxy, error) : socketFailure(reached, url, error));
    };
    const reach = (next: DialStep): void => {
      if (over.signal.aborted) return;
      reached = next;
      if (!way.proxy) reaching?.(next);
      const ms = next === step ? timeoutMs + (tunnel?.setUpMs ?? 0) : Math.min(timeoutMs, CONNECT_TIMEOUT_MS);
      clearTimeout(limit);
      limit = setTimeout(() => giveUp(silence(next, next === 'tcp' && way.proxy ? way.proxy : url, ms)), ms);
      if (next !== step || !held) return;
      heldTimer = setTimeout(async () => (await held()) && clearTimeout(limit), HELD_AFTER_MS);
    };
    const watch = (sent: ClientRequest): void => {
      request = sent;
      sent.on('error', fail);
      sent.once('proxyConnect', ({ statusCode }: { statusCode: number }) => {
        if (way.proxy && statusCode !== 200) giveUp(proxyRefusal(url, way.proxy, statusCode));
      });
      sent.once('socket', (socket: Socket) => {
        connection = socket;
        const connected = (): void => reach(isSecure(url) && !open ? 'tls' : step);
        if (socket.connecting) socket.once('connect', connected);
        else connected();
        if (way.looksUp) socket.once('lookup', (error) => error || reach('tcp'));
        socket.once('secureConnect', () => reach(step));
      });
      sent.end();
    };

    signal.addEventListener('abort', () => giveUp(signal.reason), { signal: over.signal });
    reach(way.looksUp ? 'lookup' : 'tcp');
    start({
      watch,
      fail,
      resolve: (result, keepSocket = false) => {
        resolve(result);
        end(keepSocket);
      },
    });
  });
}

/** Reads as much of the body as any browser's answer has. A body that breaks off is judged by what came. */
function readAnswer(response: IncomingMessage, done: (answer: Answer) => void): void {
  let body = '';
  const { location, date, 'retry-after': retryAfter } = response.headers;
  const retryAfterMs = parseRetryAfter(retryAfter, Date.parse(date ?? '') || Date.now());
  const finish = (): void => done({ status: response.statusCode ?? 0, location, retryAfterMs, body });
  response.setEncoding('utf8');
  response.on('data', (text: string) => {
    body += text;
    if (body.length > MAX_BODY_BYTES) finish();
  });
  response.on('end', finish).on('error', finish);
}
