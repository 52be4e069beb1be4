import type { Tab } from '@tabhold/protocol/api/sessions';
import type { ReadAheadView, Status } from '@tabhold/protocol/api/status';
import { safeUrl } from '@tabhold/protocol/redact';
import { VERSION } from '@tabhold/protocol/version';
import type { Browsers } from '../browsers/browsers.ts';
import type { Session } from './session.ts';
import type { Sessions } from './sessions.ts';

/** What `status` and the dashboard show. It holds no secret. */
export function statusOf(
  url: string,
  browsers: Pick<Browsers, 'views' | 'debts'>,
  sessions: Pick<Sessions, 'all'>,
  readAheadOf: (session: Session) => ReadAheadView,
): Status {
  return {
    daemon: { pid: process.pid, version: VERSION, url, uptimeMs: Math.round(process.uptime() * 1000) },
    browsers: browsers.views(),
    unreleased: browsers.debts.views(),
    sessions: sessions.all().map((session) => {
      const { cdpUrl: _secret, tabs, ...view } = session.view();
      return { ...view, readAhead: readAheadOf(session), tabs: tabs.map(withoutSecrets) };
    }),
  };
}

/** Chromium titles a page that has no title with its URL, less the scheme, and a blank one with the URL itself. */
function withoutSecrets(tab: Tab): Tab {
  const url = safeUrl(tab.url);
  const [start = ''] = tab.title.split(/[?#/]/);
  const titledByUrl =
    url !== tab.url && (/[?#]\S|^data:/.test(tab.title) || /\S@/.test(start)) && tab.url.includes(start.slice(0, 12));
  return { ...tab, url, title: titledByUrl ? url : tab.title };
}
