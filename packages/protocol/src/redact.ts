const MAX_LENGTH = 200;

/** Schemes whose body is content rather than an address. */
const INLINE = /^(view-source:)?(data|javascript|vbscript|mailto|tel|sms):/i;

/** Any string, as a URL that is safe to show: no credentials, query, fragment or inline content. */
export function safeUrl(url: string): string {
  // What a URL parser would skip must not hide a scheme or an `@` from the patterns here.
  const text = url.replace(/\p{Cc}/gu, '').trim();
  const inline = INLINE.exec(text);
  if (inline) return `${inline[0].toLowerCase()}…`;

  const safe = withoutSecrets(text);
  return safe.length > MAX_LENGTH ? `${safe.slice(0, MAX_LENGTH)}…` : safe;
}

function withoutSecrets(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url?.host) return `${url.protocol}//${url.host}${url.pathname}`;
  if (url?.protocol === 'file:') return `file://${url.pathname}`;

  // Not a plain URL, or one wrapped in another (`blob:`, `view-source:`). A password may hold `?` or `#` here, and
  // a query may hold `@`, so where both appear nothing between the scheme and the end can be trusted.
  const scheme = /^(?:[a-z][a-z\d+.-]*:){1,3}\/\//i.exec(text)?.[0] ?? '';
  const rest = text.slice(scheme.length);
  const query = rest.search(/[?#]/);
  const at = rest.lastIndexOf('@');
  if (query !== -1 && query < at) return `${scheme}…`;
  return scheme + rest.slice(at + 1, query === -1 ? undefined : query);
}
