import { CreatedSession, EndedSession, NewSession, SessionView } from '@tabhold/protocol/api/sessions';
import type { Called } from '@tabhold/protocol/caller';
import { z } from 'zod';
import { StorageError } from '../host/storage-error.ts';
import type { EndedRuns } from '../runs/ended-runs.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { viewFor } from './facade-routes.ts';
import { WITH_STATE } from './login-routes.ts';
import type { AddOperation } from './operations.ts';

const EndQuery = z.object({ keepTabs: z.stringbool().default(false) });

export function addSessionRoutes(add: AddOperation, sessions: Sessions, endedRuns: EndedRuns): void {
  const create = { body: NewSession, answer: CreatedSession, ...WITH_STATE };
  add('createSession', 'POST /v1/sessions', 'Make a session', create, async ({ body, caller, signal, reply }) => {
    const request: Called<NewSession> = { ...body, caller };
    const { session, ...report } = await sessions.create(request, signal);
    session.touch();
    return { ...viewFor(reply, session), ...report };
  });

  add('listSessions', 'GET /v1/sessions', 'List sessions', { answer: z.array(SessionView) }, async ({ reply }) => {
    await Promise.all(sessions.all().map((session) => session.refresh()));
    return sessions.all().map((session) => viewFor(reply, session));
  });

  const show = { answer: SessionView };
  add('getSession', 'GET /v1/sessions/:session', 'Show a session', show, async ({ session, reply }) => {
    await session.refresh();
    return viewFor(reply, session);
  });

  add(
    'endSession',
    'DELETE /v1/sessions/:session',
    'End a session',
    { query: EndQuery, answer: EndedSession },
    (call) => sessions.end(call.session, { ...call.query, cause: 'asked for by session end' }),
  );

  const summary =
    'End the sessions whose browser, or every tab, is gone, and delete the runs of those that ended earlier';
  const prune = { query: EndQuery, answer: z.array(EndedSession) };
  add('pruneSessions', 'POST /v1/sessions/prune', summary, prune, async ({ query }) => {
    await endedRuns.prune(Date.now());
    await Promise.all(sessions.all().map(({ browser }) => browser.settled()));
    await sessions.leftovers.giveUp(({ lastError }) => lastError !== null);
    const hasNothingLeft = ({ state, tabs, clients }: Session): boolean =>
      state === 'browser_gone' || (state === 'tab_gone' && tabs.size === 0 && clients === 0);
    const unusable = sessions.all().filter(hasNothingLeft);
    const endings = unusable.map((session) => sessions.end(session, { ...query, cause: 'asked for by session prune' }));
    return Promise.all(endings).catch((thrown) => {
      throw thrown instanceof StorageError ? thrown.saying('Some of the sessions may have been ended.') : thrown;
    });
  });
}
