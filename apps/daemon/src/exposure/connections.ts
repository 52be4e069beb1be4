import { randomUUID } from 'node:crypto';
import type { Readable } from 'node:stream';
import { BROKEN, FINISHED, type FromPage, PAGE_END, type ToPage } from '@tabhold/protocol/exposure';
import { z } from 'zod';
import type { LocalClient } from '../sessions/local-client.ts';
import { type Carried, carryBody, carrySocket, type ToItsPage } from './carried.ts';

const MAX_CONNECTIONS = 256;
/** How long a streamed response waits for the page that has its ticket. CORS may have kept that from it. */
const CLAIM_MS = 30_000;
const RECEIVE = `(id, messages) => globalThis[Symbol.for('${PAGE_END}')].receive(id, messages)`;

/** Any script of a page can call the binding. */
const Call = z.object({
  id: z.number(),
  message: z.discriminatedUnion('type', [
    z.object({ type: z.literal('open'), url: z.string(), protocols: z.array(z.string()), userAgent: z.string() }),
    z.object({ type: z.literal('read'), ticket: z.string() }),
    z.object({ type: z.literal('checkWorker'), url: z.string() }),
    z.object({ type: z.literal('data'), data: z.string(), binary: z.boolean() }),
    z.object({ type: z.literal('close'), code: z.number().optional(), reason: z.string().optional() }),
  ]) satisfies z.ZodType<FromPage>,
});

/** A document or a worker. Its origin is the browser's word, not the page's. */
export interface Realm {
  readonly sessionId: string | undefined;
  /** A context's number may be used again by the next document, and a command can wait for a navigation to end. */
  readonly uniqueContextId: string;
  readonly origin: string;
  readonly frameId: string | undefined;
}

interface Connection extends Carried {
  readonly url: string;
}

interface Uses {
  local: Pick<LocalClient, 'call'>;
  /** Whether a page or worker on this CDP session may reach the URL now. */
  mayReach(url: string, sessionId: string | undefined): boolean;
  /** Those of a handshake, apart from its cookies and origin. */
  headersFor(url: string, sessionId: string | undefined, userAgent: string): Record<string, string>;
  tabBeside(sessionId: string | undefined): string | undefined;
  isWorkerCurrent(url: string, sessionId: string | undefined, signal: AbortSignal): Promise<boolean>;
  failed(cause: string): void;
}

/** The websockets and streamed responses of one session's pages and workers. */
export class Connections {
  readonly #byRealm = new Map<Realm, Map<number, Connection>>();
  readonly #offersByTicket = new Map<string, { body: Readable; url: string }>();

  constructor(private readonly uses: Uses) {}

  async offer(body: Readable, url: string, announce: (ticket: string) => Promise<unknown>): Promise<void> {
    this.#checkRoom();
    const ticket = randomUUID();
    const withdraw = (): unknown => this.#offersByTicket.delete(ticket) && body.destroy();
    this.#offersByTicket.set(ticket, { body, url });
    try {
      await announce(ticket);
      setTimeout(withdraw, CLAIM_MS).unref();
    } catch (error) {
      withdraw();
      throw error;
    }
  }

