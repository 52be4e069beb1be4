import { CreatedSession, EndedSession, NewSession, SessionView } from '@tabhold/protocol/api/sessions';
import { MAX_STATE_BYTES } from '@tabhold/protocol/state-file';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { StorageError } from '../host/storage-error.ts';
import type { EndedRuns } from '../runs/ended-runs.ts';
import type { App } from '../server/server.ts';
import { abortOnDisconnect } from '../server/streaming.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { described } from './described.ts';
import { facadeUrlFor } from './facade-routes.ts';

export const SessionParams = z.object({ session: z.string().describe('An id, a name, or - for the only session') });
const EndQuery = z.object({ keepTabs: z.stringbool().default(false) });

export function addSessionRoutes(app: App, sessions: Sessions, endedRuns: EndedRuns): void {
  const viewFor = ({ raw }: FastifyRequest, session: Session): SessionView => ({
    ...session.view(),
    cdpUrl: facadeUrlFor(raw, session),
  });

  app.post(
    '/v1/sessions',
    // A state that is sent as text grows by its escapes.
    { ...described('Make a session', CreatedSession, { body: NewSession }), bodyLimit: 2 * MAX_STATE_BYTES },
    async (request, reply) => {
      const { session, ...report } = await sessions.create(request.body, abortOnDisconnect(reply));
      session.touch();
      return { ...viewFor(request, session), ...report };
    },
  );

  app.get('/v1/sessions', described('List sessions', z.array(SessionView)), async (request) => {
    await Promise.all(sessions.all().map((session) => session.refresh()));
    return sessions.all().map((session) => viewFor(request, session));
  });

  app.get(
    '/v1/sessions/:session',
    described('Show a session', SessionView, { params: SessionParams }),
    async (request) => {
      const session = sessions.find(request.params.session);
      await session.refresh();
      return viewFor(request, session);
    },
  );

  app.delete(
    '/v1/sessions/:session',
    described('End a session', EndedSession, { params: SessionParams, querystring: EndQuery }),
    ({ params, query }) => sessions.end(sessions.find(params.session), { ...query, cause: 'asked for by session end' }),
  );

  app.post(
    '/v1/sessions/prune',
    described(
      'End the sessions whose browser, or every tab, is gone, and delete the runs of those that ended earlier',
      z.array(EndedSession),
      {
        querystring: EndQuery,
      },
    ),
    async ({ query }) => {
      await endedRuns.prune(Date.now());
      await Promise.all(sessions.all().map(({ browser }) => browser.settled()));
      await sessions.leftovers.giveUp(({ lastError }) => lastError !== null);
      const hasNothingLeft = ({ state, tabs, clients }: Session): boolean =>
        state === 'browser_gone' || (state === 'tab_gone' && tabs.size === 0 && clients === 0);
      const unusable = sessions.all().filter(hasNothingLeft);
      const endings = unusable.map((session) =>
        sessions.end(session, { ...query, cause: 'asked for by session prune' }),
      );
      return Promise.all(endings).catch((thrown) => {
        throw thrown instanceof StorageError ? thrown.saying('Some of the sessions may have been ended.') : thrown;
      });
    },
  );
}
