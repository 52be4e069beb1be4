import { RawCommand, RawReply } from '@tabhold/protocol/api/cdp';
import type { RawCdp } from '../raw/raw-cdp.ts';
import type { App } from '../server/server.ts';
import { abortOnDisconnect } from '../server/streaming.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { described } from './described.ts';
import { SessionParams } from './session-routes.ts';

export function addCdpRoutes(app: App, sessions: Sessions, rawCdp: RawCdp): void {
  const summary = 'Send one CDP command to the current tab, or at browser level';
  const route = described(summary, RawReply, { params: SessionParams, body: RawCommand });
  app.post('/v1/sessions/:session/cdp', route, ({ params, body }, reply) =>
    rawCdp.run(sessions.find(params.session), body, abortOnDisconnect(reply)),
  );
}
