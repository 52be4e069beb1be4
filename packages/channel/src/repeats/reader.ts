import { applyDelta } from './delta.ts';
import { MARK, MEMORY, MOST_TEXTS, splitHeader } from './format.ts';

/** Restores what a `RepeatWriter` wrote. It keeps and forgets as it is told, and holds the writer to the limits. */
export class RepeatReader {
  readonly #textById = new Map<number, string>();
  #allowance = MEMORY;

  /** A writer keeps all that is unacknowledged, so one packet can never stand for more than its memory. */
  beginPacket(): void {
    this.#allowance = MEMORY;
  }

  /** Throws at a message that no writer would send, and can then be given the right one. */
  read(message: string): string {
    if (!message.startsWith(MARK)) return message;
    const [[id, forget = [], baseId, steps = []], fresh] = splitHeader(message);
    if (id === undefined) return fresh;
    const base = baseId === undefined ? '' : this.#textById.get(baseId);
    if (base === undefined) throw new Error('A repeat refers to a text that is not kept');

    for (const forgotten of forget) this.#textById.delete(forgotten);
    if (this.#textById.size >= MOST_TEXTS) throw new Error('The peer has sent more texts to keep than can be held');
    let room = MEMORY;
    for (const kept of this.#textById.values()) room -= kept.length;
    // A slice would keep its whole packet alive.
    const text = structuredClone(applyDelta(base, { steps, fresh }, Math.min(room, this.#allowance)));
    this.#allowance -= text.length;
    this.#textById.set(id, text);
    return text;
  }
}
