/** Gives a blank tab what a saved one had. What is still to be done is stored, so that another daemon can finish it. */

import { plural } from '@tabhold/protocol/amounts';
import type { SavedTab } from '@tabhold/protocol/api/logins';
import { CdpError } from '@tabhold/protocol/cdp/types';
import { safeUrl } from '@tabhold/protocol/redact';
import { navigateBlankTab } from '../browsers/blank-tab.ts';
import type { Session } from '../sessions/session.ts';
import { EmptyPages, type Visit } from './empty-pages.ts';
import { nameOf, originOf } from './sites.ts';
import { NoStorage, StorageAccess } from './storage-access.ts';

const LOAD_PATIENCE_MS = 10_000;
const MOST_WRITES = 4;

type Page = Pick<SavedTab, 'url' | 'sessionStorage' | 'frames'>;
type Area = NonNullable<SavedTab['frames']>[number];

/** Resolves to notices. */
export async function loadTab(session: Session, targetId: string, page: Page): Promise<string[]> {
  const lost = await fillTab(session, targetId, page);
  return [lost.map((what) => `Left out ${what}.`), (await loadDueTab(session, targetId)) ?? []].flat();
}

/**
 * Writes its sessionStorage, and notes its URL as due. No server hears of it. Resolves with a phrase for each part that
 * this browser will never take.
 */
export async function fillTab(session: Session, targetId: string, page: Page): Promise<string[]> {
  const { url, sessionStorage, frames = [] } = page;
  session.book.setDue(targetId, { due: 'load', url });
  const origin = originOf(url);
  const areas = origin ? [...frames, { origin, sessionStorage }].filter((one) => one.sessionStorage.length > 0) : [];
  if (areas.length === 0) return [];
  return StorageAccess.during(session, async (access) => {
    const pages = new EmptyPages(access, await access.attach(targetId));
    const lost: string[] = [];
    try {
      for (const area of areas) {
        const what = `the sessionStorage of ${nameOf(area)}`;
        const refused = await writeArea(access, pages.visit, area).catch((error: unknown) => {
          if (!(error instanceof NoStorage)) throw error;
          lost.push(`${what} (${error.message})`);
        });
        if (refused) lost.push(`${plural(refused, 'item')} of ${what}, past the quota`);
      }
      return lost;
    } finally {
      pages.close();
      await access.detach(targetId);
    }
  });
}

/**
 * Resolves with the number of items that did not fit. What has not left the writer's process when that ends is lost, so
 * a document in another process reads them back, and writes those that it lacks.
 */
async function writeArea(access: StorageAccess, visit: Visit, saved: Area): Promise<number> {
  const area = 'sessionStorage';
  const refused = new Set<string>();
  let items = saved.sessionStorage;
  let document = await visit(saved);
  for (let write = 1; write <= MOST_WRITES; write++) {
    for (const name of await access.run(document, 'writeItems', { area, items })) refused.add(name);
    document = await visit(saved, { apart: write % 2 === 1 });
    const held = new Map((await access.run(document, 'readItems', { area })).map(({ name, value }) => [name, value]));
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
    const { broker } = access;
    const page = await access.attach(targetId);
    // What the blank page has not taken in by the time of the navigation reaches the next one too late.
    await access.within(broker.call('Page.getFrameTree', undefined, page), LOAD_PATIENCE_MS);
    // One that an earlier daemon began may have arrived meanwhile.
    if (tab.due !== 'load') return;
    const { answer, settled } = navigateBlankTab(broker, page, url);
    const { errorText } = await access.within(answer, LOAD_PATIENCE_MS);
    if (errorText) {
      // A download, or an answer with no content, leaves the tab as it was, and must not be asked for again.
      session.book.setDue(targetId, { due: null });
      throw new Error(errorText);
    }
    await broker.answeredWithin(settled, LOAD_PATIENCE_MS / 4, access.browser);
  };
  return StorageAccess.during(session, (access) =>
    work(access).then(
      () => undefined,
      ({ message }: Error) => `${safeUrl(url)} has not loaded: ${message}.`,
    ),
  );
}
