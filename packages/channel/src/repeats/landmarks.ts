const BLOCK = 32;
const FACTOR = 0x01000193;
/** What the first character of a block weighs in its hash, once the hash has moved on by one. */
const LEAVING = Array.from({ length: BLOCK }).reduce<number>((power) => Math.imul(power, FACTOR), 1);
const AMBIGUOUS = -1;

/** The blocks that a text has only once. One that it has often says nothing of where another text has got to. */
export class Landmarks {
  readonly #shift: number;
  readonly #hashes: Int32Array;
  /** Where each block ends. 0 for none. */
  readonly #ends: Int32Array;

  constructor(base: string) {
    const bits = Math.ceil(Math.log2(base.length / BLOCK + 1)) + 1;
    this.#shift = 32 - bits;
    this.#hashes = new Int32Array(2 ** bits);
    this.#ends = new Int32Array(2 ** bits);
    for (let end = BLOCK; end <= base.length; end += BLOCK) {
      const hash = hashOf(base, end - BLOCK);
      const slot = this.#slotOf(hash);
      if (this.#ends[slot] === 0) [this.#hashes[slot], this.#ends[slot]] = [hash, end];
      else if (this.#hashes[slot] === hash) this.#ends[slot] = AMBIGUOUS;
    }
  }

  /** The first that seems to begin in `text` between `start` and `limit`: where it is there, and where in the base. */
  next(text: string, start: number, limit: number): [at: number, from: number] | undefined {
    const last = Math.min(limit, text.length - BLOCK);
    for (let at = start, hash = hashOf(text, start); at < last; at++) {
      const slot = this.#slotOf(hash);
      const end = this.#hashes[slot] === hash ? (this.#ends[slot] as number) : 0;
      if (end > 0) return [at, end - BLOCK];
      hash = (Math.imul(hash, FACTOR) + text.charCodeAt(at + BLOCK) - Math.imul(text.charCodeAt(at), LEAVING)) | 0;
    }
    return undefined;
  }

  #slotOf(hash: number): number {
    return Math.imul(hash, 0x9e3779b1) >>> this.#shift;
  }
}

function hashOf(text: string, start: number): number {
  let hash = 0;
  for (let at = start; at < start + BLOCK; at++) hash = (Math.imul(hash, FACTOR) + text.charCodeAt(at)) | 0;
  return hash;
}
