import { once } from 'node:events';
import { ClientHalf, guidOf, type Intercept, type Message, PLAYWRIGHT_VERSION } from '@tabhold/playwright/internals';
import {
  type FromServer,
  type Greeting,
  type Note,
  OWN_GUID,
  type Requests,
  type ToServer,
} from '@tabhold/playwright/messages';
import { PendingCalls } from '@tabhold/protocol/cdp/pending-calls';
import type { Outcome } from '@tabhold/protocol/cdp/types';
import type { Place, RunSpec } from '@tabhold/protocol/executor/control';
import type { Browser, BrowserContext, Page } from 'playwright-core';
import { WebSocket } from 'ws';
import { type ActiveRun, callingRun, outsideRuns } from '../active-run.ts';
import { core } from '../playwright.ts';
import { proxyCertificates } from './certificates.ts';
import { inPieces } from './large-bodies.ts';
import { adaptUploads, uploadsByPath } from './large-uploads.ts';

/** As Playwright says it. */
const CLOSED = 'Target page, context or browser has been closed';

/** The calls that may send input to a page. */
const INPUT =
  /^(mouse|keyboard|touchscreen|click|dblclick|tap|hover|fill|type|press|(un)?check|drag|drop|send|batch|human)/;

export interface Closure {
  code: number;
  reason: string;
  /** The executor or a script closed it. */
  deliberate: boolean;
}

export interface EngineParts {
  /** The session's. */
  proxy: string | undefined;
  mostSentBytes: number;
  intercept: Intercept;
  /** Cuts the bridge. */
  signal: AbortSignal;
  note(note: Note): void;
  /** Called before Playwright hears of it. */
  closed(closure: Closure): void;
}

/** The bridge closed before the script could start. */
export class BridgeDropped extends Error {}

/** One bridge to an engine, and the client half that lives as long. */
export class EngineClient {
  closed = false;
  /** Whether the bridge has carried input since this was last cleared. */
  sentInput = false;
  readonly #client: ClientHalf;
  readonly #requests = new PendingCalls();
  readonly #unansweredById = new Map<Message['id'], ToServer>();
  readonly #targetsByPage = new WeakMap<object, string>();
  #contextGuid: string | undefined;

  static async open({ url, place }: RunSpec['engine'], parts: EngineParts): Promise<EngineClient> {
    // Playwright expects the promises that one message settles to have run before the next message comes.
    const options = { perMessageDeflate: false, maxPayload: 0, allowSynchronousEvents: false };
    const socket = new WebSocket(url, { ...options, headers: { 'user-agent': `Playwright/${PLAYWRIGHT_VERSION}` } });
    socket.on('error', () => socket.terminate());
    parts.signal.addEventListener('abort', () => socket.terminate());
    await once(socket, 'open').catch(({ message }) => {
      throw new BridgeDropped(message);
    });
    return new EngineClient(socket, place, parts);
  }

  private constructor(
    private readonly socket: WebSocket,
    readonly place: Place,
    private readonly parts: EngineParts,
  ) {
    socket.on('message', (data) => this.#receive(JSON.parse(data.toString())));
    socket.on('close', (code, reason) => {
      setImmediate(() => this.#end({ code, reason: reason.toString(), deliberate: false }));
    });

    this.#client = new ClientHalf(core, (message) => this.#send(message), { sharesPaths: uploadsByPath });
    // The last is the first to see a call.
    for (const intercept of [inPieces, proxyCertificates(parts.proxy), parts.intercept])
      this.#client.intercept(intercept);
    this.#client.onClose(() => this.close());
  }

  async connect(greeting: Greeting): Promise<{ browser: Browser; context: BrowserContext }> {
    const [, browser] = await Promise.all([this.request('connect', greeting), this.#client.open(true)]);
    const [context] = browser.contexts();
    if (!context || this.closed) throw new BridgeDropped();
    this.#contextGuid = guidOf(context);
    return { browser, context };
  }

  /** Rejects with `BridgeDropped` if the bridge closes first. */
  request<Method extends keyof Requests>(
    method: Method,
    params: Parameters<Requests[Method]>[0],
  ): Promise<ReturnType<Requests[Method]>> {
    if (this.closed) return Promise.reject(new BridgeDropped(CLOSED));
    return this.#requests.call((id) => this.#send({ id, guid: OWN_GUID, method, params }));
  }

  /** The methods of the calls that were sent for this run and have no answer. */
  unansweredOf({ spec }: ActiveRun): string[] {
    const calls = [...this.#unansweredById.values()].filter(({ run }) => run === spec.runId);
    return [...new Set(calls.map(({ method = '' }) => method))];
  }

  targetIdOf(page: Page): string {
    return this.#targetsByPage.get(page) ?? '';
  }

  /** Gives a close that is known to be on its way a moment to arrive. */
  async closing(): Promise<void> {
    if (this.closed) return;
    if (this.socket.readyState !== WebSocket.CLOSED) {
      await once(this.socket, 'close', { signal: AbortSignal.timeout(1000) }).catch(() => {});
    }
    await new Promise(setImmediate);
  }

  close(): void {
    this.socket.close(1000);
    outsideRuns(() => this.#end({ code: 1000, reason: '', deliberate: true }));
  }

  #send(message: Message): void {
    const { id, guid, method = '' } = message;
    if (method === 'close' && guid === this.#contextGuid) {
      // The session's context is not a script's to close. It only disconnects.
      queueMicrotask(() => {
        this.#receive({ id });
        this.close();
      });
      return;
    }
    const run = callingRun();
    const tagged: ToServer = run?.going ? { ...message, run: run.spec.runId, patience: run.patience } : message;
    if (id !== undefined && !method.startsWith('__')) this.#unansweredById.set(id, { method, run: tagged.run });
    this.sentInput ||= INPUT.test(method);
    this.socket.send(JSON.stringify(tagged));
  }

  #receive(message: FromServer): void {
    if (this.closed) return;
    const { id, note, targetId, params } = message;
    this.#unansweredById.delete(id);
    if (note) this.parts.note(note);
    else if (typeof id === 'number') this.#requests.settle(id, message as Outcome);
    else this.#client.receive(message);
    const created = message.method === '__create__' && this.#client.objectOf(params.guid);
    if (created) adaptUploads(params.type, created, this.parts.mostSentBytes);
    if (created && targetId) this.#targetsByPage.set(created, targetId);
  }

  #end(closure: Closure): void {
    if (this.closed) return;
    this.closed = true;
    this.parts.closed(closure);
    this.#requests.abandon(new BridgeDropped(closure.reason || CLOSED));
    this.#client.close(closure.reason);
  }
}
