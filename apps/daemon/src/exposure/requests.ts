import { EventEmitter, once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { finished, type Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { TAKES_STREAM, TICKET_HEADER } from '@tabhold/protocol/exposure';
import type { Protocol } from 'devtools-protocol';
import type { CdpSender } from '../attached/target-tree.ts';
import { sendRequest } from '../host/http-request.ts';
import { asBytes, TO_LOOPBACK } from './loopback.ts';

type Paused = Protocol.Fetch.RequestPausedEvent;

/** CDP takes a response as one message, in base64. */
const MAX_BODY_BYTES = 64 * 2 ** 20;
/** More waits in the daemon, as a lane of the link holds only so much. */
const MAX_CROSSING_BYTES = 16 * 2 ** 20;
/** A player asks for all the rest of a video, and is content with a part. */
const MEDIA_PART_BYTES = 4 * 2 ** 20;
/** A body of no stated length that takes longer than this is a stream. */
const STREAM_AFTER_MS = 500;
const ABANDONED_CHECK_MS = 2000;
/** The longest that a redirect takes to come back as a request, over a link that may be down. */
const REDIRECT_MS = 600_000;
/** A page asks for hundreds of modules at once, which would overflow a small server's backlog. */
const CONNECTIONS = { maxSockets: 16 };

/** Chromium calls no such port, and fails the request before it opens a connection. */
const UNSAFE_PORT = '1';
const SAFE_METHOD = /^(GET|HEAD|OPTIONS)$/;

const REASONS_BY_CODE = new Map<unknown, Protocol.Network.ErrorReason>([
  ['ECONNREFUSED', 'ConnectionRefused'],
  ['ECONNRESET', 'ConnectionReset'],
]);

interface Uses {
  cdp: CdpSender;
  /** A keeper fails the requests that it knows to be sent, before their CDP session ends. */
  inKeeper: boolean;
  serves(url: string, sessionId: string | undefined): boolean;
  /** Keeps a body for the page to read, once `announce` has brought it the ticket. */
  offer(body: Readable, url: string, announce: (ticket: string) => Promise<unknown>): Promise<void>;
  failed(cause: string): void;
}

interface UnderWay {
  paused: Paused;
  sessionId: string | undefined;
  controller: AbortController;
}

/** Whether it is paused before it was sent, and not with its response. */
export function isUnsent({ responseErrorReason, responseStatusCode }: Paused): boolean {
  return responseErrorReason === undefined && responseStatusCode === undefined;
}

/** Answers intercepted requests from the daemon's machine. The browser itself sees to cookies, redirects and CORS. */
export class CarriedRequests {
  readonly #agents = { http: new http.Agent(CONNECTIONS), https: new https.Agent(CONNECTIONS) };
  readonly #underWay = new Set<UnderWay>();
  /** Emits the id of a request that has been parked. */
  readonly #parkings = new EventEmitter();
  /** By the id of a request that was redirected within its origin. After a parked one, Chromium takes that for leaving it. */
  readonly #originsByRedirected = new Map<string | undefined, string>();
  readonly #crossings = new EventEmitter().setMaxListeners(0);
  #crossingBytes = 0;

  constructor(private readonly uses: Uses) {}

  async carry(paused: Paused, sessionId: string | undefined): Promise<void> {
    const controller = new AbortController();
    const waiting = new AbortController();
    this.#untilAbandoned(paused.requestId, sessionId, waiting.signal).then(
      () => controller.abort(),
      () => {},
    );
    const underWay = { paused, sessionId, controller };
    this.#underWay.add(underWay);
    try {
      if (isUnsent(paused)) await this.#disarm(paused, sessionId, controller.signal);
      await this.#answer(paused, sessionId, controller.signal, () => waiting.abort());
    } catch (error) {
      this.#fail(underWay, error as Error);
    } finally {
      waiting.abort();
      this.#underWay.delete(underWay);
    }
  }

  /** Takes the event that a request of ours has been parked. */
  isParking({ requestId }: Paused): boolean {
    return this.#parkings.emit(requestId);
  }

  /** Fails those that the settings no longer allow, before the caller goes on to end their interception. */
  review(): void {
    for (const underWay of this.#underWay) {
      if (!this.uses.serves(underWay.paused.request.url, underWay.sessionId))
        this.#fail(underWay, new Error('its port is no longer exposed'));
    }
  }

  close(): void {
    for (const { controller } of this.#underWay) controller.abort();
  }

  #fail(underWay: UnderWay, { code, message }: NodeJS.ErrnoException): void {
    if (!this.#underWay.delete(underWay)) return;
    const { paused, sessionId, controller } = underWay;
    const params = { requestId: paused.requestId, errorReason: REASONS_BY_CODE.get(code) ?? 'Failed' };
    const cause = `a request to ${new URL(paused.request.url).host} failed on the daemon's machine: ${message}`;
    // If this is refused, the page had given the request up.
    this.uses.cdp.send('Fetch.failRequest', params, sessionId).then(
      () => this.uses.failed(cause),
      () => {},
    );
    controller.abort();
  }

  /**
   * When interception ends, Chromium sends each paused request itself. So before we send one it is *parked*: made to
   * fail in the browser, and paused again with that failure, which is all that it can then come to without us.
   * That costs a round trip. For a request that only reads, it is enough that a keeper knows that it is sent.
   */
  async #disarm({ requestId, request }: Paused, sessionId: string | undefined, signal: AbortSignal): Promise<void> {
    const { cdp, inKeeper } = this.uses;
    if (inKeeper && SAFE_METHOD.test(request.method)) {
      cdp.send('Fetch.getResponseBody', { requestId }, sessionId).catch(() => {});
      return;
    }
    // Only the port, since the response's cookies are stored for this URL.
    const url = Object.assign(new URL(request.url + (request.urlFragment ?? '')), { port: UNSAFE_PORT }).href;
    await Promise.all([
      once(this.#parkings, requestId, { signal }),
      cdp.send('Fetch.continueRequest', { requestId, url, interceptResponse: true }, sessionId),
    ]);
  }

  /** No event tells that a page has given a request up, but Chromium then no longer knows its id. */
  async #untilAbandoned(requestId: string, sessionId: string | undefined, signal: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(ABANDONED_CHECK_MS, undefined, { signal });
      const refusal = await this.uses.cdp.send('Fetch.getResponseBody', { requestId }, sessionId).catch(String);
      signal.throwIfAborted();
      if (/InterceptionId|not found|not enabled|closed/.test(String(refusal))) return;
    }
  }

  async #answer(paused: Paused, sessionId: string | undefined, signal: AbortSignal, read: () => void): Promise<void> {
    const { requestId, request } = paused;
    const url = new URL(request.url);
    const { headers, takesStream } = headersOf(paused);
    if (headers.origin === 'null') headers.origin = this.#originsByRedirected.get(paused.redirectedRequestId) ?? 'null';
    const agent = this.#agents[url.protocol === 'https:' ? 'https' : 'http'];
    const content = contentOf(request);
    // Node would state no length for the body of a DELETE.
    if (content.length > 0) headers['content-length'] = String(content.length);
    const options = { ...TO_LOOPBACK, method: request.method, headers, agent, signal };
    const { response, body } = await sendRequest(url, options, content);
    const whole = await readWhole(body, takesStream ? patienceFor(response) : undefined);
    if (!whole && !takesStream) throw new Error('its response is over 64 MiB, which only fetch() can take');
    read();
    const { location = '' } = response.headers;
    if (
      headers.origin &&
      location &&
      URL.canParse(location, url.href) &&
      new URL(location, url).origin === url.origin
    ) {
      this.#originsByRedirected.set(requestId, headers.origin);
      setTimeout(() => this.#originsByRedirected.delete(requestId), REDIRECT_MS).unref();
    }

    const dropped = body === response ? /^transfer-encoding:/i : /^(transfer-encoding|content-(encoding|length)):/i;
    const lines = linesOf(response, url).filter((line) => !dropped.test(line));
    const fulfil = (bytes: Buffer, ...more: string[]): Promise<unknown> =>
      this.#cross(bytes.length, () => {
        const head = {
          responseCode: response.statusCode ?? 0,
          // Chromium refuses a code that it has no phrase for.
          responsePhrase: response.statusMessage || 'Unknown',
          binaryResponseHeaders: Buffer.from([...lines, ...more].join('\0'), 'latin1').toString('base64'),
        };
        const params = { requestId, ...head, body: bytes.toString('base64') };
        return this.uses.cdp.send('Fetch.fulfillRequest', params, sessionId);
      });
    if (whole) return void (await fulfil(whole));

    // A stream must not take up one of the few connections.
    response.socket?.emit('agentRemove');
    await this.uses.offer(body, request.url, (ticket) =>
      fulfil(Buffer.alloc(0), `${TICKET_HEADER}: ${ticket}`, `access-control-expose-headers: ${TICKET_HEADER}`),
    );
  }

  async #cross(bytes: number, send: () => Promise<unknown>): Promise<void> {
    while (this.#crossingBytes > MAX_CROSSING_BYTES) await once(this.#crossings, 'crossed');
    this.#crossingBytes += bytes;
    await send().finally(() => {
      this.#crossingBytes -= bytes;
      this.#crossings.emit('crossed');
    });
  }
}

