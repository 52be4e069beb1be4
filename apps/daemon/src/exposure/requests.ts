import { EventEmitter, once } from 'node:events';
import { finished, type Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { type FetchOptions, MARK_HEADER, readMark, streamHeaders } from '@tabhold/protocol/carried-requests';
import type { Protocol } from 'devtools-protocol';
import type { CdpSender } from '../attached/target-tree.ts';
import type { KeptBodies } from './kept-bodies.ts';
import { asBytes } from './loopback.ts';
import { OFFLINE } from './network-stack.ts';
import type { PageRequest } from './request-head.ts';
import type { Answer } from './upstream.ts';

type Paused = Protocol.Fetch.RequestPausedEvent;

/** CDP takes a response as one message, in base64. */
const MAX_BODY_BYTES = 64 * 2 ** 20;
/** More waits in the daemon, as a lane of the link holds only so much. */
const MAX_CROSSING_BYTES = 16 * 2 ** 20;
/** A player asks for all the rest of a video, and is content with a part. */
const MEDIA_PART_BYTES = 4 * 2 ** 20;
/** A body that takes longer than this is a stream. */
const STREAM_AFTER_MS = 500;
const ABANDONED_CHECK_MS = 2000;
/** The longest that a redirect takes to come back as a request, over a link that may be down. */
const REDIRECT_MS = 600_000;
/** Chromium would report a response with no body at all as cancelled. */
const IN_PLACE_OF_STREAM = Buffer.from('tabhold streams this body to the page.');

/** Chromium calls no such port, and fails the request before it opens a connection. */
const UNSAFE_PORT = '1';
const SAFE_METHOD = /^(GET|HEAD|OPTIONS)$/;

const REASONS_BY_CODE = new Map<unknown, Protocol.Network.ErrorReason>([
  ['ECONNREFUSED', 'ConnectionRefused'],
  ['ECONNRESET', 'ConnectionReset'],
  [OFFLINE, 'InternetDisconnected'],
]);

interface Uses {
  cdp: CdpSender;
  /** If the CDP sessions are a keeper's, the bodies that it has. */
  keeper: KeptBodies | undefined;
  serves(url: string, sessionId: string | undefined): boolean;
  send(request: PageRequest, paused: Paused, sessionId: string | undefined, signal: AbortSignal): Promise<Answer>;
  /** Keeps a body for the page to read, once `announce` has brought it the ticket. */
  offer(body: Readable, paused: Paused, announce: (ticket: string) => Promise<unknown>): Promise<void>;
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
      () => code === OFFLINE || this.uses.failed(cause),
      () => {},
    );
    controller.abort();
  }

  /**
   * When interception ends, Chromium sends each paused request itself. So before we send one it is *parked*: made to
   * fail in the browser, and paused again with that failure, which is all that it can then come to without us.
   * That costs a round trip. For a request that only reads, it is enough that a keeper knows that it is sent: the
   * keeper fails it before its CDP session ends.
   */
  async #disarm({ requestId, request }: Paused, sessionId: string | undefined, signal: AbortSignal): Promise<void> {
    const { cdp, keeper } = this.uses;
    if (keeper && SAFE_METHOD.test(request.method)) {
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
    const { requestId } = paused;
    const request = requestOf(paused);
    const { url, headers, options } = request;
    if (headers.origin === 'null') headers.origin = this.#originsByRedirected.get(paused.redirectedRequestId) ?? 'null';
    const answer = await this.uses.send(request, paused, sessionId, signal);
    const whole = await readWhole(answer.body, options && patienceFor(answer, options));
    if (!whole && !options) throw new Error('its response is over 64 MiB, which only fetch() can take');
    read();
    const { location = '' } = answer.headers;
    if (
      headers.origin &&
      location &&
      URL.canParse(location, url.href) &&
      new URL(location, url).origin === url.origin
    ) {
      this.#originsByRedirected.set(requestId, headers.origin);
      setTimeout(() => this.#originsByRedirected.delete(requestId), REDIRECT_MS).unref();
    }

    const fulfil = (bytes: Buffer, more: Answer['lines'] = []): Promise<unknown> => {
      const head = headOf({ ...answer, lines: [...answer.lines, ...more] }, url);
      const send = (body: { body?: string }): Promise<unknown> =>
        this.#cross(body.body?.length ?? 0, () =>
          this.uses.cdp.send('Fetch.fulfillRequest', { requestId, ...body, ...head }, sessionId),
        );
      const body = bytes.toString('base64');
      return this.uses.keeper?.send(body, send) ?? send({ body });
    };
    if (whole) return void (await fulfil(whole));
    answer.setAside();
    await this.uses.offer(answer.body, paused, (ticket) => fulfil(IN_PLACE_OF_STREAM, streamHeaders(ticket)));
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

function requestOf({ request, resourceType }: Paused): PageRequest {
  const url = new URL(request.url);
  const { [MARK_HEADER]: marked = '', ...headers } = asBytes(request.headers);
  const languages = marked.split(', ');
  const own = languages.filter((language) => !readMark(language)).join(', ');
  if (own) headers[MARK_HEADER] = own;
  headers.host = url.host;
  const from = resourceType === 'Media' ? /^bytes=(\d+)-$/.exec(headers.range ?? '')?.[1] : undefined;
  if (from) headers.range = `bytes=${from}-${Number(from) + MEDIA_PART_BYTES - 1}`;
  const content = contentOf(request);
  // Node would state no length for the body of a DELETE.
  if (content.length > 0) headers['content-length'] = String(content.length);
  const options = languages.map(readMark).findLast(Boolean);
  return { url, method: request.method, headers, content, resourceType, options };
}

function contentOf({ hasPostData, postDataEntries: entries = [] }: Protocol.Network.Request): Buffer {
  if ((hasPostData && entries.length === 0) || entries.some(({ bytes }) => bytes === undefined)) {
    throw new Error('the browser did not show all of its body, so it was not sent');
  }
  return Buffer.concat(entries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64')));
}

/** The headers of its encodings stay. Chromium does not decode a body that it is given. */
function headOf({ status, phrase, lines }: Answer, url: URL): Omit<Protocol.Fetch.FulfillRequestRequest, 'requestId'> {
  // Chromium would resolve a redirect against the URL of the parked request.
  const whole = (name: string, value: string): string => {
    const text = Buffer.from(value, 'latin1').toString();
    const isRedirect = /^location$/i.test(name) && Math.floor(status / 100) === 3;
    return isRedirect && URL.canParse(text, url.href) ? new URL(text, url).href : value;
  };
  const text = lines.map(([name, value]) => `${name}: ${whole(name, value)}`).join('\0');
  return {
    responseCode: status,
    // Chromium refuses an empty phrase, and trims this one.
    responsePhrase: phrase || ' ',
    binaryResponseHeaders: Buffer.from(text, 'latin1').toString('base64'),
  };
}

/** How long to wait for the whole of a body that the page could also take as a stream. */
function patienceFor({ headers }: Answer, { mode }: FetchOptions): number | undefined {
  // A page cannot read its ticket from an opaque response.
  if (mode === 'no-cors' || headers.location !== undefined) return undefined;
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
