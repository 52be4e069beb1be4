import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import type { Readable } from 'node:stream';
import { type ConnectionOptions, TLSSocket } from 'node:tls';
import { MAX_BODY_BYTES } from '@tabhold/protocol/engine/limits';
import type { HttpReply, TaskParams } from '@tabhold/protocol/engine/tasks';
import { trustedAuthorities, trustedCertificates } from '../../dial/attach/network.ts';
import { sendRequest } from '../../host/http-request.ts';
import { isOwnMachine, lookupElsewhere } from '../../host/own-machine.ts';

type Request = TaskParams<'request'>;

const MAX_REQUESTS = 1000;
const MAX_ARRIVING_BYTES = 256 * 2 ** 20;
const KEEP_ALIVE = { keepAlive: true, timeout: 5000 };

const OUTSIDERS = {
  client: { name: 'a client on another machine', advice: '' },
  batch: {
    name: "a batch on an attached browser's machine",
    advice: '. Make the request outside the batch, or name its port with `tabhold session set --expose`',
  },
};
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
  readonly #agents = { http: new http.Agent(KEEP_ALIVE), https: new https.Agent(KEEP_ALIVE) };
  readonly #underWay = new Map<number, AbortController>();
  #arrivingBytes = 0;
  #isOpen = true;

  constructor(rules: RequestRules) {
    this.#rules = rules;
  }

  open(): void {
    this.#isOpen = true;
  }

  async make(request: Request): Promise<HttpReply> {
    this.#check(request);
    const controller = new AbortController();
    this.#underWay.set(request.key, controller);
    try {
      return await this.#exchange(request, controller.signal);
    } finally {
      this.#underWay.delete(request.key);
    }
  }

  abort(key: number): void {
    this.#underWay.get(key)?.abort();
  }

  /** Breaks off what is under way, and refuses more until `open`. */
  close(): void {
    this.#isOpen = false;
    for (const controller of this.#underWay.values()) controller.abort();
    for (const agent of Object.values(this.#agents)) agent.destroy();
  }

  #check({ key, url, proxy }: Request): void {
    if (!this.#isOpen || this.#underWay.has(key)) throw refusal(UNASKED);
    if (this.#underWay.size >= MAX_REQUESTS) throw refusal(`${MAX_REQUESTS} are already under way`);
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

  async #exchange(request: Request, signal: AbortSignal): Promise<HttpReply> {
    const { method, headers, proxy = this.#rules.proxyFor?.(request.url), rejectUnauthorized = true } = request;
    const url = new URL(request.url);
    const isSecure = url.protocol === 'https:';
    const { outsider } = this.#rules;
    const isExposed = outsider && this.#rules.isExposed?.(request.url);
    // A connection that is kept would outlive the port's exposure.
    const direct = !isExposed && this.#agents[isSecure ? 'https' : 'http'];
    const options = {
      method,
      headers,
      signal,
      rejectUnauthorized,
      agent: proxy ? await tunnelThrough(proxy) : direct,
      ...(isSecure && tlsOptionsOf(request)),
      ...(outsider && !isExposed && { lookup: lookupElsewhere(ownMachineError(outsider)) }),
    };
    const { response, body } = await sendRequest(url, options, Buffer.from(request.body, 'base64'));
    const { statusCode = 0, statusMessage = '', httpVersion, rawHeaders, socket } = response;
    const { remoteAddress, remotePort } = socket;
    const tls = socket instanceof TLSSocket ? securityOf(socket) : undefined;
    const head = { statusCode, statusMessage, httpVersion, headers: response.headers, rawHeaders };
    return { ...head, remoteAddress, remotePort, tls, body: await this.#read(body) };
  }

  async #read(body: Readable): Promise<string> {
    const chunks: Buffer[] = [];
    let bytes = 0;
    try {
      for await (const chunk of body) {
        chunks.push(chunk);
        bytes += chunk.length;
        this.#arrivingBytes += chunk.length;
        if (bytes > MAX_BODY_BYTES) throw new Error('The request was sent, but its response is over 64 MiB.');
        if (this.#arrivingBytes > MAX_ARRIVING_BYTES) {
          throw new Error('The request was sent, but over 256 MiB of responses were arriving at once.');
        }
      }
      return Buffer.concat(chunks).toString('base64');
    } finally {
      this.#arrivingBytes -= bytes;
    }
  }
}

function refusal(why: string): Error {
  return new Error(`tabhold did not send the request: ${why}.`);
}

function ownMachineError(outsider: keyof typeof OUTSIDERS): Error {
  const { name, advice } = OUTSIDERS[outsider];
  return refusal(`${name} may not reach the daemon's own${advice}`);
}

/** As Playwright does, also for plain HTTP. */
async function tunnelThrough(proxy: string): Promise<http.Agent> {
  const { proxies } = await import('proxy-agent');
  const Tunnel = await proxies[new URL(proxy).protocol.slice(0, -1) as keyof typeof proxies][1]();
  return new Tunnel(proxy as never);
}

/** Node reads its further authorities as it starts, which is before the `extraCaCerts` setting is known. */
function tlsOptionsOf({
  certificates,
}: Request): Pick<ConnectionOptions, 'secureContext' | 'ca' | 'cert' | 'key' | 'pfx'> {
  if (certificates.length === 0) return { secureContext: trustedAuthorities() };
  const bytes = (base64: string): Buffer => Buffer.from(base64, 'base64');
  return {
    ca: trustedCertificates(),
    cert: certificates.flatMap(({ cert }) => (cert ? [bytes(cert)] : [])),
    key: certificates.flatMap(({ key, passphrase }) => (key ? [{ pem: bytes(key), passphrase }] : [])),
    pfx: certificates.flatMap(({ pfx, passphrase }) => (pfx ? [{ buf: bytes(pfx), passphrase }] : [])),
  };
}

function securityOf(socket: TLSSocket): HttpReply['tls'] {
  const { subject, issuer, valid_from, valid_to } = socket.getPeerCertificate() ?? {};
  return { protocol: socket.getProtocol(), certificate: { subject, issuer, valid_from, valid_to } };
}