  receive(realm: Realm, payload: string): void {
    let call: z.infer<typeof Call>;
    try {
      call = Call.parse(JSON.parse(payload));
    } catch {
      return;
    }
    const { id, message } = call;
    const byId = this.#byRealm.get(realm) ?? new Map<number, Connection>();
    this.#byRealm.set(realm, byId);
    const known = byId.get(id);
    const send: ToItsPage = (messages) => {
      if (messages.at(-1)?.type === 'closed') byId.delete(id);
      return this.#send(realm, id, messages).catch(() => byId.get(id)?.cut());
    };
    try {
      if (known) known.receive(message);
      else if (message.type === 'open') byId.set(id, this.#open(realm, message, send));
      else if (message.type === 'read') byId.set(id, this.#claim(message.ticket, send));
      else if (message.type === 'checkWorker') byId.set(id, this.#checkWorker(realm, message.url, send));
    } catch (error) {
      this.uses.failed(`a page's connection was cut: ${(error as Error).message}`);
      if (known) known.cut();
      else void send([{ type: 'closed', code: BROKEN, reason: '' }]);
    }
  }

  /** Cuts those that the settings no longer allow. */
  review(): void {
    for (const [{ sessionId }, byId] of this.#byRealm) {
      for (const { url, cut } of byId.values()) if (!this.uses.mayReach(url, sessionId)) cut();
    }
  }

  realmGone(realm: Realm): void {
    for (const { cut } of this.#byRealm.get(realm)?.values() ?? []) cut();
    this.#byRealm.delete(realm);
  }

  close(): void {
    for (const realm of this.#byRealm.keys()) this.realmGone(realm);
    for (const { body } of this.#offersByTicket.values()) body.destroy();
  }

  #open(realm: Realm, { url, protocols, userAgent }: FromPage & { type: 'open' }, send: ToItsPage): Connection {
    const { headersFor, failed } = this.uses;
    this.#admit(url, realm);
    const headers = this.#cookiesFor(realm, url).then((cookie) => ({
      ...(cookie && { cookie }),
      ...headersFor(url, realm.sessionId, userAgent),
      origin: realm.origin,
    }));
    const report = (why: string): void =>
      failed(`a websocket to ${new URL(url).host} failed on the daemon's machine: ${why}`);
    return { url, ...carrySocket({ url, protocols, headers }, send, report) };
  }

  #checkWorker(realm: Realm, url: string, send: ToItsPage): Connection {
    this.#admit(url, realm);
    const controller = new AbortController();
    void this.uses
      .isWorkerCurrent(url, realm.sessionId, controller.signal)
      .catch(() => false)
      .then((isCurrent) => send([{ type: 'closed', code: isCurrent ? FINISHED : BROKEN, reason: '' }]));
    const cut = (): void => controller.abort();
    return { url, cut, receive: cut };
  }

  #admit(url: string, { sessionId }: Realm): void {
    if (!this.uses.mayReach(url, sessionId)) throw new Error("the session's settings do not allow its address");
    this.#checkRoom();
  }

  #claim(ticket: string, send: ToItsPage): Connection {
    const offer = this.#offersByTicket.get(ticket);
    if (!offer) throw new Error('its response was no longer kept');
    this.#offersByTicket.delete(ticket);
    return { url: offer.url, ...carryBody(offer.body, send) };
  }

  /** As the browser would choose them: a page of another site gets only those with `SameSite=None`. */
  async #cookiesFor({ origin, sessionId }: Realm, address: string): Promise<string> {
    const url = new URL(address.replace(/^ws/, 'http'));
    // A worker's own CDP session cannot read them.
    const tab = this.uses.tabBeside(sessionId);
    if (tab === undefined) return '';
    const { cookies } = await this.uses.local.call('Network.getCookies', { urls: [url.href] }, tab);
    const isSameSite = URL.canParse(origin) && new URL(origin).hostname === url.hostname;
    return cookies
      .filter(({ sameSite }) => isSameSite || sameSite === 'None')
      .map(({ name, value }) => (name ? `${name}=${value}` : value))
      .join('; ');
  }

  async #send({ sessionId, uniqueContextId }: Realm, id: number, messages: ToPage[]): Promise<void> {
    const call = { uniqueContextId, functionDeclaration: RECEIVE, silent: true };
    const params = { ...call, arguments: [{ value: id }, { value: messages }] };
    const { exceptionDetails } = await this.uses.local.call('Runtime.callFunctionOn', params, sessionId);
    if (exceptionDetails) throw new Error(exceptionDetails.text);
  }

  #checkRoom(): void {
    const open = [...this.#byRealm.values()].reduce((sum, { size }) => sum + size, this.#offersByTicket.size);
    if (open >= MAX_CONNECTIONS) throw new Error(`the session already has ${MAX_CONNECTIONS} websockets and streams`);
  }
}
