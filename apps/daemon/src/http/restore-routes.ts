import { MoveSession, RestoredSession, RestoreSession } from '@tabhold/protocol/api/restore';
import { MAX_STATE_BYTES } from '@tabhold/protocol/state-file';
import type { FastifyRequest } from 'fastify';
import type { Outcome, Restorer } from '../restore/restorer.ts';
import type { App } from '../server/server.ts';
import { abortOnDisconnect } from '../server/streaming.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { described } from './described.ts';
import { facadeUrlFor } from './facade-routes.ts';
import { SessionParams } from './session-routes.ts';

export function addRestoreRoutes(app: App, sessions: Sessions, restorer: Restorer): void {
  const answer = async (
    { raw }: FastifyRequest,
    idOrName: string,
    work: (session: Session) => Promise<Outcome>,
  ): Promise<RestoredSession> => {
    const session = sessions.find(idOrName);
    session.touch();
    const outcome = await work(session);
    return { ...session.view(), cdpUrl: facadeUrlFor(raw, session), ...outcome };
  };

  app.post(
    '/v1/sessions/:session/restore',
    {
      ...described('Put a session whose browser is gone on its successor', RestoredSession, {
        params: SessionParams,
        body: RestoreSession.nullish(),
      }),
      bodyLimit: 2 * MAX_STATE_BYTES,
    },
    (request, reply) =>
      answer(request, request.params.session, (session) =>
        restorer.restore(session, abortOnDisconnect(reply), request.body ?? {}),
      ),
  );

  app.post(
    '/v1/sessions/:session/move',
    described('Move a session to another browser', RestoredSession, { params: SessionParams, body: MoveSession }),
    (request, reply) =>
      answer(request, request.params.session, (session) =>
        restorer.move(session, request.body, abortOnDisconnect(reply)),
      ),
  );
}
