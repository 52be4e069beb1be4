/** At this path of any origin, the daemon can show an empty page of its own, which no server hears of. */
export const EMPTY_PATH = '/.tabhold';

/** Whether a tab at this URL has yet to be given its page. */
export function isPlaceholder(url: string): boolean {
  return url === '' || url === 'about:blank' || url.endsWith(EMPTY_PATH);
}
