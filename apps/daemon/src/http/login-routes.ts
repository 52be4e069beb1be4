import { CapturedState, SaveRequest } from '@tabhold/protocol/api/logins';
import type { App } from '../server/server.ts';
import type { Logins } from '../sessions/logins/logins.ts';
import { originOf } from '../sessions/logins/sites.ts';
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
    const { state, ...missing } = await logins.capture(session, body ?? {});
    // Other tabs, such as a blank one, are not opened from a file.
    return { state: { ...state, tabs: state.tabs.filter(({ url }) => originOf(url)) }, ...missing };
  });
}
