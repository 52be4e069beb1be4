/** Turns the entries of a file, as any of the usual tools writes them, into a state. What is wrong is left out. */

import { plural } from '@tabhold/protocol/amounts';
import {
  Place,
  type SavedCookie,
  SavedDatabase,
  SavedFile,
  type SavedOrigin,
  SavedTab,
  StorageItem,
} from '@tabhold/protocol/api/logins';
import { entriesOf, type StateEntries } from '@tabhold/protocol/state-file';
import { z } from 'zod';
import type { Source } from './coverage.ts';
import { identityOf } from './given.ts';
import { originOf, siteOf } from './sites.ts';

/** The end of the year 9999. A later expiry is in milliseconds. */
const LAST_SECOND = 253_402_300_799;
const MAX_NAMED = 10;
const SAME_SITE = new Map<string, SavedCookie['sameSite']>([
  ['strict', 'Strict'],
  ['lax', 'Lax'],
  ['none', 'None'],
  ['no_restriction', 'None'],
]);

const Flag = z.union([z.boolean(), z.stringbool(), z.number().transform(Boolean)]).nullish();
const Time = z.union([z.number(), z.string()]).nullish();
const Text = z.string().nullish();

/** The fields of Playwright, of Puppeteer and CDP, of `chrome.cookies`, and WebDriver's `expiry`. */
const AnyCookie = z.object({
  name: z.string().trim(),
  value: z.union([z.string(), z.int().transform(String)]),
  domain: Text,
  url: Text,
  hostOnly: Flag,
  path: Text,
  expires: Time,
  expirationDate: Time,
  expiry: Time,
  session: Flag,
  httpOnly: Flag,
  secure: Flag,
  sameSite: Text,
  partitionKey: z
    .union([
      z.string().transform((topLevelSite) => ({ topLevelSite, sourceOrigin: null, hasCrossSiteAncestor: null })),
      z.object({ topLevelSite: Text, sourceOrigin: Text, hasCrossSiteAncestor: Flag }),
    ])
    .nullish(),
  _crHasCrossSiteAncestor: Flag,
  partitionKeyOpaque: Flag,
});

const List = z.array(z.unknown()).nullish();
const AnyOrigin = z.looseObject({ origin: z.string(), localStorage: List, indexedDB: List, opfs: List });

/** `input` is a file's text, or its parsed JSON. */
export function sourceOf(input: unknown): Source {
  const { state, ...skipped } = readState(entriesOf(input, 'The state'));
  return { state: { ...state, identity: identityOf(state) }, ...skipped };
}

/** `notices` name what the file holds beside that. */
export function readState(entries: StateEntries): Source {
  const unread = new Set(otherFields(entries, ['cookies', 'origins', 'frames', 'tabs']));
  let invalid = 0;
  const keep = <T>(list: unknown[] | null | undefined, read: (entry: unknown) => T | undefined): T[] => {
    const good = (list ?? []).map(read).filter((entry) => entry !== undefined);
    invalid += (list?.length ?? 0) - good.length;
    return good;
  };
  const cookies = keep(entries.cookies, readCookie);
  const readOrigin = (entry: unknown): SavedOrigin | undefined => {
    const { data } = AnyOrigin.safeParse(entry);
    const origin = data && originOf(data.origin.trim());
    if (!origin) return undefined;
    const localStorage = keep(data.localStorage, (item) => StorageItem.safeParse(item).data);
    const indexedDB = keep(data.indexedDB, (one) => SavedDatabase.safeParse(one).data);
    const opfs = keep(data.opfs, (file) => SavedFile.safeParse(file).data);
    for (const field of otherFields(data, Object.keys(AnyOrigin.shape))) unread.add(field);
    return { origin, localStorage, indexedDB, opfs: opfs.length > 0 ? opfs : undefined };
  };
  const origins = keep(entries.origins, readOrigin);
  const frames = keep(entries.frames, (entry) => {
    const { data } = Place.loose().safeParse(entry);
    const saved = data?.within?.length && isWebPlace(data) ? readOrigin({ ...data, within: undefined }) : undefined;
    return saved && { ...saved, within: data?.within };
  });
  // A file from somebody else must not open this machine's files, or the browser's settings.
  const tabs = keep(entries.tabs, (entry) => {
    const { data } = SavedTab.safeParse(entry);
    return data && originOf(data.url) && (data.frames ?? []).every(isWebPlace) ? data : undefined;
  });
  const fields = [...unread].slice(0, MAX_NAMED).join(', ');
  const notices = [...(fields ? [`Not loaded from the state: ${fields}.`] : []), ...origins.flatMap(emptiedRecords)];
  return { state: { cookies, origins, frames: frames.length > 0 ? frames : undefined, tabs }, invalid, notices };
}

function isWebPlace({ origin, within = [] }: Place): boolean {
  return [origin, ...within].every((one) => originOf(one) === one);
}

