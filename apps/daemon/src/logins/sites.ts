/** Which of a browser context's cookies and origins a saved state is to hold. */

import type { Place, SavedCookie } from '@tabhold/protocol/api/logins';
import { getDomain } from 'tldts';

/** Of a web page. Anything else has no storage that can be carried to another browser. */
export function originOf(url: string): string | undefined {
  return /^https?:/i.test(url) && URL.canParse(url) ? new URL(url).origin : undefined;
}

/** The registrable domain, or the host where there is none, as for an address. */
export function siteOf(origin: string): string {
  const { hostname } = new URL(origin);
  return getDomain(hostname, { allowPrivateDomains: true }) ?? hostname;
}

export function nameOf({ origin, within: [top] = [] }: Place): string {
  return top ? `a frame of ${origin} in ${top}` : origin;
}

export function hostOf({ domain }: Pick<SavedCookie, 'domain'>): string {
  return domain.replace(/^\./, '');
}

/** Some domains with their subdomains, or without a list, all. */
export class Sites {
  readonly #domains: Set<string> | undefined;

  constructor(domains?: string[]) {
    this.#domains = domains && new Set(domains);
  }

  hasOrigin(origin: string): boolean {
    return !this.#domains || (URL.canParse(origin) && this.#hasHost(new URL(origin).hostname));
  }

  /** A parent domain's cookie counts, as it is sent to these sites. A partitioned one goes with its top-level site. */
  hasCookie(cookie: Pick<SavedCookie, 'domain' | 'partitionKey'>): boolean {
    const { domain, partitionKey } = cookie;
    const reaches = (parent: string): boolean => [...(this.#domains ?? [])].some((own) => own.endsWith(parent));
    if (partitionKey) return this.hasOrigin(partitionKey) || reaches(`.${partitionKey.replace(/^.*\/\//, '')}`);
    return this.#hasHost(hostOf(cookie)) || (domain.startsWith('.') && reaches(domain));
  }

  #hasHost(host: string): boolean {
    return host.split('.').some((_, at, labels) => this.#domains?.has(labels.slice(at).join('.')) ?? true);
  }
}
