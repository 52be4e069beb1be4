import { KEPT_BODIES } from '@tabhold/protocol/keeper/kept-bodies';
import { Recent } from '@tabhold/protocol/recent';

/** Far enough into a command for its first two params. */
const HEAD = 200;

/** The bodies that the daemon has answered requests with, by the names that it gave them. */
export class KeptBodies {
  readonly #bodies = new Recent<string>(KEPT_BODIES.most);

  /** Takes a `Fetch.fulfillRequest`. Gives it as the browser needs it, or nothing if its body is no longer here. */
  complete(text: string): string | undefined {
    if (!text.slice(0, HEAD).includes('"keptAs":')) return text;
    const command = JSON.parse(text);
    const { keptAs, body = this.#bodies.get(keptAs), ...params } = command.params;
    if (typeof body !== 'string') return undefined;
    this.#bodies.set(keptAs, body, Math.max(body.length, KEPT_BODIES.shortest));
    return JSON.stringify({ ...command, params: { ...params, body } });
  }
}
