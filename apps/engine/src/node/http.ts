// The parts of `http` and `https` behind `context.request` and `route.fetch`. The daemon makes each request.

import { MAX_BODY_BYTES } from '@tabhold/protocol/engine/limits';
import type { HttpReply, TaskParams } from '@tabhold/protocol/engine/tasks';
import EventEmitter from 'events/';
import { Readable } from 'readable-stream';
import { ask, tell } from '../tasks.ts';
import { partly } from './absent.ts';

interface RequestOptions {
  method: string;
  headers: Record<string, string>;
  agent?: Agent;
  rejectUnauthorized?: boolean;
  cert?: Buffer[];
  key?: { pem: Buffer; passphrase?: string }[];
  pfx?: { buf: Buffer; passphrase?: string }[];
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
      .catch((error) => this.emit('error', error))
      .finally(() => this.emit('close'));
  }

  destroy(): void {
    if (this.#underWay) tell('abortRequest', { key: this.#key });
  }

  async #exchange(): Promise<void> {
    const { method, headers, agent, rejectUnauthorized } = this.#options;
    const sent = Buffer.concat(this.#body.splice(0));
    if (sent.length > MAX_BODY_BYTES) throw new Error('tabhold did not send the request: its body is over 64 MiB.');
    this.#underWay = true;
    this.emit('finish');
    const { body, tls, remoteAddress, remotePort, ...head } = await ask('request', {
      key: this.#key,
      url: this.#url.href,
      method,
      headers,
      body: sent.toString('base64'),
      proxy: agent instanceof ProxyAgent ? agent.proxy.href : undefined,
      rejectUnauthorized,
      certificates: certificatesOf(this.#options),
    }).finally(() => {
      this.#underWay = false;
    });
    this.emit('socket', Object.assign(tls ? new TLSSocket(tls) : new EventEmitter(), { remoteAddress, remotePort }));
    this.emit('response', Object.assign(Readable.from([Buffer.from(body, 'base64')], { objectMode: false }), head));
  }
}

function certificatesOf({ cert = [], key = [], pfx = [] }: RequestOptions): TaskParams<'request'>['certificates'] {
  return [
    ...cert.map((bytes) => ({ cert: bytes.toString('base64') })),
    ...key.map(({ pem, passphrase }) => ({ key: pem.toString('base64'), passphrase })),
    ...pfx.map(({ buf, passphrase }) => ({ pfx: buf.toString('base64'), passphrase })),
  ];
}

function request(url: URL, options: RequestOptions, respond: (response: Readable) => void): ClientRequest {
  return new ClientRequest(url, options).once('response', respond);
}

export const http = partly('http', { Agent, request });
