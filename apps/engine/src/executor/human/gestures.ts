// The shape and rhythm of a person's input, as plain data. `random` gives numbers from 0 up to 1.

export interface Point {
  x: number;
  y: number;
}

export interface Move extends Point {
  afterMs: number;
}

export interface Keystroke {
  char: string;
  afterMs: number;
  heldMs: number;
}

const FRAME_MS = 16;

/** A bowed path that gathers speed and slows down again, takes longer the further it goes, and ends exactly on `to`. */
export function mousePath(from: Point, to: Point, random: () => number): Move[] {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const durationMs = (120 + 70 * Math.log2(1 + Math.hypot(dx, dy) / 20)) * (0.85 + 0.3 * random());
  const count = Math.round(durationMs / FRAME_MS);
  const bow = (0.06 + 0.14 * random()) * (random() < 0.5 ? -1 : 1);
  const skew = 0.7 + 0.6 * random();

  return Array.from({ length: count }, (_, index) => {
    const time = (index + 1) / count;
    // The minimum-jerk profile, which is how a hand reaches.
    const along = time ** 3 * (10 - 15 * time + 6 * time ** 2);
    const aside = bow * Math.sin(Math.PI * along ** skew);
    const afterMs = FRAME_MS * (0.7 + 0.6 * random());
    if (index === count - 1) return { ...to, afterMs };
    const [x, y] = [from.x + dx * along - dy * aside, from.y + dy * along + dx * aside];
    return { x: Math.max(0, Math.round(x)), y: Math.max(0, Math.round(y)), afterMs };
  });
}

/** Keys that come about `delayMs` apart, unevenly, and later after a word or a sentence. */
export function keystrokes(text: string, delayMs: number, random: () => number): Keystroke[] {
  const chars = [...text.replace(/\r\n?/g, '\n')];
  const vary = (ms: number): number => ms * 2 ** (random() + random() + random() - 1.5);
  return chars.map((char, index) => {
    const hesitation = /[\s.,;:!?]/.test(chars[index - 1] ?? '') ? 1.7 : 1;
    return { char, afterMs: vary(delayMs * 0.5 * hesitation), heldMs: vary(delayMs * 0.4) };
  });
}
