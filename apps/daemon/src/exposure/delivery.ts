import type { ToPage } from '@tabhold/protocol/exposure';

/** Past either, the server is made to wait for the link and the page. */
const WINDOW_BYTES = 2 ** 20;
const WINDOW_CALLS = 32;

/** The server's side of a connection. */
export interface Source {
  pause(): void;
  resume(): void;
}

/** Brings one connection's messages to its page, in order, and no faster than they arrive there. */
export class Delivery {
  #batch: ToPage[] = [];
  #bytes = 0;
  #calls = 0;

  constructor(
    private readonly source: Source,
    private readonly send: (messages: ToPage[]) => Promise<unknown>,
  ) {}

  /** What is read in one go crosses in one call. */
  push(message: ToPage): void {
    if (this.#batch.push(message) === 1) queueMicrotask(() => void this.#flush());
  }

  async #flush(): Promise<void> {
    const messages = this.#batch.splice(0);
    const bytes = messages.reduce((sum, message) => sum + (message.type === 'data' ? message.data.length : 0), 0);
    this.#count(bytes, 1);
    await this.send(messages);
    this.#count(-bytes, -1);
  }

  #count(bytes: number, calls: number): void {
    this.#bytes += bytes;
    this.#calls += calls;
    if (this.#bytes >= WINDOW_BYTES || this.#calls >= WINDOW_CALLS) this.source.pause();
    else this.source.resume();
  }
}
