// The request engine: Playwright's own request contexts, each standing in for that of a context in the browser.

import type { DispatcherConnection, Message, Server } from '@tabhold/playwright/internals';
import type { EngineStart } from '@tabhold/protocol/engine/messages';
import { Kind } from '@tabhold/protocol/engine/messages';
import {
  DESCRIBE_CONTEXT,
  END_CONTEXT,
  type EndedContext,
  ONWARD_ID,
  type RequestContext,
} from '@tabhold/protocol/engine/requests';
import { limitKeptResponses } from './kept-responses.ts';
import { core } from './playwright.ts';
import { post, receive } from './port.ts';

type Deliver = (message: Message) => void;

interface Progress {
  race<Result>(work: Promise<Result>): Promise<Result>;
}

/** Playwright's `GlobalAPIRequestContext`. */
interface StandIn {
  _options: object;
  fetchResponses: Map<string, Buffer>;
  tracing(): { guid: string };
  /** Later versions give a list of URLs, and earlier ones a single one. */
  cookies(progress: Progress, urls: URL | string[]): Promise<unknown>;
  addCookies(cookies: object[]): Promise<unknown>;
}

export function serveRequests(start: EngineStart, connection: DispatcherConnection, send: Deliver): Deliver {
  const server = new RequestServer(start, connection, send);
  // Making a stand-in takes several turns, and the calls behind it must stay in order.
  let turn = server.started;
  return (message) => {
    turn = turn
      .then(() => server.take(message))
      .catch(({ message: text }) => {
        if (message.id !== undefined) send({ id: message.id, error: { error: { name: 'Error', message: text } } });
      });
  };
}

class RequestServer {
  readonly started: Promise<void>;
  readonly #waitingById = new Map<Message['id'], Deliver>();
  /** For the stand-ins and their tracing. What they make, such as a trace's file, has one guid for both. */
  readonly #ownByClientsGuid = new Map<string | undefined, string>();
  readonly #clientsByOwnGuid = new Map<string | undefined, string>();
  /** Each ends a stand-in that its client has disposed of, and whose requests may still be under way. */
  readonly #endingsByClientsGuid = new Map<string, () => void>();
  #playwrightGuid = '';
  #lastId = 0;

