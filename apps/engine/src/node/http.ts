// The parts of `http` and `https` behind `context.request` and `route.fetch`. The daemon makes each request.

import { BODY_PIECE_BYTES } from '@tabhold/protocol/engine/limits';
import type { BodyPiece, RequestEvent, ResponseHead, SocketFacts, TaskParams } from '@tabhold/protocol/engine/tasks';
import EventEmitter from 'events/';
import { Readable } from 'readable-stream';
import { ask, errorFrom, requestListenersByKey, tell } from '../tasks.ts';
import { partly } from './absent.ts';

/** A request engine has them as the client sent them, in base64. */
type Bytes = Buffer | string;

interface RequestOptions {
  method: string;
  headers: Record<string, string>;
  agent?: Agent;
  rejectUnauthorized?: boolean;
  cert?: Bytes[];
  key?: { pem: Bytes; passphrase?: string }[];
  pfx?: { buf: Bytes; passphrase?: string }[];
}

let lastKey = 0;

class Agent {
  readonly pool = ++lastKey;

  destroy(): void {}
}

export class ProxyAgent extends Agent {
  constructor(readonly proxy: URL) {
    super();
  }
}

class Socket extends EventEmitter {}

/** Playwright reads a response's security details off its socket. */
export class TLSSocket extends Socket {
  declare tls: SocketFacts['tls'];

  getProtocol(): string | null | undefined {
    return this.tls?.protocol;
  }

  getPeerCertificate(): object | undefined {
    return this.tls?.certificate;
  }
}

class ClientRequest extends EventEmitter {
  reusedSocket = false;
  readonly #key = ++lastKey;
  readonly #url: URL;
  readonly #options: RequestOptions;
  readonly #body: Buffer[] = [];
  #socket = new Socket();

  constructor(url: URL, options: RequestOptions) {
    super();
    this.#url = url;
    this.#options = options;
  }

  write(chunk: Buffer): void {
    this.#body.push(chunk);
  }

  end(): void {
    let hasResponse = false;
    requestListenersByKey.set(this.#key, (event) => {
      if (event.name !== 'response') return this.#replay(event);
      hasResponse = true;
      this.emit('response', this.#responseOf(event.head, firstPiece));
    });
    const firstPiece = this.#send();
    firstPiece.catch((error) => {
      if (!hasResponse && this.#close()) this.emit('error', error);
    });
  }

  destroy(): void {
    if (this.#close()) tell('abortRequest', { key: this.#key });
  }

  /** Returns whether it was under way. */
  #close(): boolean {
    const wasUnderWay = requestListenersByKey.delete(this.#key);
    if (wasUnderWay) this.emit('close');
    return wasUnderWay;
  }

  async #send(): Promise<BodyPiece> {
    const { method, headers, agent, rejectUnauthorized } = this.#options;
    const sent = Buffer.concat(this.#body.splice(0));
    const key = this.#key;
    let at = 0;
    for (; sent.length - at > BODY_PIECE_BYTES; at += BODY_PIECE_BYTES) {
      await ask('sendBody', { key, body: sent.toString('base64', at, at + BODY_PIECE_BYTES) }).catch((error) => {
        tell('abortRequest', { key });
        throw error;
      });
      if (!requestListenersByKey.has(key)) throw new Error('The request was broken off.');
    }
    return ask('request', {
      key,
      pool: agent?.pool,
      url: this.#url.href,
      method,
      headers,
      body: sent.toString('base64', at),
      proxy: agent instanceof ProxyAgent ? agent.proxy.href : undefined,
      rejectUnauthorized,
      certificates: certificatesOf(this.#options),
    });
  }

  #replay(event: Exclude<RequestEvent, { name: 'response' }>): void {
    if (event.name === 'finish') this.emit('finish');
    else if (event.name === 'error') this.emit('error', errorFrom(event.error));
    else if (event.name === 'socket') {
      this.reusedSocket = event.isReused;
      this.#socket = Object.assign(event.socket.tls ? new TLSSocket() : new Socket(), event.socket);
      this.emit('socket', this.#socket);
    } else Object.assign(this.#socket, event.socket).emit(event.name);
  }

  /** Playwright stores a response's cookies before it listens, so neither its end nor its failure comes until it is read. */
  #responseOf(head: ResponseHead, firstPiece: Promise<BodyPiece>): Readable {
    const response = Readable.from(this.#chunks(firstPiece), { objectMode: false });
    response.once('error', ({ message }) => message === 'aborted' && response.emit('aborted'));
    return Object.assign(response, head);
  }

  async *#chunks(firstPiece: Promise<BodyPiece>): AsyncGenerator<Buffer> {
    try {
      for (let piece = await firstPiece; ; piece = await ask('readBody', { key: this.#key })) {
        if (piece.body) yield Buffer.from(piece.body, 'base64');
        if (!piece.more) return;
      }
    } finally {
      this.#close();
    }
  }
}

function certificatesOf({ cert = [], key = [], pfx = [] }: RequestOptions): TaskParams<'request'>['certificates'] {
  const base64 = (bytes: Bytes): string => (typeof bytes === 'string' ? bytes : bytes.toString('base64'));
  return [
    ...cert.map((bytes) => ({ cert: base64(bytes) })),
    ...key.map(({ pem, passphrase }) => ({ key: base64(pem), passphrase })),
    ...pfx.map(({ buf, passphrase }) => ({ pfx: base64(buf), passphrase })),
  ];
}

function request(url: URL, options: RequestOptions, respond: (response: Readable) => void): ClientRequest {
  // In the words of Node's `http`, to which Playwright gives every URL that is not HTTPS.
  if (!/^https?:$/.test(url.protocol))
    throw new TypeError(`Protocol "${url.protocol}" not supported. Expected "http:"`);
  return new ClientRequest(url, options).once('response', respond);
}

export const http = partly('http', { Agent, request });
