import { INTERNAL_URL } from './cdp/targets.ts';
import { TabholdError } from './errors.ts';
import { safeUrl } from './redact.ts';

/** Reads `example.com` and `localhost:3000` as an address bar does. */
export function completeUrl(address: string): string {
  const text = address.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(text);
  const scheme = /^(localhost|[\d.]+|\[[\da-f:]+\]|[^/]+:\d+)([:/?#]|$)/i.test(text) ? 'http' : 'https';
  const url = hasScheme ? text : `${scheme}://${text}`;
  if (URL.canParse(url) && !url.startsWith(INTERNAL_URL)) return url;
  throw new TabholdError('usage', `"${safeUrl(text)}" is not a URL that a tab can open.`, {
    fix: 'Give one such as https://example.com.',
  });
}
