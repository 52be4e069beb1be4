/** Gives a blank tab what a saved one had. What is still to be done is stored, so that another daemon can finish it. */

import type { SavedTab } from '@tabhold/protocol/api/logins';
import { safeUrl } from '@tabhold/protocol/redact';
import type { Session } from '../sessions/session.ts';
import { originOf } from './sites.ts';
import { StorageAccess } from './storage-access.ts';

const LOAD_PATIENCE_MS = 10_000;

type Page = Pick<SavedTab, 'url' | 'sessionStorage'>;

/** Resolves with a notice if the page did not come. */
export async function loadTab(session: Session, targetId: string, page: Page): Promise<string | undefined> {
  await fillTab(session, targetId, page);
  return loadDueTab(session, targetId);
}

/** Writes its sessionStorage, and notes its URL as due. No server hears of it. */
export async function fillTab(session: Session, targetId: string, { url, sessionStorage: items }: Page): Promise<void> {
  session.setDue(targetId, { due: 'load', url });
  const origin = originOf(url);
  if (!origin || items.length === 0) return;
  await StorageAccess.during(session, (access) =>
    access.withEmptyPages(targetId, async (visit) =>
      access.run(await visit(origin), 'writeItems', { area: 'sessionStorage', items }),
    ),
  );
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
    const { errorText } = await access.within(broker.call('Page.navigate', { url }, page), LOAD_PATIENCE_MS);
    if (errorText) {
      // A download, or an answer with no content, leaves the tab as it was, and must not be asked for again.
      session.setDue(targetId, { due: null });
      throw new Error(errorText);
    }
    // Back should not lead to the empty page. A page that opens with a dialog keeps that entry.
    const forgotten = broker
      .call('Page.getFrameTree', undefined, page)
      .then(() => broker.call('Page.resetNavigationHistory', undefined, page));
    await broker.answeredWithin(forgotten, LOAD_PATIENCE_MS / 4, access.browser);
  };
  return StorageAccess.during(session, (access) =>
    work(access).then(
      () => undefined,
      ({ message }: Error) => `${safeUrl(url)} has not loaded: ${message}.`,
    ),
  );
}
