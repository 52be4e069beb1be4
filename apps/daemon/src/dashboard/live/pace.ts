/** From the sharpest picture to the cheapest. */
const DETAILS = [
  { quality: 75, maxWidth: 1600, maxHeight: 1600 },
  { quality: 55, maxWidth: 1024, maxHeight: 1024 },
  { quality: 35, maxWidth: 720, maxHeight: 720 },
] as const;

const SHORTEST_REST_MS = 60;
const LONGEST_REST_MS = 10_000;
const SLOW_FRAME_MS = 700;
/** Far enough below `SLOW_FRAME_MS` that a step up in detail, which triples the bytes, is not undone at once. */
const QUICK_FRAME_MS = 150;
const QUICK_FRAMES_TO_SHARPEN = 5;

export type Detail = (typeof DETAILS)[number];

/** Shares a link between a live view and the clients that do the work: after each frame it rests as long as that took. */
export class Pace {
  #level = 0;
  #quickFrames = 0;

  get detail(): Detail {
    return DETAILS[this.#level] ?? DETAILS[0];
  }

  /** Takes the time that a frame spent crossing the link, null if unknown, and returns how long to rest. */
  frameTook(transferMs: number | null): number {
    if (transferMs === null) return SHORTEST_REST_MS;
    this.#quickFrames = transferMs < QUICK_FRAME_MS ? this.#quickFrames + 1 : 0;
    if (transferMs > SLOW_FRAME_MS) {
      this.#level = Math.min(this.#level + 1, DETAILS.length - 1);
    } else if (this.#quickFrames >= QUICK_FRAMES_TO_SHARPEN) {
      this.#level = Math.max(this.#level - 1, 0);
      this.#quickFrames = 0;
    }
    return Math.min(Math.max(transferMs, SHORTEST_REST_MS), LONGEST_REST_MS);
  }
}
