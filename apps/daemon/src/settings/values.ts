import { realpathSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Viewport } from '@tabhold/protocol/api/sessions';
import type { SettingsChange, SettingsView } from '@tabhold/protocol/api/settings';
import { TabholdError } from '@tabhold/protocol/errors';
import { type DomainPolicy, readDomain } from './domains.ts';

/** Scripts cross the link for every tab and cross-site frame, and headers are sent with every request. */
export const MAX_SCRIPT_BYTES = 8 * 2 ** 20;
export const MAX_HEADER_BYTES = 64 * 2 ** 10;
export const MAX_DOMAINS = 1000;
/** Of exposed ports, and of folders for uploads. */
export const MAX_GRANTS = 100;

/** Chromium's network stack writes these itself, and fails a request that comes with one. */
const RESERVED_HEADER =
  /^(host|content-length|trailer|te|upgrade|cookie2|keep-alive|transfer-encoding|set-cookie|connection|proxy-.*)$/i;

/** What `session set` has stored for a session. */
export interface PageSettings extends DomainPolicy {
  viewport: Viewport | null;
  pageHeaders: Record<string, string>;
  initScripts: string[];
  expose: number[];
  /** With their links resolved. */
  uploadDirs: string[];
}

export const NO_SETTINGS: PageSettings = {
  viewport: null,
  pageHeaders: {},
  initScripts: [],
  allowDomains: [],
  blockDomains: [],
  expose: [],
  uploadDirs: [],
};

export function isEmpty(settings: PageSettings): boolean {
  return Object.values(settings).every((value) => Object.keys(value ?? {}).length === 0);
}

/** What it has that keeps requests from going astray, in words. Empty if there is nothing. */
export function guardedBy({ allowDomains, blockDomains, expose }: PageSettings): string {
  const hasPolicy = allowDomains.length + blockDomains.length > 0;
  return [hasPolicy && 'domain policy', expose.length > 0 && 'exposed ports'].filter(Boolean).join(' and ');
}

/** The settings after a change. Throws if any part of it is wrong. */
export function changed(before: PageSettings, change: SettingsChange): PageSettings {
  const { viewport, pageHeaders, initScripts, allowDomains, blockDomains, expose, uploadDirs } = change;
  return {
    viewport: viewport === undefined ? before.viewport : viewport,
    pageHeaders: pageHeaders === undefined ? before.pageHeaders : readHeaders(pageHeaders ?? {}),
    initScripts: initScripts === undefined ? before.initScripts : readScripts(initScripts ?? []),
    allowDomains: allowDomains === undefined ? before.allowDomains : readDomains(allowDomains ?? []),
    blockDomains: blockDomains === undefined ? before.blockDomains : readDomains(blockDomains ?? []),
    expose: expose === undefined ? before.expose : readGrants('ports', expose ?? [], readPort),
    uploadDirs: uploadDirs === undefined ? before.uploadDirs : readGrants('folders', uploadDirs ?? [], readFolder),
  };
}

export function viewOf({ expose, uploadDirs, ...settings }: PageSettings, notices: string[]): SettingsView {
  return {
    ...settings,
    ...(expose.length > 0 && { expose }),
    ...(uploadDirs.length > 0 && { uploadDirs }),
    pageHeaders: Object.keys(settings.pageHeaders),
    initScripts: settings.initScripts.map((source) => ({ bytes: Buffer.byteLength(source) })),
    notices,
  };
}

function readHeaders(headers: Record<string, string>): Record<string, string> {
  const entries = Object.entries(headers).map(([name, value]) => [name.trim(), value.trim()] as const);
  checkSize('The page headers', entries.flat(), MAX_HEADER_BYTES, '64 KiB');
  for (const [name, value] of entries) {
    // A malformed name is not quoted: it may be a secret that lost its name.
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw badHeader("A page header's name is not one that HTTP allows.");
    if (/[\0\r\n]/.test(value)) throw badHeader(`The value of the page header ${name} has a line break or a NUL.`);
    if (RESERVED_HEADER.test(name)) throw badHeader(`Chromium does not let a page's requests set ${name}.`);
  }
  return Object.fromEntries(entries);
}

function badHeader(message: string): TabholdError {
  return new TabholdError('usage', `${message} Nothing was changed.`, {
    fix: "Write one as --page-header 'X-Trace: 1'.",
  });
}

function readScripts(sources: string[]): string[] {
  checkSize('The init scripts', sources, MAX_SCRIPT_BYTES, '8 MiB');
  return sources;
}

function readDomains(domains: string[]): string[] {
  if (domains.length <= MAX_DOMAINS) return [...new Set(domains.map(readDomain))];
  throw new TabholdError('too_large', `A list holds at most ${MAX_DOMAINS} domains. Nothing was changed.`, {
    fix: 'Name a parent domain, which covers its subdomains.',
  });
}

function readGrants<T>(what: string, given: T[], read: (one: T) => T): T[] {
  if (given.length <= MAX_GRANTS) return [...new Set(given.map(read))];
  throw new TabholdError('too_large', `A session takes at most ${MAX_GRANTS} ${what}. Nothing was changed.`);
}

function readPort(port: number): number {
  if (Number.isInteger(port) && port >= 1 && port <= 65_535) return port;
  throw new TabholdError('usage', `${port} is not a port. Nothing was changed.`, {
    fix: 'Give one from 1 to 65535, such as --expose 5173.',
  });
}

function readFolder(path: string): string {
  let problem = 'is not an absolute path';
  try {
    if (isAbsolute(path)) {
      if (statSync(path).isDirectory()) return realpathSync.native(path);
      problem = 'is not a folder';
    }
  } catch (error) {
    problem = (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'does not exist' : 'cannot be read';
  }
  throw new TabholdError('usage', `${JSON.stringify(path)} ${problem}. Nothing was changed.`, {
    fix: "Give --upload-dir a folder on the daemon's machine.",
  });
}

function checkSize(what: string, texts: string[], limit: number, inWords: string): void {
  if (texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0) <= limit) return;
  throw new TabholdError('too_large', `${what} come to more than ${inWords}. Nothing was changed.`, {
    fix: 'Make them smaller.',
  });
}
