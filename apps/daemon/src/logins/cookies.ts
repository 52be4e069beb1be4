/** Reads and writes the cookies of a session's browser context. */

import type { SavedCookie } from '@tabhold/protocol/api/logins';
import { CdpErrorCode } from '@tabhold/protocol/cdp/envelope';
import { CdpError } from '@tabhold/protocol/cdp/types';
import type { Earlier } from '@tabhold/protocol/chain/chain';
import type { Protocol } from 'devtools-protocol';
import { hostOf, type Sites } from './sites.ts';
import type { StorageAccess } from './storage-access.ts';

export async function readCookies(
  { lane, browserContextId }: StorageAccess,
  after?: Earlier[],
): Promise<SavedCookie[]> {
  const { cookies } = await lane.call('Storage.getCookies', { browserContextId }, undefined, { after }).result;
  // An opaque partition ends with the frame that it was made for.
  return cookies.filter(({ partitionKeyOpaque }) => !partitionKeyOpaque).map(saved);
}

/** Resolves with how many the browser has kept. It drops some without a word, so they are read back. */
export async function writeCookies(access: StorageAccess, cookies: SavedCookie[], after?: Earlier[]): Promise<number> {
  if (cookies.length === 0) return 0;
  const [writing, steps] = access.lane.record(() => writeValid(access, cookies.map(forChromium), after));
  const [read] = await Promise.all([readCookies(access, steps).catch(() => undefined), writing]);
  const keyOf = (cookie: SavedCookie): string =>
    JSON.stringify([hostOf(cookie), cookie.name.trim(), cookie.value.trim()]);
  const kept = new Set((read ?? (await readCookies(access))).map(keyOf));
  return cookies.filter((cookie) => kept.has(keyOf(cookie))).length;
}

/** The browser's own CDP session has no command for it, but a cookie that has expired takes its namesake with it. */
export async function removeCookies(access: StorageAccess, sites: Sites): Promise<void> {
  const doomed = (await readCookies(access)).filter((cookie) => sites.hasCookie(cookie));
  if (doomed.length > 0)
    await writeValid(
      access,
      doomed.map((cookie) => forChromium({ ...cookie, expires: 1 })),
    );
}

/** Chromium refuses a whole list for one bad cookie, and does not say which. */
async function writeValid(
  access: StorageAccess,
  cookies: Protocol.Network.CookieParam[],
  after?: Earlier[],
): Promise<void> {
  const { lane, browserContextId } = access;
  try {
    await lane.call('Storage.setCookies', { cookies, browserContextId }, undefined, { after }).result;
  } catch (error) {
    if (!(error instanceof CdpError && error.failure.code === CdpErrorCode.invalidParams)) throw error;
    if (cookies.length === 1) return;
    const half = cookies.length >> 1;
    await Promise.all([writeValid(access, cookies.slice(0, half)), writeValid(access, cookies.slice(half))]);
  }
}

function saved(cookie: Protocol.Network.Cookie): SavedCookie {
  const { name, value, domain, path, expires, httpOnly, secure, sameSite = 'Lax', partitionKey } = cookie;
  const partition = partitionKey && {
    partitionKey: partitionKey.topLevelSite,
    _crHasCrossSiteAncestor: partitionKey.hasCrossSiteAncestor,
  };
  return {
    name,
    value,
    domain,
    path,
    expires: cookie.session ? -1 : expires,
    httpOnly,
    secure,
    sameSite,
    ...partition,
  };
}

function forChromium(cookie: SavedCookie): Protocol.Network.CookieParam {
  const { expires, partitionKey: topLevelSite, _crHasCrossSiteAncestor: hasCrossSiteAncestor = true, ...rest } = cookie;
  return {
    ...rest,
    expires: expires < 0 ? undefined : expires,
    partitionKey: topLevelSite ? { topLevelSite, hasCrossSiteAncestor } : undefined,
  };
}
