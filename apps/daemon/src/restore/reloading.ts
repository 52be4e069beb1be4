import { MAX_STORED_TEXT } from '../sessions/tab-book.ts';
import type { TabRecord } from '../store/records.ts';
import type { Source } from '../store/source.ts';

/** Why a tab's last URL is not loaded again, if it is not. */
export function whyNotReloaded({ url, origin }: Pick<TabRecord, 'url' | 'origin'>): string | undefined {
  if (origin === 'post') return 'its page came from a POST, which is never sent again';
  if (url.length >= MAX_STORED_TEXT) return 'its URL was too long to keep';
  if (/^(blob|filesystem):/.test(url)) return 'its URL ended with the page that made it';
  return undefined;
}

/** A tab's URL is its browser's word, by which a far machine must not have this one's files or settings opened. */
export function whyNotCarried(url: string, from: Source, to: Source): string | undefined {
  const isOurs = ({ kind }: Source): boolean => kind === 'launched' || kind === 'extension';
  if (isOurs(from) || !isOurs(to) || /^(https?:|about:blank|data:|$)/.test(url)) return undefined;
  return "its URL names something on the other browser's machine";
}

export function isBlank(url: string): boolean {
  return url === '' || url === 'about:blank';
}
