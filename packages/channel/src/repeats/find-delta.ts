// Walks a text and its base side by side. Where they part, it looks for the place at which they meet again: first close
// by, as after an insertion or a deletion, and then by landmarks anywhere in the base.

import { type Delta, isDigit, numberAt, numberEnd, type Step } from './delta.ts';
import { Landmarks } from './landmarks.ts';

/** The socket's own compression does better with less. */
const SHORTEST_COPY = 64;
/** How far "close by" is, and how long the texts have to agree there. */
const NEARBY = 2048;
const CONVINCING = 512;
/** A shift is a surprise unless it is among the latest few. Surprises in close order mean that the walk is out of step. */
const RECENT_SHIFTS = 8;
const SURPRISE = 4;
const PATIENCE = 8 * SURPRISE;

type Place = [at: number, from: number];

export function findDelta(base: string, text: string): Delta {
  return new Walk(base, text).delta();
}

class Walk {
  readonly #base: string;
  readonly #text: string;
  readonly #recent = new Int32Array(RECENT_SHIFTS);
  #landmarks: Landmarks | undefined;
  /** How many more characters may be compared in vain. It keeps the time in proportion to the text, whatever is in it. */
  #effort: number;
  /** Where in the base the latest `#follow` ended. */
  #reached = 0;

  constructor(base: string, text: string) {
    this.#base = base;
    this.#text = text;
    this.#effort = text.length / 2 + 64 * NEARBY;
  }

  delta(): Delta {
    const [base, text] = [this.#base, this.#text];
    const steps: Step[] = [];
    let fresh = '';
    let [done, doneInBase] = [0, 0];
    for (let place = this.#meeting(0, 0); place; place = this.#meeting(done, doneInBase)) {
      let [at, from] = place;
      // Not into a number, which both ends must read from the same digit, nor into a surrogate pair.
      for (let back = 1; at - back >= done && text.charCodeAt(at - back) === base.charCodeAt(from - back); back++) {
        const code = text.charCodeAt(at - back);
        if (!isDigit(code) && !isLowSurrogate(code)) [at, from, back] = [at - back, from - back, 0];
      }
      const shifts: number[] = [];
      const end = this.#follow(at, from, text.length, shifts);
      steps.push([at - done, from, this.#reached - from, shifts]);
      fresh += text.slice(done, at);
      [done, doneInBase] = [end, this.#reached];
    }
    return { steps, fresh: fresh + text.slice(done) };
  }

  /** The next place from which the texts agree, given where they parted. */
  #meeting(at: number, from: number): Place | undefined {
    const { length } = this.#text;
    for (let start = at, stretch = SHORTEST_COPY; start < length; stretch *= 2) {
      const limit = start + stretch;
      const place = this.#nearby(start, from + start - at) ?? this.#landmark(start, limit);
      if (place) return place;
      start = limit;
    }
    return undefined;
  }

  #nearby(at: number, from: number): Place | undefined {
    for (let gap = 0; gap < NEARBY && this.#effort > 0; gap++) {
      if (this.#agree(at + gap, from, CONVINCING)) return [at + gap, from];
      if (this.#agree(at, from + gap, CONVINCING)) return [at, from + gap];
      if (this.#agree(at + gap, from + gap, CONVINCING)) return [at + gap, from + gap];
    }
    return undefined;
  }

  #landmark(start: number, limit: number): Place | undefined {
    this.#landmarks ??= new Landmarks(this.#base);
    let place = this.#landmarks.next(this.#text, start, limit);
    while (place && !this.#agree(...place, SHORTEST_COPY))
      place = this.#landmarks.next(this.#text, place[0] + 1, limit);
    return place;
  }

  #agree(at: number, from: number, length: number): boolean {
    const text = this.#text;
    if (at + length > text.length || isLowSurrogate(text.charCodeAt(at))) return false;
    return this.#follow(at, from, at + length + SHORTEST_COPY) >= at + length;
  }

  /** How far the text goes on as the base does, but for shifts of numbers. Those are added to `shifts`. */
  #follow(start: number, from: number, limit: number, shifts?: number[]): number {
    const [base, text, recent] = [this.#base, this.#text, this.#recent];
    const end = Math.min(limit, text.length);
    let [at, kept, surprises, doubt] = [start, 0, 0, 0];
    // Where the walk was before its doubt began.
    let [sureAt, sureFrom, sureShifts] = [at, from, 0];
    while (at < end && from < base.length && doubt <= PATIENCE) {
      const code = text.charCodeAt(at);
      const other = base.charCodeAt(from);
      if (!isDigit(code) || !isDigit(other)) {
        if (code !== other) break;
        at++;
        from++;
        continue;
      }
      const textEnd = numberEnd(text, at);
      const baseEnd = numberEnd(base, from);
      const shift = numberAt(text, at, textEnd) - numberAt(base, from, baseEnd);
      if (shift !== 0 && (surprises === 0 || !recent.includes(shift))) {
        if (doubt === 0) [sureAt, sureFrom, sureShifts] = [at, from, shifts?.length ?? 0];
        if (surprises === 0) recent.fill(0);
        recent[surprises++ % RECENT_SHIFTS] = shift;
        doubt += SURPRISE;
      } else if (doubt > 0) doubt--;
      if (shift !== 0) shifts?.push(kept, shift);
      kept = shift === 0 ? kept + 1 : 0;
      at = textEnd;
      from = baseEnd;
    }
    if (!shifts) this.#effort -= at - start + 1;
    if (doubt > PATIENCE && sureAt > start && at - sureAt < CONVINCING) {
      [at, from] = [sureAt, sureFrom];
      shifts?.splice(sureShifts);
    }
    const half = at > start && isLowSurrogate(text.charCodeAt(at)) && text.charCodeAt(at - 1) >= 0xd800 ? 1 : 0;
    this.#reached = from - half;
    return at - half;
  }
}

/** The fresh text has to survive being written as UTF-8, so no copy begins or ends inside a pair. */
function isLowSurrogate(code: number): boolean {
  return (code & 0xfc00) === 0xdc00;
}
