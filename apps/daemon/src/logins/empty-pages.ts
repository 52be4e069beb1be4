/** Shows empty documents of any origin. No server or service worker hears of them. */

import type { Place } from '@tabhold/protocol/api/logins';
import { CdpError, type EventParams } from '@tabhold/protocol/cdp/types';
import type { Earlier, On, Reply } from '@tabhold/protocol/chain/chain';
import type { Attached } from '../browsers/own-lane.ts';
import { EMPTY_PATH } from '../sessions/placeholder.ts';
import { attachToFrames } from './frames.ts';
import { type Document, NO_BODIES, noStorage, Planned, type StorageAccess } from './storage-access.ts';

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

export interface View {
  page: Attached;
  /** Asks for a process that no ordinary page is in. */
  apart: boolean;
  after?: Planned<unknown>[];
}

/**
 * Shows `place` in each view, and gives the documents to `work`. Unless the place is a frame, that is done at once, so
 * that what `work` asks for joins the same chain. A CDP session goes on intercepting until it ends.
 */
export function visit<T>(
  access: StorageAccess,
  { origin, within = [] }: Place,
  views: View[],
  work: (...documents: Document[]) => Promise<T>,
): Promise<T> {
  const [top = origin, ...inner] = [...within, origin];
  if (inner.length === 0) return work(...views.map((view) => show(access, view, top)));
  const nest = async (view: View): Promise<Document> => {
    let document = show(access, view, top);
    for (const next of inner) document = await embed(access, document, next, view.apart);
    await document.world.value;
    return document;
  };
  return Promise.all(views.map(nest)).then((documents) => work(...documents));
}

function show(access: StorageAccess, { page, apart, after = [] }: View, origin: string): Document {
  const attached = new Planned(page.sessionId.reply, page.address);
  const intercepting = intercept(access, page, [attached, ...after]);
  const url = origin + EMPTY_PATH;
  const { step, value } = access.plan(intercepting, (after) =>
    access.lane.call('Page.navigate', { url }, page, { after }),
  );
  answerRequest(access, page, apart, { after: intercepting.map((one) => one.step), until: step });
  const shown = value.then(({ errorText }) => {
    if (errorText) throw /UNSAFE_PORT|BLOCKED_BY/.test(errorText) ? noStorage(errorText) : CdpError.saying(errorText);
  });
  return { origin, page, world: access.worldIn(page, step.get('frameId'), [new Planned(step, shown)]) };
}

/** Only the browser's answer tells whether the frame has a process, and so a CDP session, of its own. */
async function embed(access: StorageAccess, parent: Document, origin: string, apart: boolean): Promise<Document> {
  const { lane } = access;
  const adding = access.run(parent, 'addFrame', { url: origin + EMPTY_PATH });
  const paused = answerRequest(access, parent.page, apart, { after: [parent.world.step], until: adding.step });
  const after = [adding.step];
  const until = attachToFrames(lane, parent.page, after);
  const attached = lane.event('Target.attachedToTarget', undefined, parent.page, { after, until });
  await adding.value;
  const { frameId } = await paused.result.catch(() => Promise.reject(noStorage('the browser did not show the frame')));
  const own = await access.within(attached.result.catch(() => undefined));
  const page = own ? { sessionId: own.sessionId } : parent.page;
  // A frame's request is paused on the CDP session of its parent's process.
  return { origin, page, world: access.worldIn(page, frameId, own && intercept(access, page, [])) };
}

function intercept(access: StorageAccess, page: On, earlier: Planned<unknown>[]): Planned<unknown>[] {
  const { call } = access.lane;
  const patterns = [{ urlPattern: `*${EMPTY_PATH}` }];
  return [
    access.plan(earlier, (after) => call('Network.enable', NO_BODIES, page, { after })),
    access.plan(earlier, (after) => call('Network.setBypassServiceWorker', { bypass: true }, page, { after })),
    access.plan(earlier, (after) => call('Fetch.enable', { patterns }, page, { after })),
  ];
}

function answerRequest(
  { lane }: StorageAccess,
  page: On,
  apart: boolean,
  when: { after: Earlier[]; until: Earlier },
): Reply<EventParams<'Fetch.requestPaused'>> {
  const paused = lane.event('Fetch.requestPaused', undefined, page, when);
  const response = { responseCode: 200, responseHeaders: apart ? APART : PLAIN, body: BODY };
  lane.call('Fetch.fulfillRequest', { requestId: paused.get('requestId'), ...response }, page);
  return paused;
}
