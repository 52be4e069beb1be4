import { ClientHalf, type Message } from '@tabhold/playwright/internals';
import type { Presence } from '@tabhold/playwright/presence';
import type { Page } from 'playwright-core';
import { core } from '../playwright.ts';

export interface ClientHost {
  presence: Presence;
  /** Serves one more client half, until `end`. */
  serve(deliver: (message: Message) => void): { send(message: Message): void; end(): Promise<void> };
  /** Resolves if the run is stopped. */
  stopped: Promise<void>;
}

/** A client half beside the server half, whose calls cross no link. All that it sets up ends with it. */
export class OwnClient {
  readonly half: ClientHalf;
  ended = false;
  readonly #server: ReturnType<ClientHost['serve']>;

  constructor(host: ClientHost) {
    this.half = new ClientHalf(core, (message) => this.whileGoing(() => this.#server.send(message)));
    this.#server = host.serve((message) => this.whileGoing(() => this.half.receive(message)));
    this.half.intercept((call, send) => host.presence.holds(call.type)?.then(() => send(call)) ?? send(call));
  }

  async open(pageGuid: string): Promise<Page> {
    await this.half.open(false);
    const page = this.half.objectOf(pageGuid) as Page | undefined;
    if (!page) throw new Error('Target page, context or browser has been closed');
    return page;
  }

  whileGoing(work: () => void): void {
    setImmediate(() => this.ended || work());
  }

  /** From now on its calls neither go out nor return. */
  end(): Promise<void> {
    this.ended = true;
    return this.#server.end();
  }
}
