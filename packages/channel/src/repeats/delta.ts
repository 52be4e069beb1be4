// One text told in terms of an earlier one, its base. Ids, indices and positions shift when a page changes, so a copy
// from the base may add to the numbers in it. The list of those additions repeats itself, and the socket deflates it.

/**
 * Take `fresh` characters of the fresh text, then `length` of the base at `from`. Each pair in `shifts` says how many
 * numbers of that copy to leave as they are, and what to add to the next.
 */
export type Step = [fresh: number, from: number, length: number, shifts: number[]];

/** What the steps leave of the fresh text comes last. */
export interface Delta {
  steps: Step[];
  fresh: string;
}

const ZERO = 48;
const MOST_DIGITS = 9;

export function isDigit(code: number): boolean {
  return code >= ZERO && code <= ZERO + 9;
}

/** A leading zero is a number of its own, so that each value has one spelling. */
export function numberEnd(text: string, start: number): number {
  let end = start + 1;
  if (text.charCodeAt(start) === ZERO) return end;
  while (end < start + MOST_DIGITS && end < text.length && isDigit(text.charCodeAt(end))) end++;
  return end;
}

export function numberAt(text: string, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) value = value * 10 + text.charCodeAt(at) - ZERO;
  return value;
}

/** The delta may be anything that a peer has made up. Throws if it does not fit the base, or gives more than `most`. */
export function applyDelta(base: string, { steps, fresh }: Delta, most: number): string {
  const parts: string[] = [];
  let taken = 0;
  let size = fresh.length;
  for (const [count, from, length, shifts] of steps) {
    if (!isWithin(count, fresh.length - taken) || !isWithin(from, base.length) || !isWithin(length, base.length - from))
      throw new Error('A repeat reaches outside its texts');
    const copy = shifted(base.slice(from, from + length), shifts);
    parts.push(fresh.slice(taken, taken + count), copy);
    taken += count;
    size += copy.length;
    if (size > most) break;
  }
  if (size > most) throw new Error('A repeat is longer than can be held');
  return [...parts, fresh.slice(taken)].join('');
}

function shifted(copy: string, shifts: number[]): string {
  const parts: string[] = [];
  let done = 0;
  for (let index = 0; index < shifts.length; index += 2) {
    const [kept, added] = [shifts[index] as number, shifts[index + 1] as number];
    if (!isWithin(kept, copy.length) || !Number.isSafeInteger(added)) throw new Error('A repeat has a malformed shift');
    let [start, end] = [done, done];
    for (let left = kept; left >= 0; left--) {
      for (start = end; start < copy.length && !isDigit(copy.charCodeAt(start)); ) start++;
      if (start === copy.length) throw new Error('A repeat shifts a number that is not there');
      end = numberEnd(copy, start);
    }
    parts.push(copy.slice(done, start) + (numberAt(copy, start, end) + added));
    done = end;
  }
  return parts.join('') + copy.slice(done);
}

function isWithin(value: number, most: number): boolean {
  return Number.isInteger(value) && value >= 0 && value <= most;
}
