// Tells which kind of file `--state` was given. Its entries are judged one by one, in the daemon.

import { TabholdError } from './errors.ts';

export const MAX_STATE_BYTES = 64 * 2 ** 20;

/** The lists of a storage state, with entries that nobody has checked. Its other fields go along, to be named. */
export type StateEntries = Record<'cookies' | 'origins' | 'tabs', unknown[]> & { frames?: unknown[] };

const MAX_ENTRIES = { cookies: 50_000, origins: 10_000, frames: 10_000, tabs: 1000 };
const HTTP_ONLY = /^#HttpOnly_/i;
/** Domain, subdomains, path, secure, expiry, name and value, for a line in which spaces stand for tabs. */
const SPACED_LINE = /^(\S+)\s+(\S+)\s+(\S+)\s+(\S+)\s+(\S+)\s+(\S+)(?:\s+(.*))?$/;

/** `input` is a file's text or its parsed JSON. No error quotes it, as it is full of secrets. */
export function entriesOf(input: unknown, name: string): StateEntries {
  const entries = typeof input === 'string' ? fromText(input.trim(), name) : fromJson(input, name);
  for (const list of ['cookies', 'origins', 'frames', 'tabs'] as const) {
    if ((entries[list]?.length ?? 0) <= MAX_ENTRIES[list]) continue;
    throw new TabholdError('too_large', `${name} has more than ${MAX_ENTRIES[list]} ${list}. Nothing was changed.`, {
      fix: 'Save only the sites that you need, as with `tabhold session save --domain`.',
    });
  }
  return entries;
}

function fromText(text: string, name: string): StateEntries {
  if (text === '') throw refusal(`${name} is empty`);
  // A cookies.txt may begin with an IPv6 address.
  if (/^(\{|\[(?![\da-f:]+\]\s))/i.test(text)) return fromJson(parseJson(text, name), name);
  const lines = text.split(/[\r\n]+/).map((line) => line.trim());
  const cookies = lines.filter((line) => HTTP_ONLY.test(line) || /^[^#]/.test(line)).map(cookieOfLine);
  const isEmptyJar = cookies.length === 0 && /^#.*HTTP Cookie File/i.test(text);
  if (isEmptyJar || cookies.some(Boolean)) return { cookies, origins: [], tabs: [] };
  if (/^(cookie:\s*)?[^\s=;#<]+=/i.test(text))
    throw refusal(`${name} looks like a Cookie header, which names no domain`);
  if (lines.some((line) => /^[[{]/.test(line))) throw refusal(`${name} has other text before its JSON`);
  throw refusal(`${name} is not JSON, and no line has the seven fields of a cookies.txt, unquoted and between tabs`);
}

function parseJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const position = /end of JSON/.test(message) ? text.length : Number(/position (\d+)/.exec(message)?.[1]);
    if (position >= text.length) throw refusal(`${name} is not valid JSON: it is cut short`);
    const line = Number.isNaN(position) ? '' : ` on line ${text.slice(0, position).split('\n').length}`;
    throw refusal(`${name} is not valid JSON${line}`);
  }
}

function fromJson(json: unknown, name: string): StateEntries {
  if (Array.isArray(json)) {
    if (json.length === 0 || json.some((entry) => isRecord(entry) && 'name' in entry && 'value' in entry)) {
      return { cookies: json, origins: [], tabs: [] };
    }
    throw refusal(`${name} is a JSON array, but none of its entries has a cookie's "name" and "value"`);
  }
  if (!isRecord(json) || !('cookies' in json || 'origins' in json)) {
    throw refusal(`${name} is JSON, but has neither "cookies" nor "origins"`);
  }
  const listOf = (field: string): unknown[] => {
    const list = json[field] ?? [];
    if (Array.isArray(list)) return list;
    throw refusal(`In ${name}, "${field}" is not an array`);
  };
  const frames = 'frames' in json ? listOf('frames') : undefined;
  return { ...json, cookies: listOf('cookies'), origins: listOf('origins'), frames, tabs: listOf('tabs') };
}

/** In the form that browser extensions export. Null for a line that is no cookie. */
function cookieOfLine(line: string): object | null {
  const text = line.replace(HTTP_ONLY, '');
  const tabbed = text.split('\t').map((field) => field.trim());
  const isTabbed = [6, 7].includes(tabbed.length) && isFlag(tabbed[1]) && isFlag(tabbed[3]);
  const fields = isTabbed ? tabbed : (SPACED_LINE.exec(text)?.slice(1) ?? []);
  const [domain, subdomains = '', path, secure = '', expires, name, value = ''] = fields;
  if (!isFlag(subdomains) || !isFlag(secure)) return null;
  const [hostOnly, httpOnly] = [/false/i.test(subdomains), text !== line];
  return { domain, hostOnly, path, secure: /true/i.test(secure), httpOnly, expires, name, value };
}

function isFlag(field = ''): boolean {
  return /^(true|false)$/i.test(field);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

function refusal(cause: string): TabholdError {
  return new TabholdError('usage', `${cause}. Nothing was changed.`, {
    fix: "Give a file from `tabhold session save` or Playwright's storageState, a JSON array of cookies, or a Netscape cookies.txt.",
  });
}
