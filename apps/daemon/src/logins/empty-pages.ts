import { eventParams } from '@tabhold/broker/exchange';
import type { Address } from '@tabhold/broker/state';
import type { Place } from '@tabhold/protocol/api/logins';
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import { CdpError } from '@tabhold/protocol/cdp/types';
import pMap from 'p-map';
import { openHiddenPage } from '../browsers/own-lane.ts';
import { EMPTY_PATH } from '../sessions/placeholder.ts';
import { framesOf } from './frames.ts';
import { type Document, NO_BODIES, noStorage, type StorageAccess } from './storage-access.ts';

/** Places that are worked on side by side. Each costs a process or two. */
const AT_ONCE = 6;
const BODY = btoa('<!doctype html><link rel=icon href="data:,">');
const PLAIN = [
  { name: 'content-type', value: 'text/html' },
  { name: 'cache-control', value: 'no-store' },
];
/** Chromium lets pages and frames of one site share a process, but never a secure one with these and one without. */
const APART = [
  ...PLAIN,
  { name: 'cross-origin-opener-policy', value: 'same-origin' },
  { name: 'cross-origin-embedder-policy', value: 'require-corp' },
  { name: 'cross-origin-resource-policy', value: 'cross-origin' },
];

/** `apart` asks for a process that no ordinary page is in. */
export type Visit = (place: Place, how?: { apart: boolean }) => Promise<Document>;

/** Shows empty documents of any origin in one target. No server or service worker hears of them. */
export class EmptyPages {
  readonly #sessionIds = new Set<string | undefined>();
  #responseHeaders = PLAIN;

  constructor(
    private readonly access: StorageAccess,
    private readonly page: Address,
  ) {
    access.broker.on('event', this.#answer);
  }

  readonly visit: Visit = async ({ origin, within = [] }, how) => {
    const { access, page } = this;
    const [top = origin, ...inner] = [...within, origin];
    this.#responseHeaders = how?.apart ? APART : PLAIN;
    await this.#intercept(page);
    const { errorText } = await access.within(access.broker.call('Page.navigate', { url: top + EMPTY_PATH }, page));
    if (errorText) throw /UNSAFE_PORT|BLOCKED_BY/.test(errorText) ? noStorage(errorText) : CdpError.saying(errorText);
    let document: Document = { origin: top, page };
    for (const next of inner) document = await this.#embed(document, next);
    return document;
  };

  /** The CDP session goes on intercepting until it ends. */
  close(): void {
    this.access.broker.off('event', this.#answer);
  }

  async #embed(parent: Document, origin: string): Promise<Document> {
    const { access } = this;
    await this.#intercept(parent.page);
    await access.run(parent, 'addFrame', { url: origin + EMPTY_PATH });
    const frame = (await access.within(framesOf(access, parent.page))).at(-1);
    if (frame?.origin !== origin) throw noStorage('the browser did not show the frame');
    return access.within(access.documentIn(frame));
  }

  /** A frame's request is paused on the CDP session of its parent's process. */
  async #intercept(page: Address): Promise<void> {
    if (this.#sessionIds.has(page.sessionId)) return;
    this.#sessionIds.add(page.sessionId);
    const { broker } = this.access;
    await this.access.within(
      Promise.all([
        broker.call('Network.enable', NO_BODIES, page),
        broker.call('Network.setBypassServiceWorker', { bypass: true }, page),
        broker.call('Fetch.enable', {}, page),
      ]),
    );
  }

  readonly #answer = (event: BrowserMessage): void => {
    const { method, sessionId } = event;
    if (method !== 'Fetch.requestPaused' || !this.#sessionIds.has(sessionId)) return;
    const { requestId } = eventParams<typeof method>(event);
    const response = { requestId, responseCode: 200, responseHeaders: this.#responseHeaders, body: BODY };
    this.access.broker.call('Fetch.fulfillRequest', response, { ...this.page, sessionId }).catch(() => {});
  };
}

/**
 * Works through `list` in pages that no person and no client sees, several at a time. Each entry may use two pages.
 * After a failure no more work is begun.
 */
export async function inHiddenPages<T>(
  access: StorageAccess,
  list: T[],
  work: (entry: T, visit: Visit, visitBeside: Visit) => Promise<unknown>,
): Promise<void> {
  const openings: Promise<{ close(): void }>[] = [];
  const onDemand = (): Visit => {
    let opened: Promise<EmptyPages> | undefined;
    return async (place, how) => {
      if (!opened) {
        const page = openHiddenPage(access.broker, access.browser, access.browserContextId);
        opened = page.then((address) => new EmptyPages(access, address));
        openings.push(opened, page);
      }
      return (await opened).visit(place, how);
    };
  };
  const idle: [Visit, Visit][] = [];
  const failures: unknown[] = [];
  const take = async (entry: T): Promise<void> => {
    if (failures.length > 0) return;
    const visits = idle.pop() ?? [onDemand(), onDemand()];
    await work(entry, ...visits).catch((error: unknown) => failures.push(error));
    idle.push(visits);
  };
  await pMap(list, take, { concurrency: AT_ONCE });
  await Promise.allSettled(openings.map(async (opening) => (await opening).close()));
  if (failures.length > 0) throw failures[0];
}
