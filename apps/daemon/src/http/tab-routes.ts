import { RestoredTab } from '@tabhold/protocol/api/restore';
import { CheckedTab, ListedTab, Tab } from '@tabhold/protocol/api/sessions';
import { z } from 'zod';
import { StorageError } from '../host/storage-error.ts';
import { restoreTab } from '../restore/restore-tab.ts';
import type { App } from '../server/server.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { adoptTab, closeTab, listTabs, openTab, selectTab } from '../sessions/tabs.ts';
import { described } from './described.ts';
import { SessionParams } from './session-routes.ts';

const tab = z.string().min(1).describe('A target id, the start of one, or a part of a URL');

export function addTabRoutes(app: App, sessions: Sessions): void {
  const onSession = <T>(idOrName: string, work: (session: Session) => Promise<T>): Promise<T> => {
    const session = sessions.find(idOrName);
    session.touch();
    return session.browser.patiently(() => work(session));
  };
  /** A tab can be stored only once the session has it. A write beforehand makes it rare that this comes too late. */
  const gaining = <T>(idOrName: string, done: string, work: (session: Session) => Promise<T>): Promise<T> =>
    onSession(idOrName, async (session) => {
      session.update({});
      return work(session).catch((thrown) => {
        if (!(thrown instanceof StorageError)) throw thrown;
        const outcome = `The tab was ${done}, but is not the current one, and a restart may lose it.`;
        throw thrown.saying(outcome, 'Mend what `tabhold doctor` finds, then choose it with `tabhold tab select`.');
      });
    });

  app.get(
    '/v1/sessions/:session/tabs',
    described("List the session's tabs, or with all=true every web tab of its browser", z.array(ListedTab), {
      params: SessionParams,
      querystring: z.object({ all: z.stringbool().default(false) }),
    }),
    ({ params, query }) => onSession(params.session, (session) => listTabs(session, query.all)),
  );

  app.post(
    '/v1/sessions/:session/tabs',
    described('Open a tab, and make it the current one', CheckedTab, {
      params: SessionParams,
      body: z.strictObject({ url: z.string().optional() }),
    }),
    ({ params, body }) => gaining(params.session, 'opened', (session) => openTab(session, body.url)),
  );

  app.post(
    '/v1/sessions/:session/tabs/restore',
    described('Open the last URL of a crashed or closed current tab in a new one', RestoredTab, {
      params: SessionParams,
    }),
    ({ params }) => gaining(params.session, 'opened', restoreTab),
  );

  app.post(
    '/v1/sessions/:session/tabs/select',
    described('Make a tab the current one', Tab, { params: SessionParams, body: z.strictObject({ tab }) }),
    ({ params, body }) => onSession(params.session, (session) => selectTab(session, body.tab)),
  );

  app.post(
    '/v1/sessions/:session/tabs/adopt',
    described('Take a tab that no session owns', Tab, { params: SessionParams, body: z.strictObject({ tab }) }),
    ({ params, body }) => gaining(params.session, 'adopted', (session) => adoptTab(session, body.tab)),
  );

  app.post(
    '/v1/sessions/:session/tabs/close',
    described('Close a tab, by default the current one', Tab, {
      params: SessionParams,
      body: z.strictObject({ tab: tab.optional() }),
    }),
    ({ params, body }) => onSession(params.session, (session) => closeTab(session, body.tab)),
  );
}
