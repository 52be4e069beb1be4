import { existsSync, readFileSync } from 'node:fs';
import { CloseCode } from '@tabhold/protocol/close-codes';
import type { EngineHost, EngineLaunch, Receiver, RunningEngine } from '@tabhold/protocol/engine/host';
import { type EngineStart, Kind } from '@tabhold/protocol/engine/messages';
import type { ClientHandle } from '../browsers/broker-host.ts';
import { ClientCalls, errorReply, pathsNamedBy, readCallHead, resultReply } from './client-calls.ts';
import { openingOf } from './opening.ts';
import type { Tasks } from './tasks/tasks.ts';

export interface EngineInit extends Pick<EngineLaunch<ClientHandle>, 'code' | 'signal'> {
  /** Makes the broker client that its CDP goes through. */
  connect(receiver: Receiver, mayName: (path: string) => boolean): Promise<ClientHandle>;
  host: EngineHost<ClientHandle>;
  start: EngineStart;
  /** They end with the engine. */
  tasks: Tasks;
  /** The client, which speaks Playwright's protocol. */
  receiver: Receiver;
}

/** The daemon's end of one engine. To a bridge it is what a broker's client is. */
export class Engine implements ClientHandle {
  /** Resolves when it has left, and its files are gone. */
  readonly left: Promise<void>;
  readonly #receiver: Receiver;
  readonly #tasks: Tasks;
  readonly #calls = new ClientCalls();
  #unsentCodec: string | undefined;
  #running: RunningEngine | undefined;
  #brokerClient: ClientHandle | undefined;
  #leave: (clean: boolean) => void = () => {};

  private constructor({ code, receiver, tasks }: EngineInit) {
    this.#unsentCodec = code.webpCodec;
    this.#receiver = receiver;
    this.#tasks = tasks;
    tasks.listeners = {
      engine: (notice) => this.#running?.post(Kind.task + notice),
      client: (message) => this.#send(message),
      broker: (command) => this.#brokerClient?.receive(Buffer.from(command)),
    };
    this.left = new Promise<boolean>((resolve) => {
      this.#leave = resolve;
    }).then(async (clean) => {
      const running = this.#running;
      this.#running = undefined;
      await running?.stop(clean);
      await tasks.close();
    });
  }

  static async start(init: EngineInit): Promise<Engine> {
    const { host, code, signal, start, receiver, tasks } = init;
    const engine = new Engine(init);
    const mayName = (path: string): boolean => tasks.files.holds(path) || engine.#calls.names(path);
    const connect = async (cdpReceiver: Receiver): Promise<ClientHandle> => {
      engine.#brokerClient = await init.connect(cdpReceiver, mayName);
      return engine.#brokerClient;
    };
    try {
      const message = (text: string): void => engine.#hear(text);
      engine.#running = await host.start({ code, connect, signal, message, ended: (why) => receiver.close(why) });
      const opening = openingOf(start);
      engine.#running.post(Kind.start + JSON.stringify({ ...start, opening }));
      for (const command of opening) engine.#brokerClient?.receive(Buffer.from(JSON.stringify(command)));
      return engine;
    } catch (error) {
      await engine.leave(false);
      throw error;
    }
  }

  receive({ buffer, byteOffset, length }: Uint8Array): void {
    const data = Buffer.from(buffer, byteOffset, length);
    const call = readCallHead(data);
    if (!call) return this.#receiver.close({ code: CloseCode.badText, reason: 'a message was not a JSON object' });
    const excess = this.#calls.admit(call, data.length, pathsNamedBy(call, data));
    if (excess) return this.#receiver.send(errorReply(call, `tabhold did not send the call: ${excess}.`));
    if (call.method === 'expectScreenshot' && data.includes('"webp"')) this.#sendCodec();
    const pass = (): void => this.#running?.post(Kind.playwright + data.toString());
    const answering = this.#tasks.intercept(call, data);
    if (!answering) return pass();
    answering.then(
      (answer) => (answer ? this.#send(resultReply(call, answer)) : pass()),
      (error: Error) => this.#send(errorReply(call, `tabhold could not move the file: ${error.message}`)),
    );
  }

  pendingCalls(): number {
    return this.#calls.size;
  }

  /** Only its CDP commands. A call is the engine's once it is sent, and its client stops it with `__abort__`. */
  withdraw(): void {
    this.#brokerClient?.withdraw();
  }

  async drain(): Promise<void> {
    await this.#brokerClient?.drain();
  }

  leave(clean: boolean): Promise<void> {
    this.#leave(clean);
    return this.left;
  }

  /** Read at once, so that no later call overtakes the one that needs it. */
  #sendCodec(): void {
    const path = this.#unsentCodec;
    this.#unsentCodec = undefined;
    if (path && existsSync(path)) this.#running?.post(Kind.webpCodec + readFileSync(path, 'base64'));
  }

  #hear(text: string): void {
    const body = text.slice(1);
    if (text[0] === Kind.playwright) this.#send(body);
    else if (text[0] === Kind.task) this.#run(body);
    else if (text[0] === Kind.done)
      this.#receiver.close({ code: CloseCode.normal, reason: 'the client closed the browser' });
  }

  #run(task: string): void {
    this.#tasks.run(task).then(
      (reply) => this.#running?.post(Kind.task + reply),
      (error: Error) => this.#receiver.close({ code: CloseCode.engineFailed, reason: `the engine ${error.message}` }),
    );
  }

  #send(text: string): void {
    this.#calls.noteSent(text);
    this.#receiver.send(text);
  }
}
