import {
  BINDING,
  BROKEN,
  type FromPage,
  isExposed,
  type PageConfig,
  type PageEnd,
  type ToPage,
} from '@tabhold/protocol/exposure';

export type Post = (message: FromPage) => void;

/** The page's end of the connections that the daemon carries for it. */
export class Connections implements PageEnd {
  readonly #listenersById = new Map<number, (message: ToPage) => void>();
  /** Gives each message a task of its own, as the network would. A timer would be throttled in a background tab. */
  #tasks: MessagePort | undefined;
  #config: PageConfig;
  #lastId = 0;

  constructor(config: PageConfig) {
    this.#config = config;
  }

  configure(config: PageConfig): void {
    const lost = config.epoch !== this.#config.epoch || config.ports.length === 0;
    this.#config = config;
    if (lost) for (const id of this.#listenersById.keys()) this.#break(id);
  }

  receive(id: number, messages: ToPage[]): void {
    for (const message of messages) this.#tasks?.postMessage([id, message]);
  }

  /** The whole URL, if it is on an exposed port. */
  exposedUrl(address: unknown): URL | undefined {
    try {
      const url = new URL(String(address), globalThis.document?.baseURI ?? location.href);
      return isExposed(this.#config.ports, url.href) ? url : undefined;
    } catch {
      return undefined;
    }
  }

  /** The last message that `listener` gets is `closed`. */
  open(first: FromPage, listener: (message: ToPage) => void): Post {
    const id = ++this.#lastId;
    this.#tasks ??= this.#startTasks();
    this.#listenersById.set(id, listener);
    const post: Post = (message) => {
      const binding: ((payload: string) => void) | undefined = Reflect.get(globalThis, BINDING);
      if (binding) binding(JSON.stringify({ id, message }));
      else this.#break(id);
    };
    post(first);
    return post;
  }

  #break(id: number): void {
    this.receive(id, [{ type: 'closed', code: BROKEN, reason: '' }]);
  }

  #startTasks(): MessagePort {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data: [id, message] }: MessageEvent<[number, ToPage]>) => {
      const listener = this.#listenersById.get(id);
      if (message.type === 'closed') this.#listenersById.delete(id);
      listener?.(message);
    };
    return port2;
  }
}
