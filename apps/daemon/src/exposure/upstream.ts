import { once } from 'node:events';
import http, { type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import http2, { type ClientHttp2Session } from 'node:http2';
import https from 'node:https';
import { PassThrough, pipeline, type Readable, type Transform } from 'node:stream';
import tls from 'node:tls';
import zlib from 'node:zlib';
import { TO_LOOPBACK } from './loopback.ts';

/** A page asks for hundreds of modules at once, which would overflow a small server's backlog. */
const CONNECTIONS = { maxSockets: 16 };
/** How long it is believed that a server has no HTTP/2. Another may take its port. */
const NO_HTTP2_MS = 5000;
const HTTP1_ONLY = /^(host|connection|keep-alive|proxy-connection|te|transfer-encoding|upgrade)$/;

/** As a browser's, they take a body that is empty or cut short. */
const LENIENT = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
const DECOMPRESSORS = new Map<string | undefined, () => Transform>([
  ...['gzip', 'x-gzip', 'deflate'].map((name) => [name, () => zlib.createUnzip(LENIENT)] as const),
  ['br', () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })],
]);
export const ENCODINGS = 'gzip, deflate, br';

export interface Outgoing {
  url: URL;
  method: string;
  /** Their names are in lower case. */
  headers: Record<string, string>;
  content: Buffer;
}

export interface Answer {
  status: number;
  phrase: string;
  headers: IncomingHttpHeaders;
  /** The headers as they came. */
  lines: [name: string, value: string][];
  /** Decompressed. */
  body: Readable;
  /** Keeps a stream from taking up one of the few connections. */
  setAside(): void;
}

/** Sends requests to the servers on this machine, in the newest HTTP that each speaks. It follows no redirect. */
export class Upstream {
  readonly #agents = { http: new http.Agent(CONNECTIONS), https: new https.Agent(CONNECTIONS) };
  readonly #http2ByHost = new Map<string, Promise<ClientHttp2Session | undefined>>();

  async send(request: Outgoing, signal: AbortSignal): Promise<Answer> {
    try {
      const session = request.url.protocol === 'https:' && (await this.#http2(request.url));
      const answer = await (session ? overHttp2(session, request, signal) : this.#overHttp1(request, signal));
      const decompressor = DECOMPRESSORS.get(answer.headers['content-encoding']?.toLowerCase())?.();
      return decompressor ? { ...answer, body: pipeline(answer.body, decompressor, () => {}) } : answer;
    } catch (error) {
      // When every address of a name fails, Node's error has no message of its own.
      throw error instanceof AggregateError ? error.errors[0] : error;
    }
  }

  close(): void {
    for (const opening of this.#http2ByHost.values())
      opening.then(
        (session) => session?.destroy(),
        () => {},
      );
  }

  async #overHttp1({ url, method, headers, content }: Outgoing, signal: AbortSignal): Promise<Answer> {
    const [client, agent] = url.protocol === 'https:' ? [https, this.#agents.https] : [http, this.#agents.http];
    const outgoing = client.request(url, { ...TO_LOOPBACK, auth: null, method, headers, agent, signal });
    // Once there is a response, an error also reaches whoever reads its body.
    outgoing.on('error', () => {}).end(content);
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    const { statusCode: status = 0, statusMessage: phrase = '', rawHeaders } = response;
    const setAside = (): void => void response.socket?.emit('agentRemove');
    return { status, phrase, headers: response.headers, lines: pairsOf(rawHeaders), body: response, setAside };
  }

  #http2(url: URL): Promise<ClientHttp2Session | undefined> {
    const known = this.#http2ByHost.get(url.host);
    if (known) return known;
    const opening = openHttp2(url);
    const forget = (): void => {
      if (this.#http2ByHost.get(url.host) === opening) this.#http2ByHost.delete(url.host);
    };
    opening.then(
      (session) => session?.on('goaway', forget).on('close', forget) ?? setTimeout(forget, NO_HTTP2_MS).unref(),
      forget,
    );
    this.#http2ByHost.set(url.host, opening);
    return opening;
  }
}

async function openHttp2({ origin, port, hostname }: URL): Promise<ClientHttp2Session | undefined> {
  const servername = hostname.endsWith('localhost') ? hostname : undefined;
  const to = { ...TO_LOOPBACK, host: TO_LOOPBACK.hostname, port: Number(port || 443), servername };
  const socket = tls.connect({ ...to, ALPNProtocols: ['h2', 'http/1.1'] });
  await once(socket, 'secureConnect');
  if (socket.alpnProtocol !== 'h2') return void socket.destroy();
  // Each of its streams gets the error too.
  return http2.connect(origin, { createConnection: () => socket }).on('error', () => {});
}

async function overHttp2(session: ClientHttp2Session, request: Outgoing, signal: AbortSignal): Promise<Answer> {
  const { url, method, content } = request;
  const own = Object.entries(request.headers).filter(([name]) => !HTTP1_ONLY.test(name));
  const head = { ':method': method, ':authority': url.host, ':path': url.pathname + url.search };
  const stream = session.request({ ...head, ...Object.fromEntries(own) }, { signal, endStream: content.length === 0 });
  if (content.length > 0) stream.end(content);
  const headers = await new Promise<IncomingHttpHeaders>((resolve, reject) => {
    stream.on('response', resolve).on('error', reject);
    stream.on('close', () => reject(new Error('the server closed the stream without a response')));
  });
  const lines = Object.entries(headers)
    .filter(([name]) => !name.startsWith(':'))
    .flatMap(([name, values = []]) => [values].flat().map((value): [string, string] => [name, value]));
  // Node ends a stream that was cancelled, or whose connection was lost, as it ends a whole one.
  const whole = new PassThrough({
    flush: (done) => done(stream.rstCode ? Object.assign(new Error('aborted'), { code: 'ECONNRESET' }) : null),
  });
  const body = pipeline(stream, whole, () => {});
  return { status: Number(headers[':status']), phrase: '', headers, lines, body, setAside: () => {} };
}

function pairsOf(flat: string[]): Answer['lines'] {
  return flat.flatMap((name, at): Answer['lines'] => (at % 2 === 0 ? [[name, flat[at + 1] ?? '']] : []));
}
