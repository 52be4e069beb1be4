/** Gives a blank tab what a saved one had. What is still to be done is stored, so that another daemon can finish it. */

import { plural } from '@tabhold/protocol/amounts';
import type { SavedTab, StorageItem } from '@tabhold/protocol/api/logins';
import { CdpError } from '@tabhold/protocol/cdp/types';
import { safeUrl } from '@tabhold/protocol/redact';
import { navigateBlankTab } from '../browsers/blank-tab.ts';
import type { Attached } from '../browsers/own-lane.ts';
import { explainFailure } from '../sessions/refusal.ts';
import type { Session } from '../sessions/session.ts';
import type { TabRecord } from '../store/records.ts';
import { visit } from './empty-pages.ts';
import { nameOf, originOf } from './sites.ts';
import { type Document, NoStorage, StorageAccess } from './storage-access.ts';

const LOAD_PATIENCE_MS = 10_000;
const MOST_WRITES = 4;

/** The tabs that are due, and whose URL no daemon can have asked for yet. */
const neverAsked = new WeakSet<TabRecord>();

type Page = Pick<SavedTab, 'url' | 'sessionStorage' | 'frames'>;
type Area = NonNullable<SavedTab['frames']>[number];

/**
 * Writes its sessionStorage, and notes its URL as due. No server hears of it. Resolves with a phrase for each part that
 * this browser will never take.
 */
export async function fillTab(session: Session, targetId: string, page: Page): Promise<string[]> {
  const { url, sessionStorage, frames = [] } = page;
  session.book.setDue(targetId, { due: 'load', url });
  const tab = session.tabs.get(targetId);
  if (tab) neverAsked.add(tab);
  const origin = originOf(url);
  const areas = origin ? [...frames, { origin, sessionStorage }].filter((one) => one.sessionStorage.length > 0) : [];
  if (areas.length === 0) return [];
  return StorageAccess.during(session, async (access) => {
    const lost: string[] = [];
    for (const area of areas) {
      const what = `the sessionStorage of ${nameOf(area)}`;
      const refused = await writeArea(access, access.attach(targetId), area).catch((error: unknown) => {
        if (!(error instanceof NoStorage)) throw error;
        lost.push(`${what} (${error.message})`);
      });
      if (refused) lost.push(`${plural(refused, 'item')} of ${what}, past the quota`);
    }
    return lost;
  });
}

/**
 * Resolves with the number of items that did not fit. What has not left the writer's process when that ends is lost, so
 * a document in another process reads them back, and writes those that it lacks.
 */
async function writeArea(access: StorageAccess, page: Attached, saved: Area): Promise<number> {
  const area = 'sessionStorage';
  const refused = new Set<string>();
  let items = saved.sessionStorage;
  const read = (reader: Document): Promise<StorageItem[]> => access.run(reader, 'readItems', { area }).value;
  for (let write = 1; write <= MOST_WRITES; write++) {
    const apart = write % 2 === 0;
    const [names, found] = await visit(access, saved, [{ page, apart }], (writer) => {
      const writing = access.run(writer, 'writeItems', { area, items });
      return Promise.all([writing.value, visit(access, saved, [{ page, apart: !apart, after: [writing] }], read)]);
    });
    for (const name of names) refused.add(name);
    const held = new Map(found.map(({ name, value }) => [name, value]));
    const wanted = new Map(items.map(({ name, value }) => [name, value]));
    items = items.filter(({ name }) => !refused.has(name) && held.get(name) !== wanted.get(name));
    if (items.length === 0) return refused.size;
  }
  throw CdpError.saying(`The browser did not keep the sessionStorage of ${nameOf(saved)}.`);
}

/** Resolves with a notice if the page did not come. While its site hangs, the URL stays due. */
export async function loadDueTab(session: Session, targetId: string): Promise<string | undefined> {
  const tab = session.tabs.get(targetId);
  if (tab?.due !== 'load') return undefined;
  const { url } = tab;
  const work = async (access: StorageAccess): Promise<void> => {
    const { lane } = access;
    const page = access.attach(targetId);
    if (!neverAsked.delete(tab)) {
      // One that an earlier daemon began may still be on its way, and holds this up.
      await access.within(lane.call('Page.getFrameTree', undefined, page).result, LOAD_PATIENCE_MS);
      if (tab.due !== 'load') return;
    }
    const { blank, going, reset } = navigateBlankTab(lane, page, url);
    await access.within(blank.result, LOAD_PATIENCE_MS);
    const { errorText } = await access.within(going.result, LOAD_PATIENCE_MS);
    if (errorText) {
      // A download, or an answer with no content, leaves the tab as it was, and must not be asked for again.
      session.book.setDue(targetId, { due: null });
      throw new Error(await explainFailure(session, targetId, url, errorText));
    }
    await lane.answeredWithin(reset.result, LOAD_PATIENCE_MS / 4);
  };
  return StorageAccess.during(session, (access) =>
    work(access).then(
      () => undefined,
      ({ message }: Error) => `${safeUrl(url)} has not loaded: ${message}.`,
    ),
  );
}
