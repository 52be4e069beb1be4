import http, { type ClientRequest, type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import type { Socket } from 'node:net';
import { pipeline, type Transform } from 'node:stream';
import { TLSSocket } from 'node:tls';
import zlib from 'node:zlib';
import type { RequestEvent, SocketFacts } from '@tabhold/protocol/engine/tasks';

const gunzip = (): Transform => zlib.createGunzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH });
/** They take and refuse what Playwright's do, which is not what a browser's do. */
const DECOMPRESSORS = new Map<string | undefined, () => Transform>([
  ['gzip', gunzip],
  ['x-gzip', gunzip],
  ['deflate', () => zlib.createInflate()],
  ['br', () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })],
]);

interface SentRequest {
  /** Decompressed. It also throws what fails before there is a response. */
  body: AsyncIterator<Buffer>;
  abort(): void;
}

/** Sends one request, and tells each of its events as it happens. */
export function sendRequest(
  url: URL,
  options: RequestOptions,
  content: Buffer,
  tell: (event: RequestEvent) => void,
): SentRequest {
  const request = (url.protocol === 'https:' ? https : http).request(url, options);
  const responded = new Promise<IncomingMessage>((resolve, reject) => {
    request.on('error', (error) => reject(withMessage(error)));
    request.once('close', () => reject(new Error('The connection closed with no response.')));
    request.once('response', (response) => {
      const { statusCode, statusMessage, httpVersion, headers, rawHeaders } = response;
      tell({ name: 'response', head: { statusCode, statusMessage, httpVersion, headers, rawHeaders } });
      request.on('error', ({ message, code }: NodeJS.ErrnoException) =>
        tell({ name: 'error', error: { message, code } }),
      );
      resolve(response);
    });
  });
  // It may be broken off before its body is asked for.
  responded.catch(() => {});
  request.once('socket', (socket) => followSocket(request, socket, tell));
  request.once('finish', () => tell({ name: 'finish' }));
  // With no `content-length`, even an empty write would make the request a chunked one.
  request.end(content.length > 0 ? content : undefined);
  return { body: bodyOf(responded), abort: () => request.destroy() };
}

function followSocket(request: ClientRequest, socket: Socket, tell: (event: RequestEvent) => void): void {
  tell({ name: 'socket', socket: factsOf(socket), isReused: request.reusedSocket });
  if (request.reusedSocket) return;
  // A server may answer early and reset the upload, when Node no longer listens.
  socket.on('error', () => {});
  for (const name of ['lookup', 'connect', 'secureConnect'] as const) {
    socket.once(name, () => tell({ name, socket: factsOf(socket) }));
  }
}

function factsOf(socket: Socket): SocketFacts {
  const { remoteAddress, remotePort } = socket;
  if (!(socket instanceof TLSSocket)) return { remoteAddress, remotePort };
  const { subject, issuer, valid_from, valid_to } = socket.getPeerCertificate() ?? {};
  const tls = { protocol: socket.getProtocol(), certificate: { subject, issuer, valid_from, valid_to } };
  return { remoteAddress, remotePort, tls };
}

async function* bodyOf(responded: Promise<IncomingMessage>): AsyncGenerator<Buffer> {
  const response = await responded;
  const decompressor = DECOMPRESSORS.get(response.headers['content-encoding']?.toLowerCase())?.();
  if (!decompressor) return yield* response;
  try {
    yield* pipeline(response, decompressor, () => {});
  } catch (error) {
    // A body that is empty, as that of a HEAD, is not damaged.
    if (!response.complete || response.readableDidRead) throw error;
  }
}

/** When every address of a name fails, Node's error has no message of its own. */
function withMessage(error: Error): Error {
  if (error instanceof AggregateError) error.message ||= error.errors.map(({ message }) => message).join('\n');
  return error;
}
