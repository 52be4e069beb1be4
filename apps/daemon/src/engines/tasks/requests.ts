import { isIP } from 'node:net';
import { BODY_PIECE_BYTES, MAX_BODY_BYTES } from '@tabhold/protocol/engine/limits';
import type { BodyPiece, RequestNotice, TaskParams } from '@tabhold/protocol/engine/tasks';
import { isOwnMachine } from '../../host/own-machine.ts';
import { Connections } from './connections.ts';
import { sendRequest } from './send-request.ts';

type Request = TaskParams<'request'>;

interface Exchange {
  abort?(): void;
  /** The request's body so far. Null once it is sent. */
  upload: Buffer[] | null;
  download?: AsyncIterator<Buffer>;
  /** Of both bodies. */
  bytes: number;
}

const MAX_REQUESTS = 1000;

const OUTSIDERS = {
  client: { name: 'a client on another machine', advice: '' },
  batch: {
    name: "a batch on an attached browser's machine",
    advice: '. Make the request outside the batch, or name its port with `tabhold session set --expose`',
  },
};
const BROKEN_OFF = 'The request was broken off.';
const TOO_LARGE = 'the bodies under way would come to over 1 GiB';
const UNASKED =
  'the client did not ask for it. A batch makes requests only if its own text has `.request` or `.fetch(` in it';

export interface RequestRules {
  /** The session's domain policy. */
  forbids(url: string): boolean;
  /** Set if the requests come from another machine, to which the daemon's own is closed. */
  outsider?: keyof typeof OUTSIDERS;
  /** What stays open to an outsider, as the session's tabs can reach it too. */
  isExposed?(url: string): boolean;
  /** The session's proxy, for a request that names none. */
  proxyFor?(url: string): string | undefined;
}

/** Makes an engine's Node-side requests. Each step of a redirect comes as a request of its own, and so is checked. */
export class Requests {
  readonly #rules: RequestRules;
  readonly #maxBytes: number;
  readonly #notify: (notice: RequestNotice) => void;
  readonly #connections = new Connections();
  readonly #underWay = new Map<number, Exchange>();
  #bytes = 0;
  #isOpen = true;

  constructor(rules: RequestRules, notify: (notice: RequestNotice) => void, maxBytes = MAX_BODY_BYTES) {
    this.#notify = notify;
    this.#maxBytes = maxBytes;
    this.#rules = rules;
  }

  open(): void {
    this.#isOpen = true;
  }

  addToBody(key: number, base64: string): void {
    if (!this.#isOpen || this.#underWay.get(key)?.upload === null) throw refusal(UNASKED);
    const exchange = this.#underWay.get(key) ?? this.#begin(key);
    const piece = Buffer.from(base64, 'base64');
    if (!this.#admit(exchange, piece)) throw refusal(TOO_LARGE);
    exchange.upload?.push(piece);
  }

  async make(request: Request): Promise<BodyPiece> {
    const { key, body } = request;
    try {
      this.addToBody(key, body);
      this.#check(request);
      await this.#send(request, this.#underWay.get(key) as Exchange);
      return await this.read(key);
    } catch (error) {
      this.abort(key);
      throw error;
    }
  }

  async read(key: number): Promise<BodyPiece> {
    const exchange = this.#underWay.get(key);
    if (!exchange?.download) throw new Error(BROKEN_OFF);
    const chunks: Buffer[] = [];
    let more = true;
    try {
      for (const full = exchange.bytes + BODY_PIECE_BYTES; more && exchange.bytes < full; ) {
        const { done, value } = await exchange.download.next();
        if (this.#underWay.get(key) !== exchange) throw new Error(BROKEN_OFF);
        if (done) more = false;
        else if (this.#admit(exchange, value)) chunks.push(value);
        else throw new Error(`The request was sent, but ${TOO_LARGE}.`);
      }
    } catch (error) {
      this.abort(key);
      throw error;
    }
    if (!more) this.#forget(key);
    return { body: Buffer.concat(chunks).toString('base64'), more };
  }

  abort(key: number): void {
    this.#underWay.get(key)?.abort?.();
    this.#forget(key);
  }

  /** Breaks off what is under way, and refuses more until `open`. */
  close(): void {
    this.#isOpen = false;
    for (const key of this.#underWay.keys()) this.abort(key);
    this.#connections.close();
  }

  #begin(key: number): Exchange {
    if (this.#underWay.size >= MAX_REQUESTS) throw refusal(`${MAX_REQUESTS} are already under way`);
    const exchange = { upload: [], bytes: 0 };
    this.#underWay.set(key, exchange);
    return exchange;
  }

  #admit(exchange: Exchange, { length }: Buffer): boolean {
    if (this.#bytes + length > this.#maxBytes) return false;
    this.#bytes += length;
    exchange.bytes += length;
    return true;
  }

  #forget(key: number): void {
    this.#bytes -= this.#underWay.get(key)?.bytes ?? 0;
    this.#underWay.delete(key);
  }

  #check({ url, proxy }: Request): void {
    for (const { hostname } of [url, ...(proxy ? [proxy] : [])].map((text) => new URL(text))) {
      if (this.#rules.forbids(`http://${hostname}/`)) throw refusal(`the session's domain policy blocks ${hostname}`);
    }
    const { outsider } = this.#rules;
    if (!outsider) return;
    if (proxy) throw refusal(`${OUTSIDERS[outsider].name} may not name a proxy`);
    // An address is dialled with no lookup.
    const host = new URL(url).hostname.replace(/^\[|\]$/g, '');
    if (isIP(host) && isOwnMachine(host) && !this.#rules.isExposed?.(url)) throw ownMachineError(outsider);
  }

  async #send(request: Request, exchange: Exchange): Promise<void> {
    const { key, url, proxy = this.#rules.proxyFor?.(url) } = request;
    const content = Buffer.concat(exchange.upload ?? []);
    exchange.upload = null;
    const { outsider } = this.#rules;
    const isExposed = outsider && this.#rules.isExposed?.(url);
    const options = await this.#connections.optionsFor(
      { ...request, proxy },
      // A connection that is kept would outlive the port's exposure.
      { isKept: !isExposed, ownMachineError: outsider && !isExposed ? ownMachineError(outsider) : undefined },
    );
    if (this.#underWay.get(key) !== exchange) throw new Error(BROKEN_OFF);
    const { body, abort } = sendRequest(new URL(url), options, content, (event) => this.#notify({ key, event }));
    exchange.abort = abort;
    exchange.download = body;
  }
}

function refusal(why: string): Error {
  return new Error(`tabhold did not send the request: ${why}.`);
}

function ownMachineError(outsider: keyof typeof OUTSIDERS): Error {
  const { name, advice } = OUTSIDERS[outsider];
  return refusal(`${name} may not reach the daemon's own${advice}`);
}
