/** What marks one run of one browser. An endpoint may offer either, both or neither. */
export interface Marks {
  /** From the browser's websocket URL. A proxy may hide it, or keep one for every browser behind it. */
  guid: string | null;
  /** The id of the default browser context, which is random for each run. */
  defaultContext: string | null;
}

export interface Finding extends Marks {
  /** Null if the list could not be read. */
  targetIds: ReadonlySet<string> | null;
}

export type Verdict = 'same' | 'another' | 'unknown';

/**
 * Whether the browser found at an address is the one that was there before. Target ids are random, so one bound tab
 * in the list is proof. With no evidence either way it counts as another, so that nothing is opened in a stranger's.
 */
export function classify(known: Marks, boundTabs: Iterable<string>, found: Finding): Verdict {
  if (found.targetIds === null) return 'unknown';
  for (const targetId of boundTabs) if (found.targetIds.has(targetId)) return 'same';
  for (const mark of ['defaultContext', 'guid'] as const) {
    if (known[mark] !== null && found[mark] !== null) return known[mark] === found[mark] ? 'same' : 'another';
  }
  return 'another';
}