/** Those that hold something. A name that is no plain word may be a secret. */
function otherFields(entry: object, known: string[]): string[] {
  return Object.entries(entry)
    .filter(([name, value]) => !known.includes(name) && !/^(null|""|\[]|\{})$/.test(JSON.stringify(value ?? null)))
    .map(([name]) =>
      name === 'credentials' ? 'passkeys' : /^[a-z_]{1,30}$/i.test(name) ? `"${name}"` : 'other fields',
    );
}

/** Playwright writes a blob or a key as an empty object. It shows where nothing else in the record needed encoding. */
function emptiedRecords({ origin, indexedDB = [] }: SavedOrigin): string[] {
  const isPlain = (value: unknown): boolean =>
    Array.isArray(value)
      ? ['a', 'o'].includes(value[0]) && value.every(isPlain)
      : typeof value !== 'object' || JSON.stringify(value) === '{"v":"null"}';
  const { length } = indexedDB
    .flatMap(({ stores }) => stores.flatMap(({ records }) => records))
    .filter(({ valueEncoded }) => isPlain(valueEncoded) && JSON.stringify(valueEncoded ?? 0).includes('["o"]'));
  const records = plural(length, 'IndexedDB record');
  return length > 0 ? [`The state lacks a blob or a key in ${records} of ${origin}, as Playwright saves neither.`] : [];
}

function readCookie(entry: unknown): SavedCookie | undefined {
  const { data } = AnyCookie.safeParse(entry);
  // An opaque partition has ended with its frame. Without it, the cookie would go to every page.
  if (!data || data.partitionKeyOpaque) return undefined;
  const { name, value, url, partitionKey } = data;
  const domain = domainOf(data);
  const expires = data.session ? -1 : secondsOf(data.expires ?? data.expirationDate ?? data.expiry);
  if (!domain || Number.isNaN(expires)) return undefined;
  const secure = data.secure ?? (/^https:/.test(url ?? '') || /^__(Secure|Host)-/.test(name));
  const sameSite = SAME_SITE.get(data.sameSite?.trim().toLowerCase() ?? '');
  const site = partitionKey?.topLevelSite || partitionKey?.sourceOrigin;
  const crossSite = partitionKey?.hasCrossSiteAncestor ?? data._crHasCrossSiteAncestor ?? !isOfSite(domain, site);
  return {
    name,
    value,
    domain,
    path: data.path?.trim() || '/',
    expires,
    httpOnly: data.httpOnly ?? false,
    secure,
    // Firefox and WebKit say None where nothing was said, and Chromium refuses that unless the cookie is secure.
    sameSite: sameSite === 'None' && !secure ? undefined : sameSite,
    ...(site && { partitionKey: site, _crHasCrossSiteAncestor: crossSite }),
  };
}

/**
 * Puppeteer's `page.cookies()` and older extensions do not say whether a partitioned cookie is a cross-site frame's. One
 * of the top site itself is taken for the top page's. It is secure, so a plain HTTP site has it only on loopback.
 */
function isOfSite(domain: string, topLevelSite: string | null | undefined): boolean {
  const top = originOf(topLevelSite ?? '');
  if (!top || !/^https:|^http:\/\/(127\.|\[::1]|([^/]+\.)?localhost(:|$))/.test(top)) return false;
  return siteOf(top) === siteOf(`https://${domain.replace(/^\./, '')}`);
}

/** As Chromium writes it. An address has no subdomains. */
function domainOf({ domain, url, hostOnly }: z.infer<typeof AnyCookie>): string | undefined {
  // curl writes an IPv6 address without brackets, and Python adds a suffix to localhost.
  const written = (domain?.trim() ?? '')
    .replace(/^[\da-f]*(:[\da-f]*){2,7}$/i, '[$&]')
    .replace(/^(\.?localhost)\.local$/, '$1');
  const origin = originOf(written ? written.replace(/^(https?:\/\/)?\.?/, 'http://') : (url ?? ''));
  if (!origin) return undefined;
  const { hostname } = new URL(origin);
  const withSubdomains = !(hostOnly ?? !written.startsWith('.')) && !/^(\[.*|[\d.]+)$/.test(hostname);
  return withSubdomains ? `.${hostname}` : hostname;
}

function secondsOf(time: z.infer<typeof Time>): number {
  const number = Number(time ?? 0);
  if (/^session$/i.test(String(time))) return -1;
  // `Date.parse` finds a date in almost any text.
  if (!Number.isFinite(number))
    return /\d{4}-\d\d-\d\d|\d:\d\d:\d\d/.test(String(time)) ? Date.parse(String(time)) / 1000 : Number.NaN;
  if (number <= 0) return -1;
  return number > LAST_SECOND ? Math.min(number / 1000, LAST_SECOND) : number;
}
