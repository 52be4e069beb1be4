import { EngineFailure, type Receiver } from '@tabhold/protocol/engine/host';
import { parseMessage } from '../client-calls.ts';
import type { Engine, EngineInit } from '../engine.ts';

export type StartRequestEngine = (ends: Pick<EngineInit, 'connect' | 'receiver'>) => Promise<Engine>;

/** The daemon's end of a client's request engine, which starts with the first call that needs it. */
export class RequestEngine {
  /** The guids of what it has announced to the client, such as a trace's file. */
  readonly #made = new Set<unknown>();
  #starting: Promise<Engine | undefined> | undefined;
  #engine: Engine | undefined;
  #asker: Receiver | undefined;
  #hasLeft = false;

  /** `onward` takes its calls to the client's own engine. */
  constructor(
    private readonly start: StartRequestEngine,
    private readonly client: Receiver,
    private readonly onward: (call: Buffer) => void,
  ) {}

  get isStarted(): boolean {
    return this.#starting !== undefined;
  }

  hasMade(guid: string): boolean {
    return this.#made.has(guid);
  }

  receive(call: Buffer): void {
    if (this.#hasLeft) return;
    this.#starting ??= this.#start();
    void this.#starting.then((engine) => engine?.receive(call));
  }

  tell(method: string, params: object): void {
    this.receive(Buffer.from(JSON.stringify({ guid: '', method, params })));
  }

  /** Takes the reply to a call that went onward. */
  answer(reply: string): void {
    this.#asker?.send(reply);
  }

  pendingCalls(): number {
    return this.#engine?.pendingCalls() ?? 0;
  }

  async leave(): Promise<void> {
    this.#hasLeft = true;
    await (await this.#starting)?.leave(true);
  }

  async #start(): Promise<Engine | undefined> {
    const connect: EngineInit['connect'] = async (asker) => {
      this.#asker = asker;
      const receive = (call: Uint8Array): void => this.onward(Buffer.from(call));
      return { receive, leave: () => {}, withdraw: () => {}, pendingCalls: () => 0, drain: async () => {} };
    };
    const receiver: Receiver = { send: (text) => this.#hear(String(text)), close: (why) => this.client.close(why) };
    try {
      this.#engine = await this.start({ connect, receiver });
    } catch {
      this.client.close(EngineFailure.crashed);
    }
    return this.#engine;
  }

  #hear(text: string): void {
    const event = text.startsWith('{"id"') ? undefined : parseMessage(text);
    if (event?.method === '__create__') this.#made.add(event.params.guid);
    if (event?.method === '__dispose__') this.#made.delete(event.guid);
    this.client.send(text);
  }
}
