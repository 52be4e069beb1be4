import { type Made, methodToUndo, writeUnclaimed } from '@tabhold/protocol/keeper/contract';
import type { Binding } from './binding.ts';

/**
 * The tabs and contexts that the daemon has had made, and not yet claimed for a session. If it ends before it hears
 * their ids, nobody else can tell them from a stranger's.
 */
export class Unclaimed {
  readonly #madeById = new Map<string, { made: Made; sessionId: string }>();

  constructor(
    private readonly browser: Pick<Binding, 'post'>,
    private readonly publish: (title: string) => void,
  ) {}

  add(made: Made, sessionId: string): void {
    this.#madeById.set('targetId' in made ? made.targetId : made.browserContextId, { made, sessionId });
    this.#publish();
  }

  remove(id: string): void {
    if (this.#madeById.delete(id)) this.#publish();
  }

  undo(): void {
    for (const { made, sessionId } of this.#madeById.values()) this.browser.post(methodToUndo(made), made, sessionId);
  }

  #publish(): void {
    this.publish(writeUnclaimed([...this.#madeById.values()].map(({ made }) => made)));
  }
}
