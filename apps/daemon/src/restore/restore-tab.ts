import type { RestoredTab } from '@tabhold/protocol/api/restore';
import { TabholdError } from '@tabhold/protocol/errors';
import { safeUrl } from '@tabhold/protocol/redact';
import type { Session } from '../sessions/session.ts';
import { closeTabs, openTab } from '../sessions/tabs.ts';
import type { TabRecord } from '../store/records.ts';
import { isBlank, whyNotReloaded } from './reloading.ts';

/** Gives a session whose current tab has crashed or was closed a new one, at the same URL. */
export async function restoreTab(session: Session): Promise<RestoredTab> {
  const broker = await session.prepared();
  const { currentTab, closedTabs } = session.record;
  const open = session.tabs.get(currentTab ?? '');
  if (open && (await broker.troubleOf(open.targetId, 1000))?.kind !== 'crashed') {
    return {
      ...session.tabView(open),
      stuck: null,
      notices: ['The current tab is still there, and was left as it is.'],
    };
  }
  const last: TabRecord | undefined = open ?? closedTabs.findLast(({ targetId }) => targetId === currentTab);
  if (!last) {
    throw new TabholdError('tab_gone', 'The last URL of the current tab is not known.', {
      fix: `Open one with \`tabhold tab new <url> -s ${session.id}\`.`,
    });
  }
  const why = whyNotReloaded(last);
  const tab = await openTab(session, why || isBlank(last.url) ? undefined : last.url);
  if (open?.opened) await closeTabs(session, broker, [open.targetId]);
  session.report('tab.restored', { targetId: tab.targetId, formerTargetId: last.targetId, url: safeUrl(last.url) });
  const notice = why
    ? `The tab of ${safeUrl(last.url)} was left blank: ${why}.`
    : 'This is a new tab: page memory, form input, sessionStorage, history and handles are not back.';
  return { ...tab, notices: [notice] };
}
