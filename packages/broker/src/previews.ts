/**
 * Words for the objects that a page logs or throws, from the previews that V8 sends with them. An object may be a form's
 * values, a token or a request's headers, so of its strings only those are shown whose names say that they explain something.
 */
import { safeUrl } from '@tabhold/protocol/redact';
import type { Protocol } from 'devtools-protocol';

type RemoteObject = Protocol.Runtime.RemoteObject;

const MAX_PROPERTIES = 10;
const MAX_NAME_CHARS = 40;
const HIDDEN = '…';

// Each is matched against a name's words, in lower case and joined by spaces.
const SECRET =
  /passw|secret|token|auth(?!or\b)|cookie|credential|session|signature|\b(pass|pwd?|key|pin|otp|totp|jwt|card|cvv|cvc|ssn|iban|phone)\b/;
const EXPLAINING =
  /\b(err(or)?|message|msg|reason|cause|problem|warning|hint|detail|description|status( text)?|code|type|kind|level|field|method|action|event|step)s?$/;
const ADDRESS = /\b(url|uri|href|path|endpoint)$/;
/** A code may be one that signs in. One that names an error is a word, or a short number. */
const PLAIN_CODE = /^(-?\d{1,5}|[a-z][a-z_./ -]*\d{0,4})$/i;
/** A longer number may be an account's, or a code that was typed. */
const LONG_NUMBER = /^-?\d{6}/;

/** As a console shows it, in one line. */
export function previewOf({ type, subtype, value, description, preview }: RemoteObject): string {
  if (type !== 'object' || !description) return String(description ?? value);
  if (!preview || (subtype && subtype !== 'array')) return withoutStack(description);
  const { properties, overflow } = preview;
  const isList = subtype === 'array';
  const parts = properties.slice(0, MAX_PROPERTIES).map((property) => {
    return isList ? wordsOf(property) : `${property.name.slice(0, MAX_NAME_CHARS)}: ${wordsOf(property)}`;
  });
  if (overflow || properties.length > MAX_PROPERTIES) parts.push(HIDDEN);
  return isList ? `[${parts.join(', ')}]` : `${description === 'Object' ? '' : `${description} `}{${parts.join(', ')}}`;
}

function wordsOf({ name, type, value = '' }: Protocol.Runtime.PropertyPreview): string {
  const words = name.replace(/([a-z])(?=[A-Z])|[^a-zA-Z]+/g, '$1 ').toLowerCase();
  // V8 cuts a long value in the middle, which may take away the `@` by which a URL's credentials are known.
  const text = withoutStack(value).replace(/\S*\u2026\S*/, HIDDEN);
  if (type === 'boolean' || type === 'undefined' || (type === 'object' && value === 'null')) return value;
  if (SECRET.test(words) || (/\bcodes?$/.test(words) && !PLAIN_CODE.test(value))) return HIDDEN;
  if (type !== 'string' && LONG_NUMBER.test(value) && !/\bid$/.test(words)) return HIDDEN;
  if (type === 'function' || type === 'accessor') return type;
  if (type !== 'string') return value === 'Object' ? `{${HIDDEN}}` : text;
  if (value === '' || EXPLAINING.test(words)) return `"${text}"`;
  return `"${ADDRESS.test(words) ? safeUrl(text) : HIDDEN}"`;
}

function withoutStack(text: string): string {
  return text.split(/\n\s+at /, 1)[0] ?? '';
}
