import { CapturedState, LoadOutcome, LoadRequest, SaveRequest } from '@tabhold/protocol/api/logins';
import { MAX_STATE_BYTES } from '@tabhold/protocol/state-file';
import type { Logins } from '../logins/logins.ts';
import { sourceOf } from '../logins/read-state.ts';
import type { App } from '../server/server.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { described } from './described.ts';
import { SessionParams } from './session-routes.ts';

export function addLoginRoutes(app: App, sessions: Sessions, logins: Logins): void {
  const save = described("Read the session's logins and tabs, as a storage state", CapturedState, {
    params: SessionParams,
    body: SaveRequest.nullish(),
  });
  app.post('/v1/sessions/:session/save', save, async ({ params, body }) => {
    const session = sessions.find(params.session);
    session.touch();
    return logins.save(session, body ?? {});
  });

  const load = described('Put saved logins and tabs into the session', LoadOutcome, {
    params: SessionParams,
    body: LoadRequest,
  });
  // A state that is sent as text grows by its escapes.
  app.post('/v1/sessions/:session/load', { ...load, bodyLimit: 2 * MAX_STATE_BYTES }, async ({ params, body }) => {
    const session = sessions.find(params.session);
    session.touch();
    return logins.load(session, sourceOf(body.state));
  });
}
