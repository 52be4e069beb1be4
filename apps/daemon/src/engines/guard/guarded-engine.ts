import { CloseCode } from '@tabhold/protocol/close-codes';
import type { Receiver } from '@tabhold/protocol/engine/host';
import { DESCRIBE_CONTEXT, END_CONTEXT, ONWARD_ID } from '@tabhold/protocol/engine/requests';
import type { ClientHandle } from '../../browsers/broker-host.ts';
import { type CallHead, type Message, parseMessage, readCallHead, resultReply } from '../client-calls.ts';
import { Engine, type EngineInit } from '../engine.ts';
import { BatchRequests } from './batch-requests.ts';
import { ClientDisk } from './client-disk.ts';
import { RequestContexts, setsOptions } from './request-contexts.ts';
import { RequestEngine, type StartRequestEngine } from './request-engine.ts';

/** Told by their names alone, so that nothing that the engine says can draw one to it. */
const REQUEST_CALLS = new Set(['fetch', 'fetchResponseBody', 'fetchLog', 'disposeAPIResponse']);

export interface GuardParts {
  /** The browser's, which requests send unless their context has another. */
  userAgent: string;
  startRequestEngine: StartRequestEngine;
}

interface SentCall extends CallHead {
  /** Only of the few calls whose parameters the guard needs. */
  whole?: Message;
}

/**
 * An engine in the browser, which is whatever the browser's machine makes of it. This stands between it and its client:
 * it keeps the client's Node-side requests on the daemon's machine, and checks all that the engine says.
 */
export class GuardedEngine implements ClientHandle {
  readonly #client: Receiver;
  readonly #contexts: RequestContexts;
  readonly #batches: BatchRequests;
  readonly #disk: ClientDisk;
  readonly #requests: RequestEngine;
  readonly #unansweredById = new Map<string | undefined, SentCall>();
  #engine!: Engine;
  #hasLied = false;

  private constructor({ receiver, tasks }: EngineInit, { userAgent, startRequestEngine }: GuardParts) {
    this.#client = receiver;
    this.#contexts = new RequestContexts(userAgent);
    this.#batches = new BatchRequests(tasks.requests);
    this.#disk = new ClientDisk(tasks.files);
    this.#requests = new RequestEngine(startRequestEngine, receiver, (call) => this.#pass(call));
  }

  static async start(init: EngineInit, parts: GuardParts): Promise<GuardedEngine> {
    const guard = new GuardedEngine(init, parts);
    const send = (text: Uint8Array | string): void => guard.#hear(String(text));
    guard.#engine = await Engine.start({ ...init, receiver: { send, close: (why) => init.receiver.close(why) } });
    return guard;
  }

  /** Resolves when it has left, and its files are gone. */
  get left(): Promise<void> {
    return this.#engine.left;
  }

  receive({ buffer, byteOffset, length }: Uint8Array): void {
    const data = Buffer.from(buffer, byteOffset, length);
    const call = readCallHead(data);
    if (!call) return this.#engine.receive(data);
    const { guid, method } = call;
    const context = this.#contexts.find(guid);
    const isForRequests =
      REQUEST_CALLS.has(method) ||
      guid === context?.tracingGuid ||
      this.#requests.hasMade(guid) ||
      (method === 'fulfill' && data.includes('"fetchResponseUid"'));
    if (isForRequests && context) this.#requests.tell(DESCRIBE_CONTEXT, context);
    if (isForRequests || (method === '__abort__' && this.#requests.isStarted)) this.#requests.receive(data);
    if (!isForRequests) this.#pass(data, call);
  }

  pendingCalls(): number {
    return this.#engine.pendingCalls() + this.#requests.pendingCalls();
  }

  withdraw(): void {}

  async drain(): Promise<void> {}

  async leave(clean: boolean): Promise<void> {
    this.#batches.stopped();
    await Promise.all([this.#requests.leave(), this.#engine.leave(clean)]);
  }

  #pass(data: Buffer, call = readCallHead(data) as CallHead): void {
    const { id, method } = call;
    const isRead = setsOptions(method) || method === 'batch' || method === 'dispose';
    const whole = isRead ? parseMessage(data.toString()) : undefined;
    if (method === 'batch') this.#batches.began(id, whole?.params?.source);
    if (method === 'stop' && call.guid === 'tabhold') this.#batches.stopped();
    const ending = method === 'dispose' ? this.#contexts.find(call.guid) : undefined;
    if (ending) this.#endContext(ending.guid, whole?.params?.reason);
    // A request context's requests and responses are on this machine, so it has ended. The engine only drops its name.
    if (ending?.guid === call.guid) this.#client.send(resultReply(call, {}));
    else if (id !== undefined && !method.startsWith('__')) this.#unansweredById.set(id, { ...call, whole });
    this.#engine.receive(whole?.params?.clientCertificates ? withoutKeys(whole) : data);
  }

  /** Each message is parsed whole, as the client will parse it: its first bytes could say one thing and the rest another. */
  #hear(text: string): void {
    if (this.#hasLied) return;
    try {
      const message = parseMessage(text);
      if (!message) throw new Error('sent a message that is no JSON object');
      // Such a reply could pose as the request engine's.
      if (message.id !== undefined && !this.#unansweredById.has(JSON.stringify(message.id))) return;
      const isChanged = message.id === undefined ? this.#checkEvent(message) : this.#checkReply(message);
      if (String(message.id).startsWith(ONWARD_ID)) this.#requests.answer(text);
      else this.#client.send(isChanged ? JSON.stringify(message) : text);
    } catch (error) {
      this.#hasLied = true;
      const deed = error instanceof TypeError ? 'sent a malformed message' : (error as Error).message;
      this.#client.close({ code: CloseCode.engineFailed, reason: `the engine ${deed}` });
    }
  }

  #checkEvent(event: Message): boolean {
    // Each guest is told of a context anew, which must not undo what is known of its options.
    const isNew = event.method === '__create__' && !this.#contexts.find(event.params.initializer?.requestContext?.guid);
    if (isNew) this.#contexts.created(event.params);
    if (event.method === '__dispose__') this.#endContext(event.guid);
    return this.#disk.checkEvent(event);
  }

  #checkReply({ id, result, error }: Message): boolean {
    const key = JSON.stringify(id);
    const call = this.#unansweredById.get(key) as SentCall;
    this.#unansweredById.delete(key);
    this.#batches.answered(key);
    if (error && !result) return false;
    if (call.whole && setsOptions(call.method)) this.#contexts.applied(call.whole, result);
    return this.#disk.checkResult(call, result);
  }

  #endContext(guid: unknown, reason?: string): void {
    const context = this.#contexts.disposed(guid);
    if (context && this.#requests.isStarted) this.#requests.tell(END_CONTEXT, { ...context, reason });
  }
}

/** Of a context's client certificates, the browser's machine learns only the origins. */
function withoutKeys(call: Message): Buffer {
  const clientCertificates = [call.params.clientCertificates].flat().map((each) => ({ origin: each?.origin }));
  return Buffer.from(JSON.stringify({ ...call, params: { ...call.params, clientCertificates } }));
}
