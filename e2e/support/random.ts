export type Range = readonly [min: number, max: number];

/** Draws from a range, the same sequence for the same seed (the Park-Miller generator). */
export function seeded(seed: number): (range: Range) => number {
  const modulus = 2 ** 31 - 1;
  let state = ((Math.imul(seed, 0x9e3779b1) >>> 0) % (modulus - 1)) + 1;
  return ([min, max]) => {
    state = (state * 48_271) % modulus;
    return min + (state / modulus) * (max - min);
  };
}
