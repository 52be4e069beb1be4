import { randomInt } from 'node:crypto';

// No look-alikes, as these are typed by hand.
const LETTERS = 'abcdefghjkmnpqrstuvwxyz';
const DIGITS = '23456789';

/** A four-character id such as `k3f9`. It never reads as a number or a word. */
export function shortId(isTaken: (id: string) => boolean): string {
  for (;;) {
    const id = [LETTERS, DIGITS, LETTERS + DIGITS, LETTERS + DIGITS].map((set) => set[randomInt(set.length)]).join('');
    if (!isTaken(id)) return id;
  }
}