  constructor(
    private readonly start: EngineStart,
    private readonly connection: DispatcherConnection,
    private readonly send: Deliver,
  ) {
    const { createPlaywright, RootDispatcher, PlaywrightDispatcher } = core.server;
    const playwright: Server['playwright'] = createPlaywright({ sdkLanguage: 'javascript', isServer: true });
    new RootDispatcher(connection, async (scope) => new PlaywrightDispatcher(scope, playwright, {}));
    connection.onmessage = (message) => this.#hear(message);
    receive(Kind.cdp, (text) => this.#hear(JSON.parse(text)));
    this.started = this.#ask('', 'initialize', { sdkLanguage: 'javascript' }).then((result) => {
      this.#playwrightGuid = result.playwright.guid;
    });
  }

  async take(message: Message): Promise<void> {
    const { method, params } = message;
    if (method === DESCRIBE_CONTEXT) return this.#describe(params);
    if (method === END_CONTEXT) return this.#end(params);
    if (method === 'fulfill') return this.#fulfil(message);
    const call = { ...message, guid: this.#ownByClientsGuid.get(message.guid) ?? message.guid };
    limitKeptResponses(this.connection, call);
    void this.connection.dispatch(call);
  }

  async #describe({ guid, tracingGuid, browserContextGuid, options }: RequestContext): Promise<void> {
    if (!this.#ownByClientsGuid.has(guid)) {
      const { request } = await this.#ask(this.#playwrightGuid, 'newRequest', { tracesDir: this.start.folder });
      this.#pair(guid, request.guid);
      const standIn = this.#standInFor(guid) as StandIn;
      if (tracingGuid) this.#pair(tracingGuid, standIn.tracing().guid);
      this.#shareCookies(standIn, browserContextGuid);
    }
    (this.#standInFor(guid) as StandIn)._options = options;
  }

  #end({ guid, tracingGuid, isBrowserContextOpen, reason }: EndedContext): void {
    const own = this.#ownByClientsGuid.get(guid);
    if (own) {
      this.#standInFor(guid)?.fetchResponses.clear();
      this.#endingsByClientsGuid.set(guid, () => void this.#ask(own, 'dispose', { reason }).catch(() => {}));
    }
    for (const each of [guid, tracingGuid]) {
      this.#clientsByOwnGuid.delete(this.#ownByClientsGuid.get(each));
      this.#ownByClientsGuid.delete(each);
    }
    if (isBrowserContextOpen) return;
    this.#endingsByClientsGuid.get(guid)?.();
    this.#endingsByClientsGuid.delete(guid);
  }

  /** The client has chosen to give this response to the page, so now its body crosses. */
  #fulfil(call: Message): void {
    const { fetchResponseUid, ...params } = call.params;
    const body = [...this.#ownByClientsGuid.keys()]
      .map((guid) => this.#standInFor(guid)?.fetchResponses?.get(fetchResponseUid))
      .find(Boolean);
    const filled = body ? { ...call, params: { ...params, body: body.toString('base64'), isBase64: true } } : call;
    void this.#exchange(filled, sendOnward).then((reply) => this.send({ ...reply, id: call.id }));
  }

  #shareCookies(standIn: StandIn, browserContextGuid: string): void {
    const choose = standIn.cookies;
    standIn.cookies = async (progress, urls) => {
      const host = new URL(String(urls)).hostname;
      const { cookies } = await progress.race(this.#ask(browserContextGuid, 'cookies', { urls: [], host }, sendOnward));
      return choose.call({ _cookieStore: { allCookies: () => cookies, cookies: () => cookies } }, progress, urls);
    };
    standIn.addCookies = (cookies) => this.#ask(browserContextGuid, 'addCookies', { cookies }, sendOnward);
  }

  #hear(message: Message): void {
    const { id, guid, method, params } = message;
    if (id !== undefined) return (this.#waitingById.get(id) ?? this.send)(message);
    const clientsGuid = this.#clientsByOwnGuid.get(guid);
    // The client hears only of what it knows. A stand-in begins and ends unseen.
    if (!clientsGuid || (method === '__dispose__' && clientsGuid !== guid)) return;
    if (method === '__create__') this.#clientsByOwnGuid.set(params.guid, params.guid);
    if (method === '__dispose__') this.#clientsByOwnGuid.delete(guid);
    this.send({ ...message, guid: clientsGuid });
  }

  #pair(clientsGuid: string, ownGuid: string): void {
    this.#ownByClientsGuid.set(clientsGuid, ownGuid);
    this.#clientsByOwnGuid.set(ownGuid, clientsGuid);
  }

  #standInFor(guid: string | undefined): StandIn | undefined {
    return this.connection._dispatcherByGuid.get(this.#ownByClientsGuid.get(guid) ?? '')?._object as StandIn;
  }

  /** `internal` keeps the call out of traces. */
  async #ask(guid: string, method: string, params: object, dispatch?: Deliver): Promise<Message['result']> {
    const { result, error } = await this.#exchange({ guid, method, params, metadata: { internal: true } }, dispatch);
    if (error) throw new Error((error as { error?: Error }).error?.message);
    return result;
  }

  #exchange({ id: _, ...call }: Message, dispatch: Deliver = (own) => this.connection.dispatch(own)): Promise<Message> {
    const id = ONWARD_ID + ++this.#lastId;
    return new Promise<Message>((resolve) => {
      this.#waitingById.set(id, resolve);
      dispatch({ id, ...call });
    }).finally(() => this.#waitingById.delete(id));
  }
}

function sendOnward(call: Message): void {
  post(Kind.cdp, JSON.stringify(call));
}
