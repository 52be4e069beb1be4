import { readMessage } from '@tabhold/protocol/cdp/envelope';
import { textOf } from '@tabhold/protocol/cdp/utf8';
import { ChainRunner } from '@tabhold/protocol/chain/runner';
import type { Lane } from '../link/link.ts';

/** Runs chains between a broker and a link that has no keeper to do it. */
export class LocalChains {
  readonly #runner: ChainRunner<Lane>;

  constructor(toBroker: (message: Uint8Array) => void) {
    this.#runner = new ChainRunner({
      toBrowser: (lane, header, command) => lane.send({ ...header, data: Buffer.from(command) }),
      reply: (_lane, message) => toBroker(Buffer.from(message)),
    });
  }

  start(lane: Lane, command: Uint8Array): void {
    this.#runner.start(lane, textOf(command));
  }

  /** Sees each message of the browser first. Says whether it has passed it to the broker itself. */
  take(data: Uint8Array): boolean {
    if (this.#runner.isIdle) return false;
    const header = headerOf(data);
    const read = (): string => textOf(data);
    if (header?.id !== undefined) return this.#runner.takeReply(header.id, read);
    if (header) this.#runner.hear(header, read);
    return false;
  }

  closeLane(lane: Lane | undefined): void {
    if (lane) this.#runner.closeLane(lane);
  }
}

/** The broker reports a message that is not CDP. */
function headerOf(data: Uint8Array): ReturnType<typeof readMessage> | undefined {
  try {
    return readMessage(data);
  } catch {
    return undefined;
  }
}
