import type { CdpMessage } from '@tabhold/playwright/internals';
import type { OpeningCommand } from '@tabhold/protocol/engine/messages';

/** Playwright cannot take the news of a tab before it has asked for it by this. */
const ASKS_FOR_TABS = 'Target.setAutoAttach';

/** The commands that the daemon has sent in the engine's name. Playwright gets their replies as it comes to ask. */
export class Opening {
  readonly #unasked = new Map<string, number>();
  /** By the daemon's id: the reply or Playwright's id, whichever came first. */
  readonly #halves = new Map<number | undefined, { reply?: CdpMessage; id?: number }>();
  #earlyEvents: CdpMessage[] | undefined = [];

  constructor(private readonly deliver: (message: CdpMessage) => void) {}

  expect(commands: OpeningCommand[]): void {
    for (const command of commands) {
      this.#unasked.set(keyOf(command), command.id);
      this.#halves.set(command.id, {});
    }
  }

  /** Takes a command of Playwright's. Says whether it has been sent already. */
  covers(command: CdpMessage): boolean {
    if (command.sessionId) return false;
    // Not from within Playwright's own call.
    if (command.method === ASKS_FOR_TABS) queueMicrotask(() => this.#releaseEvents());
    const key = this.#unasked.size > 0 ? keyOf(command) : '';
    const sentAs = this.#unasked.get(key);
    if (!this.#unasked.delete(key)) return false;
    queueMicrotask(() => this.#match(sentAs, { id: command.id }));
    return true;
  }

  receive(message: CdpMessage): void {
    if (message.id === undefined && this.#earlyEvents) this.#earlyEvents.push(message);
    else if (this.#halves.has(message.id)) this.#match(message.id, { reply: message });
    else this.deliver(message);
  }

  #releaseEvents(): void {
    const events = this.#earlyEvents ?? [];
    this.#earlyEvents = undefined;
    for (const event of events) this.deliver(event);
  }

  #match(sentAs: number | undefined, half: { reply?: CdpMessage; id?: number }): void {
    const { reply, id } = Object.assign(this.#halves.get(sentAs) ?? {}, half);
    if (!reply || id === undefined) return;
    this.#halves.delete(sentAs);
    this.deliver({ ...reply, id });
  }
}

function keyOf({ method, params = {} }: Pick<CdpMessage, 'method' | 'params'>): string {
  return JSON.stringify([method, params], Object.keys(params).sort());
}
