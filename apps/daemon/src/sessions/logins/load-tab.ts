import type { SavedTab } from '@tabhold/protocol/api/logins';
import { safeUrl } from '@tabhold/protocol/redact';
import type { Session } from '../session.ts';
import { originOf } from './sites.ts';
import { StorageAccess } from './storage-access.ts';

const LOAD_PATIENCE_MS = 10_000;

/** Gives a blank tab its sessionStorage, and then its URL. Resolves with a notice if the page did not come. */
export function loadTab(
  session: Session,
  targetId: string,
  { url, sessionStorage: items }: Pick<SavedTab, 'url' | 'sessionStorage'>,
): Promise<string | undefined> {
  const work = async (access: StorageAccess): Promise<void> => {
    const { broker } = access;
    const origin = originOf(url);
    if (origin && items.length > 0) {
      await access.withEmptyPages(targetId, async (visit) =>
        access.run(await visit(origin), 'writeItems', { area: 'sessionStorage', items }),
      );
    }
    const page = await access.attach(targetId);
    // What the blank page has not taken in by the time of the navigation reaches the next one too late.
    await access.within(broker.call('Page.getFrameTree', undefined, page), LOAD_PATIENCE_MS);
    const { errorText } = await access.within(broker.call('Page.navigate', { url }, page), LOAD_PATIENCE_MS);
    if (errorText) throw new Error(errorText);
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
