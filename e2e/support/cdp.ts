import { EventEmitter, once } from 'node:events';
import type { Protocol } from 'devtools-protocol';
import { type ClientOptions, WebSocket } from 'ws';
import { defer } from './cleanup.ts';
import { until } from './until.ts';

export interface CdpEvent {
  method: string;
  params: any;
  sessionId?: string;
}

/** Connects to a browser's or a facade's `ws://` URL. */
export async function connectCdp(
  url: string,
  { outliveTest, ...options }: ClientOptions & { outliveTest?: boolean } = {},
): Promise<Cdp> {
  const cdp = new Cdp(new WebSocket(url, { perMessageDeflate: false, maxPayload: 0, ...options }));
  if (!outliveTest) defer(() => cdp.socket.terminate());
  await once(cdp.socket, 'open');
  return cdp;
}

/** A bare CDP client. It emits each event under its method's name, with `(params, sessionId)`. */
export class Cdp extends EventEmitter {
  readonly socket: WebSocket;
  /** Every event so far. */
  readonly events: CdpEvent[] = [];
  readonly closed: Promise<{ code: number; reason: string }>;
  readonly #callsById = new Map<number, { method: string; resolve(result: any): void; reject(error: Error): void }>();
  #lastId = 0;

  constructor(socket: WebSocket) {
    super();
    this.socket = socket;
    socket.on('message', (data) => this.#receive(JSON.parse(data.toString())));
    socket.on('error', () => {}); // A close follows.
    this.closed = new Promise((resolve) => {
      socket.on('close', (code, reason) => {
        for (const call of this.#callsById.values())
          call.reject(new Error(`${call.method}: closed with ${code} ${reason}`));
        this.#callsById.clear();
        resolve({ code, reason: reason.toString() });
      });
    });
  }

  /** Resolves with the result. A CDP error rejects, with its `code`. */
  send(method: string, params: object = {}, sessionId?: string): Promise<any> {
    return new Promise((resolve, reject) => {
      if (this.socket.readyState !== WebSocket.OPEN) throw new Error(`${method}: the socket is closed`);
      const id = ++this.#lastId;
      this.#callsById.set(id, { method, resolve, reject });
      this.socket.send(JSON.stringify({ id, method, params, sessionId }));
    });
  }

  /** The params of the first such event, past or future. */
  async event(method: string, matches: (params: any) => unknown = () => true): Promise<any> {
    return (await until(method, () => this.events.find((seen) => seen.method === method && matches(seen.params))))
      .params;
  }

  async targets(): Promise<Protocol.Target.TargetInfo[]> {
    return (await this.send('Target.getTargets')).targetInfos;
  }

  async pages(): Promise<Protocol.Target.TargetInfo[]> {
    return (await this.targets()).filter(({ type }) => type === 'page');
  }

  /** Opens a tab, waits until its URL has committed, and returns its target id. */
  async openTab(url = 'about:blank'): Promise<string> {
    const { targetId } = await this.send('Target.createTarget', { url });
    const loaded = `location.href !== 'about:blank' && document.readyState !== 'loading'`;
    if (url !== 'about:blank') await until(`${url} to load`, () => this.evaluate(targetId, loaded));
    return targetId;
  }

  /** Returns the CDP session's id. */
  async attach(targetId: string): Promise<string> {
    return (await this.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
  }

  /** Attaches, evaluates and detaches. */
  async evaluate(targetId: string, expression: string): Promise<any> {
    const sessionId = await this.attach(targetId);
    try {
      const params = { expression, returnByValue: true, awaitPromise: true, userGesture: true };
      const { result, exceptionDetails } = await this.send('Runtime.evaluate', params, sessionId);
      if (exceptionDetails) throw new Error(result.description ?? exceptionDetails.text);
      return result.value;
    } finally {
      await this.send('Target.detachFromTarget', { sessionId }).catch(() => {}); // The script may have closed its tab.
    }
  }

  async close(code = 1000, reason = ''): Promise<void> {
    this.socket.close(code, reason);
    await this.closed;
  }

  #receive(message: any): void {
    if (message.method) {
      this.events.push(message);
      this.emit(message.method, message.params, message.sessionId);
      return;
    }
    const call = this.#callsById.get(message.id);
    this.#callsById.delete(message.id);
    if (!message.error) call?.resolve(message.result);
    else
      call?.reject(Object.assign(new Error(`${call.method}: ${message.error.message}`), { code: message.error.code }));
  }
}
