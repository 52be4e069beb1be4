// The parts of `http` and `https` behind `context.request` and `route.fetch`. The daemon makes each request.

import { BODY_PIECE_BYTES } from '@tabhold/protocol/engine/limits';
import type { HttpReply, TaskParams } from '@tabhold/protocol/engine/tasks';
import EventEmitter from 'events/';
import { Readable } from 'readable-stream';
import { ask, tell } from '../tasks.ts';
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

class Agent {
  destroy(): void {}
}

export class ProxyAgent extends Agent {
  constructor(readonly proxy: URL) {
    super();
  }
}

/** Playwright reads a response's security details off its socket. */
export class TLSSocket extends EventEmitter {
  constructor(readonly details: NonNullable<HttpReply['tls']>) {
    super();
  }

  getProtocol(): string | null {
    return this.details.protocol;
  }

  getPeerCertificate(): object {
    return this.details.certificate;
  }
}

let lastKey = 0;

class ClientRequest extends EventEmitter {
  /** Has Playwright take the socket as it is, and not wait for the steps of connecting. */
  readonly reusedSocket = true;
  readonly #key = ++lastKey;
  readonly #url: URL;
  readonly #options: RequestOptions;
  readonly #body: Buffer[] = [];
  #underWay = false;

  constructor(url: URL, options: RequestOptions) {
    super();
    this.#url = url;
    this.#options = options;
  }

  write(chunk: Buffer): void {
    this.#body.push(chunk);
  }

  end(): void {
    this.#exchange()
      .catch((error) => {
        if (this.#underWay) this.emit('error', error);
        this.destroy();
      })
      .finally(() => this.emit('close'));
  }

  destroy(): void {
    if (this.#underWay) tell('abortRequest', { key: this.#key });
    this.#underWay = false;
  }

  async #exchange(): Promise<void> {
    const { method, headers, agent, rejectUnauthorized } = this.#options;
    const sent = Buffer.concat(this.#body.splice(0));
    const key = this.#key;
    this.#underWay = true;
    let at = 0;
    for (; sent.length - at > BODY_PIECE_BYTES && this.#underWay; at += BODY_PIECE_BYTES) {
      await ask('sendBody', { key, body: sent.toString('base64', at, at + BODY_PIECE_BYTES) });
    }
    if (!this.#underWay) return;
    this.emit('finish');
    const { body, more, tls, remoteAddress, remotePort, ...head } = await ask('request', {
      key,
      url: this.#url.href,
      method,
      headers,
      body: sent.toString('base64', at),
      proxy: agent instanceof ProxyAgent ? agent.proxy.href : undefined,
      rejectUnauthorized,
      certificates: certificatesOf(this.#options),
    });
    const response = Object.assign(new Readable({ read(): void {} }), head);
    this.emit('socket', Object.assign(tls ? new TLSSocket(tls) : new EventEmitter(), { remoteAddress, remotePort }));
    this.emit('response', response);
    for (let piece = { body, more }; ; piece = await ask('readBody', { key })) {
      response.push(Buffer.from(piece.body, 'base64'));
      if (!piece.more) break;
    }
    this.#underWay = false;
    response.push(null);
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
  return new ClientRequest(url, options).once('response', respond);
}

export const http = partly('http', { Agent, request });