function headersOf({ request, resourceType }: Paused): { headers: Record<string, string>; takesStream: boolean } {
  const { [TAKES_STREAM.header]: marked = '', ...headers } = asBytes(request.headers);
  const values = marked.split(', ');
  const own = values.filter((value) => value !== TAKES_STREAM.value).join(', ');
  if (own) headers[TAKES_STREAM.header] = own;
  headers.host = new URL(request.url).host;
  const from = resourceType === 'Media' ? /^bytes=(\d+)-$/.exec(headers.range ?? '')?.[1] : undefined;
  if (from) headers.range = `bytes=${from}-${Number(from) + MEDIA_PART_BYTES - 1}`;
  return { headers, takesStream: values.includes(TAKES_STREAM.value) };
}

function contentOf({ hasPostData, postDataEntries: entries = [] }: Protocol.Network.Request): Buffer {
  if ((hasPostData && entries.length === 0) || entries.some(({ bytes }) => bytes === undefined)) {
    throw new Error('the browser did not show all of its body, so it was not sent');
  }
  return Buffer.concat(entries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64')));
}

function linesOf({ rawHeaders, statusCode = 0 }: IncomingMessage, url: URL): string[] {
  // Chromium would resolve a redirect against the URL of the parked request.
  const whole = (name: string, value = ''): string => {
    const text = Buffer.from(value, 'latin1').toString();
    const isRedirect = /^location$/i.test(name) && Math.floor(statusCode / 100) === 3;
    return isRedirect && URL.canParse(text, url.href) ? new URL(text, url).href : value;
  };
  return rawHeaders.flatMap((name, at) => (at % 2 === 0 ? `${name}: ${whole(name, rawHeaders[at + 1])}` : []));
}

/** How long to wait for the whole of a body that the page could also take as a stream. */
function patienceFor({ headers }: IncomingMessage): number | undefined {
  if (headers['content-length'] !== undefined || headers.location !== undefined) return undefined;
  return headers['content-type']?.startsWith('text/event-stream') ? 0 : STREAM_AFTER_MS;
}

/** Gives nothing if the body is too slow or too large. It can then still be read from its start. */
function readWhole(body: Readable, patienceMs: number | undefined): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    const giveUp = (): void => {
      clearTimeout(timer);
      body.pause().off('data', take);
      body.unshift(Buffer.concat(chunks.splice(0)));
      resolve(undefined);
    };
    const take = (chunk: Buffer): void => {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_BODY_BYTES) giveUp();
    };
    const timer = patienceMs === undefined ? undefined : setTimeout(giveUp, patienceMs);
    finished(body.on('data', take), (error) => {
      clearTimeout(timer);
      if (error) reject(error);
      else resolve(Buffer.concat(chunks));
    });
  });
}
