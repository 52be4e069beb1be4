// Playwright's log of a call says, line by line, why each attempt at an action came to nothing.

export const MISSING = 'is missing';
export const HIDDEN = 'is hidden';
/** Each completes a sentence about the element. */
const OBSTACLES: [RegExp, string][] = [
  [/^element is (not visible|inside a hidden frame.*)$/, HIDDEN],
  [/^locator resolved to hidden .*/s, HIDDEN],
  [/^(.*) intercepts pointer events$/s, 'is covered by $1'],
  [/^element is not enabled$/, 'is disabled'],
  [/^element is not editable$/, 'is read-only'],
  [/^element is not stable$/, 'keeps moving'],
  [/^element is inert$/, 'is inert, as behind a modal dialog'],
  [/^element is outside of the viewport$/, 'cannot be scrolled into view'],
  [/^did not find some options$/, 'has no such option'],
  [/^option being selected is not enabled$/, 'has that option disabled'],
];
const BETWEEN_ATTEMPTS = /^(retrying .* action|waiting \d+ms)/;

/**
 * What keeps an action from its element, while no attempt is under way. Giving up at such a moment cuts no action in half.
 * The log of a first search that is merely slow also reads as `MISSING`.
 */
export function obstacleIn(log: string[]): string | undefined {
  const lines = log.map((line) => line.trim());
  const lost = lines.findLastIndex((line) => line.startsWith('element was detached'));
  if (!lines.slice(lost + 1).some((line) => line.startsWith('locator resolved to'))) return MISSING;
  const last = lines.findLast((line) => !BETWEEN_ATTEMPTS.test(line)) ?? '';
  const [pattern, words] = OBSTACLES.find(([one]) => one.test(last)) ?? [];
  return pattern && words && last.replace(pattern, words);
}

/** A click whose element vanishes under it is tried again, though the page may have taken it. */
export function mayHaveActed(log: string[]): boolean {
  return log.some((line) => /^\s*performing /.test(line));
}

/** The log of a failed call is stored with its run. */
export function withoutTypedText(log: string[]): string[] {
  return log.map((line) => line.replace(/^([\s\d×-]*(?:elementHandle\.)?(?:fill|type))\(".*"\)$/s, '$1(…)'));
}
