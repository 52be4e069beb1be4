import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatBytes } from '@tabhold/protocol/amounts';
import { type ErrorBody, type ErrorCode, EXIT_CODES, TabholdError } from '@tabhold/protocol/errors';
import { Header } from '@tabhold/protocol/handshake';
import { LineSplitter } from '@tabhold/protocol/lines';
import { awake } from '@tabhold/protocol/time/awake';
import { withCaller } from './caller.ts';
import { type ApiRequest, chunksOf, type DaemonAddress, Disconnected, exchange } from './exchange.ts';
import { skewFix, skewOf } from './skew.ts';
import { notices, Wait } from './wait.ts';

/** Knows where a daemon is, and what to do when it is not there. */
export interface DaemonLocator {
  /** Whether the daemon is this state folder's own, and so shares our disk. */
  readonly local: boolean;
  /** Where it was last reached. */
  readonly address: DaemonAddress | undefined;
  /** Calls `send` until a connection is made, or throws `daemon_unreachable`, in which case nothing was sent. */
  reach(send: (address: DaemonAddress) => Promise<IncomingMessage>, resuming: boolean): Promise<IncomingMessage>;
}

export interface Persistence {
  /** How long to go on after a cut without getting any further. */
  patienceMs: number;
  signal?: AbortSignal | undefined;
  /** The error for a request that was sent, and whose answer could not be had. */
  lost(cause: Error): TabholdError;
}

export interface Download {
  body: Buffer;
  headers: IncomingMessage['headers'];
}

const RETRY_DELAYS_MS = [50, 100, 250, 500, 1000];
const REFUSALS: ReadonlySet<ErrorCode> = new Set(['unauthorized', 'version_mismatch', 'bad_config']);
const READ_PATIENCE_MS = 5000;
/** From this size on, progress shows how many bytes have come. */
export const LARGE_BYTES = 32_000;

/** For the whole process, which may have several `Api`s. */
let skewWasNoted = false;

/** The daemon's HTTP API. Every failure is a `TabholdError`, except a cut under `lines`, which is `Disconnected`. */
export class Api {
  readonly local: boolean;

  constructor(private readonly locator: DaemonLocator) {
    this.local = locator.local;
  }

  /** A URL that the daemon gave, as this machine can reach it: the daemon itself always names loopback. */
  reachable(url: string): string {
    const base = this.local ? undefined : this.locator.address?.url;
    if (base === undefined) return url;
    return url.replace(/^(ws|http)s?:\/\/[^/]+/, (_origin, scheme) => base.replace(/^http/, scheme));
  }

  get<T>(path: string, query: ApiRequest['query'] = {}): Promise<T> {
    return this.call({ method: 'GET', path, query });
  }

  async call<T>(request: ApiRequest, wait?: Wait): Promise<T> {
    const { body } = await this.download(request, wait);
    return parse(body.toString());
  }

  /** A read made while another request waits. It starts no daemon, shows no progress, and is undefined on any failure. */
  async peek<T>(path: string, signal: AbortSignal): Promise<T | undefined> {
    try {
      const { address } = this.locator;
      const response = address && (await exchange(address, { method: 'GET', path, signal }));
      const body = response && (await collect(response, signal));
      return response?.statusCode === 200 ? parse(String(body)) : undefined;
    } catch {
      return undefined;
    }
  }

  /** A read is repeated after a cut, and so is what is marked `repeatable`. Nothing else is ever sent twice. */
  async download(
    request: ApiRequest,
    wait = new Wait(request.waitingFor ?? 'Waiting for the daemon'),
  ): Promise<Download> {
    const attempt = async (resuming: boolean): Promise<Download> => {
      const response = await this.#open(request, resuming);
      const total = Number(response.headers['content-length']);
      const body = await collect(response, request.signal, (bytes) => {
        if (bytes >= LARGE_BYTES)
          wait.measure(`received ${formatBytes(bytes)}${total ? ` of ${formatBytes(total)}` : ''}`);
      });
      return { body, headers: response.headers };
    };
    const repeatable = request.repeatable ?? request.method === 'GET';
    try {
      return await this.persist(attempt, {
        patienceMs: repeatable ? (request.patienceMs ?? READ_PATIENCE_MS) : 0,
        signal: request.signal,
        lost: (cause) => unanswered(request, cause),
      });
    } finally {
      wait.end();
    }
  }

