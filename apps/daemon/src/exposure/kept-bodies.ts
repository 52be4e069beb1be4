import { createHmac, randomBytes } from 'node:crypto';
import { KEPT_BODIES, NOT_KEPT } from '@tabhold/protocol/keeper/kept-bodies';
import { Recent } from '@tabhold/protocol/recent';

/** Fulfils the request with these params, which give its body or name it. */
type Fulfil = (body: { keptAs?: string; body?: string }) => Promise<unknown>;

/** The bodies that one keeper is taken to have. A name stands for exact bytes, so a body that has changed has another. */
export class KeptBodies {
  /** Clients reach the same keeper. They must not be able to guess a name, to read its body or to replace it. */
  readonly #secret = randomBytes(16);
  readonly #names = new Recent<true>(KEPT_BODIES.most);

  async send(body: string, fulfil: Fulfil): Promise<unknown> {
    if (body.length < KEPT_BODIES.shortest || body.length > KEPT_BODIES.longest) return fulfil({ body });
    const keptAs = createHmac('sha256', this.#secret).update(body, 'latin1').digest('base64url').slice(0, 20);
    const isKept = this.#names.get(keptAs);
    this.#names.set(keptAs, true, body.length);
    try {
      return await fulfil(isKept ? { keptAs } : { keptAs, body });
    } catch (error) {
      if (!String(error).includes(NOT_KEPT)) throw error;
      return fulfil({ keptAs, body });
    }
  }
}
