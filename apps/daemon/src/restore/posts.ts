import type { EventParams } from '@tabhold/protocol/cdp/types';
import type { Protocol } from 'devtools-protocol';

type Requested = Pick<EventParams<'Page.frameRequestedNavigation'>, 'frameId' | 'reason' | 'url'>;
type Started = Pick<EventParams<'Page.frameStartedNavigating'>, 'frameId' | 'navigationType' | 'url'>;
type Entry = Pick<Protocol.Page.NavigationEntry, 'url' | 'userTypedURL' | 'transitionType'>;

const MOST_REMEMBERED = 200;

/**
 * Tells which pages answered a POST, from `Page` events alone: only the `Network` domain names a request's method, and
 * it would send every request over the link. A redirect to another URL counts as a GET.
 */
export class Posts {
  readonly #requestsByFrame = new Map<string, Requested>();
  readonly #startsByFrame = new Map<string, Started>();
  readonly #postedPages = new Set<string>();

  requested(request: Requested): void {
    trim(this.#requestsByFrame.set(request.frameId, request));
  }

  started(start: Started): void {
    if (!/samedocument/i.test(start.navigationType)) trim(this.#startsByFrame.set(start.frameId, start));
  }

  /** How the frame came to its new page. `unknown` if it was sent there by the browser, or from another process. */
  committed(frameId: string, url: string): 'post' | 'get' | 'unknown' {
    const request = this.#requestsByFrame.get(frameId);
    const start = this.#startsByFrame.get(frameId);
    this.#requestsByFrame.delete(frameId);
    this.#startsByFrame.delete(frameId);
    const page = pageKey(frameId, url);
    // A reload, or a step through the history, repeats the method.
    if (start && start.navigationType !== 'differentDocument') return this.#postedPages.has(page) ? 'post' : 'get';
    if (pageKey(frameId, (request ?? start)?.url ?? url) !== page) return 'get';
    if (!request) return 'unknown';
    if (request.reason !== 'formSubmissionPost') return 'get';
    trim(this.#postedPages.add(page));
    return 'post';
  }

  /** Whether a history entry may be that of a POST. It names no method, so a form that was sent by GET counts too. */
  found(frameId: string, { url, userTypedURL, transitionType }: Entry): boolean {
    const page = pageKey(frameId, url);
    // The URL before any redirect is empty for a form that a frame of another process sent.
    const byForm = transitionType === 'form_submit' && pageKey(frameId, userTypedURL || url) === page;
    if (byForm) trim(this.#postedPages.add(page));
    return byForm;
  }
}

function pageKey(frameId: string, url: string): string {
  return `${frameId} ${url.replace(/#.*/s, '')}`;
}

function trim(entries: Map<string, unknown> | Set<string>): void {
  const [oldest = ''] = entries.keys();
  if (entries.size > MOST_REMEMBERED) entries.delete(oldest);
}