  /** One JSON value a line. Resolves once the daemon has begun to answer. */
  async lines<T>(request: ApiRequest, resuming: boolean, wait?: Wait): Promise<AsyncIterable<T>> {
    return jsonLines(await this.#open(request, resuming), request.signal, wait);
  }

  /** Repeats `attempt` after each cut. It calls `progressed` when it has heard from the daemon, which restarts `patienceMs`. */
  async persist<T>(
    attempt: (resuming: boolean, progressed: () => void) => Promise<T>,
    { patienceMs, signal, lost }: Persistence,
  ): Promise<T> {
    let outage: { since: number; failures: number; wait: Wait } | undefined;
    const progressed = (): void => {
      outage?.wait.end();
      outage = undefined;
    };
    try {
      for (let resuming = false; ; resuming = true) {
        try {
          return await attempt(resuming, progressed);
        } catch (error) {
          const away = resuming && error instanceof TabholdError && error.code === 'daemon_unreachable';
          // These errors tell the user that nothing was sent, but an earlier attempt may have run.
          if (resuming && error instanceof TabholdError && REFUSALS.has(error.code)) throw lost(error);
          if (!(error instanceof Disconnected || away)) throw error;
          outage ??= { since: awake.now(), failures: 0, wait: new Wait('Reconnecting to the daemon') };
          if (awake.now() - outage.since >= patienceMs || signal?.aborted) throw lost(error);
          await sleep(RETRY_DELAYS_MS[outage.failures++] ?? RETRY_DELAYS_MS.at(-1));
        }
      }
    } finally {
      progressed();
    }
  }

  async #open(request: ApiRequest, resuming: boolean): Promise<IncomingMessage> {
    const told = this.local ? withCaller(request) : request;
    const response = await this.locator.reach((address) => exchange(address, told), resuming);
    if (!request.endsDaemon) this.#noteSkew(response);
    const status = response.statusCode ?? 0;
    if (status < 300 && Header.api in response.headers) return response;
    const error = errorIn((await collect(response, request.signal)).toString());
    if (error) throw TabholdError.fromBody(error);
    // A reverse proxy that lost the daemon cannot say whether the request had got there.
    if (status >= 502 && status <= 504) throw new Disconnected(new Error(`a proxy answered HTTP ${status}`), true);
    throw notTabhold(`HTTP ${status}`);
  }

  #noteSkew({ headers }: IncomingMessage): void {
    const { [Header.version]: version, [Header.build]: build } = headers as Record<string, string | undefined>;
    const skew = version !== undefined && !skewWasNoted && skewOf({ version, build });
    if (!skew) return;
    skewWasNoted = true;
    notices.emit('warning', `${skew} ${skewFix(this.local)}`);
  }
}

export function sessionPath(session: string | undefined, rest = ''): string {
  return `/v1/sessions/${encodeURIComponent(session ?? '-')}${rest}`;
}

async function collect(
  response: IncomingMessage,
  signal: AbortSignal | undefined,
  onBytes?: (bytes: number) => void,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of chunksOf<Buffer>(response, signal)) {
    chunks.push(chunk);
    bytes += chunk.length;
    onBytes?.(bytes);
  }
  return Buffer.concat(chunks);
}

/** A line that a cut left unfinished is dropped. */
async function* jsonLines<T>(
  response: IncomingMessage,
  signal: AbortSignal | undefined,
  wait?: Wait,
): AsyncGenerator<T> {
  const splitter = new LineSplitter();
  for await (const chunk of chunksOf<string>(response.setEncoding('utf8'), signal)) {
    const lines = splitter.push(chunk);
    const { length } = splitter.partial;
    if (length >= LARGE_BYTES) wait?.measure(`received ${formatBytes(length)}`);
    for (const line of lines) if (line.trim()) yield parse(line);
  }
}

function parse<T>(text: string): T {
  try {
    return JSON.parse(text || 'null');
  } catch {
    throw notTabhold('something other than JSON');
  }
}

function errorIn(text: string): ErrorBody | undefined {
  try {
    const { error } = JSON.parse(text);
    if (typeof error.code !== 'string' || typeof error.message !== 'string') return undefined;
    // A newer daemon may know codes that have no exit code here.
    return Object.hasOwn(EXIT_CODES, error.code) ? error : { ...error, code: 'internal' };
  } catch {
    return undefined;
  }
}

function notTabhold(answer: string): TabholdError {
  return new TabholdError(
    'daemon_unreachable',
    `What listens at the daemon's address is not tabhold: it answered ${answer}.`,
    {
      fix: 'Check --daemon and TABHOLD_DAEMON. The address of a browser belongs in `tabhold session new --attach`.',
      retryable: false,
    },
  );
}

export function unanswered({ method }: ApiRequest, cause: Error): TabholdError {
  const what = `The daemon did not answer (${cause.message.replace(/\.$/, '')}).`;
  return method === 'GET'
    ? new TabholdError('daemon_unreachable', what, { fix: 'See why with `tabhold doctor`.' })
    : new TabholdError('outcome_unknown', `${what} The command may have run.`, {
        fix: 'Look at `tabhold status` before you repeat it.',
      });
}
