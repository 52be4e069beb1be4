import { WITHDRAWN } from '@tabhold/protocol/cdp/envelope';
import type { Wire } from '../dial/route.ts';
import { answerLater, LINK_DOWN } from './answer-later.ts';
import type { Command, Lane, LinkListener } from './link.ts';

/** Bound to the wire it was opened on, so that a lane from before a drop cannot write to the next one. */
export class DirectLane implements Lane {
  readonly #listener: LinkListener;
  readonly #waiting: { id: number; sessionId: string | undefined; takeBack: () => boolean }[] = [];
  #wire: Wire | null;

  constructor(wire: Wire | null, listener: LinkListener) {
    this.#wire = wire;
    this.#listener = listener;
  }

  send({ id, sessionId, data }: Command): void {
    if (!this.#wire?.open) return answerLater(this.#listener, { id, sessionId }, LINK_DOWN);
    // The wire sends in order, so only as many as it has queued can still be taken back.
    this.#waiting.splice(0, this.#waiting.length - this.#wire.queued);
    this.#waiting.push({ id, sessionId, takeBack: this.#wire.send(data) });
  }

  withdraw(): void {
    for (const command of this.#waiting.splice(0))
      if (command.takeBack()) answerLater(this.#listener, command, WITHDRAWN);
  }

  async drain(): Promise<void> {}

  close(): void {
    for (const { takeBack } of this.#waiting.splice(0)) takeBack();
    this.#wire = null;
  }
}
