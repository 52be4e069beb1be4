const FIRST_DELAYS = [100, 250, 500, 1000, 2000];
const STEADY_DELAY = 2000;
const JITTER = 0.25;

/**
 * Milliseconds to wait after `failures` failed attempts. `random` is in [0, 1): it spreads the later attempts, so
 * that links which dropped together do not return together.
 */
export function reconnectDelay(failures: number, random: number): number {
  return FIRST_DELAYS[failures] ?? Math.round(STEADY_DELAY * (1 + JITTER * (2 * random - 1)));
}
