import { RawCommand, RawReply } from '@tabhold/protocol/api/cdp';
import { DevToolsTab } from '@tabhold/protocol/api/devtools';
import { RestoredTab } from '@tabhold/protocol/api/restore';
import { CheckedTab, ListedTab, Tab } from '@tabhold/protocol/api/sessions';
import { TabholdError } from '@tabhold/protocol/errors';
import { z } from 'zod';
import { StorageError } from '../host/storage-error.ts';
import type { RawCdp } from '../raw/raw-cdp.ts';
import { restoreTab } from '../restore/restore-tab.ts';
import type { Session } from '../sessions/session.ts';
import { adoptTab, closeTab, findTab, listTabs, openTab, selectTab } from '../sessions/tabs.ts';
import { facadeUrlFor } from './facade-routes.ts';
import { type AddOperation, type Call, inUse } from './operations.ts';

const tab = z.string().min(1).describe('A target id, the start of one, or a part of a URL');

export function addTabRoutes(add: AddOperation, rawCdp: RawCdp): void {
  const path = '/v1/sessions/:session';
  const listing = "List the session's tabs, or with all=true every web tab of its browser";
  const list = { query: z.object({ all: z.stringbool().default(false) }), answer: z.array(ListedTab) };
  add('listTabs', `GET ${path}/tabs`, listing, list, (call) =>
    on(call, (session) => listTabs(session, call.query.all)),
  );

  const open = { body: z.strictObject({ url: z.string().optional() }), answer: CheckedTab };
  add('openTab', `POST ${path}/tabs`, 'Open a tab, and make it the current one', open, (call) =>
    gaining(call, 'opened', (session) => openTab(session, call.body.url)),
  );

  const restoring = 'Open the last URL of a crashed or closed current tab in a new one';
  add('restoreTab', `POST ${path}/tabs/restore`, restoring, { answer: RestoredTab }, (call) =>
    gaining(call, 'opened', restoreTab),
  );

  const named = { body: z.strictObject({ tab }), answer: Tab };
  add('selectTab', `POST ${path}/tabs/select`, 'Make a tab the current one', named, (call) =>
    on(call, (session) => selectTab(session, call.body.tab)),
  );
  add('adoptTab', `POST ${path}/tabs/adopt`, 'Take a tab that no session owns', named, (call) =>
    gaining(call, 'adopted', (session) => adoptTab(session, call.body.tab)),
  );

  const body = z.strictObject({ tab: tab.optional() });
  add('closeTab', `POST ${path}/tabs/close`, 'Close a tab, by default the current one', { body, answer: Tab }, (call) =>
    on(call, (session) => closeTab(session, call.body.tab)),
  );

  const sending = 'Send one CDP command to the current tab, or at browser level';
  add('sendCdp', `POST ${path}/cdp`, sending, { body: RawCommand, answer: RawReply }, ({ session, body, signal }) =>
    rawCdp.run(session, body, signal),
  );

  const inspecting = 'Get the websocket to a tab, by default the current one, for DevTools';
  add('getDevToolsUrl', `POST ${path}/devtools`, inspecting, { body, answer: DevToolsTab }, async (call) => {
    const { session, body, reply } = call;
    const { info, maker } = await session.browser.patiently(() => findTab(session, body.tab));
    if (maker) {
      const message = 'That tab is in a context that a client made, which only that client can see.';
      throw new TabholdError('conflict', message, { fix: 'Watch it in the dashboard: `tabhold ui`.' });
    }
    const { targetId } = info;
    return { targetId, socketUrl: `${facadeUrlFor(reply.request.raw, session)}/devtools/page/${targetId}` };
  });
}

function on<T>(call: Call, work: (session: Session) => Promise<T>): Promise<T> {
  const session = inUse(call);
  return session.browser.patiently(() => work(session));
}

/** A tab can be stored only once the session has it. A write beforehand makes it rare that this comes too late. */
function gaining<T>(call: Call, done: string, work: (session: Session) => Promise<T>): Promise<T> {
  return on(call, async (session) => {
    session.update({});
    return work(session).catch((thrown) => {
      if (!(thrown instanceof StorageError)) throw thrown;
      const outcome = `The tab was ${done}, but is not the current one, and a restart may lose it.`;
      throw thrown.saying(outcome, 'Mend what `tabhold doctor` finds, then choose it with `tabhold tab select`.');
    });
  });
}
