import { CapturedState, LoadOutcome, LoadRequest, SaveRequest } from '@tabhold/protocol/api/logins';
import { MoveSession, RestoredSession, RestoreSession } from '@tabhold/protocol/api/restore';
import { MAX_STATE_BYTES } from '@tabhold/protocol/state-file';
import type { Logins } from '../logins/logins.ts';
import { sourceOf } from '../logins/read-state.ts';
import type { Outcome, Restorer } from '../restore/restorer.ts';
import type { Session } from '../sessions/session.ts';
import { viewFor } from './facade-routes.ts';
import { type AddOperation, type Call, inUse } from './operations.ts';

/** A state that is sent as text grows by its escapes. */
export const WITH_STATE = { bodyLimit: 2 * MAX_STATE_BYTES };

/** What takes a session's logins and tabs to a file, from one, or to another browser. */
export function addLoginRoutes(add: AddOperation, logins: Logins, restorer: Restorer): void {
  add(
    'saveSession',
    'POST /v1/sessions/:session/save',
    "Read the session's logins and tabs, as a storage state",
    { body: SaveRequest.nullish(), answer: CapturedState },
    (call) => logins.save(inUse(call), call.body ?? {}),
  );
  add(
    'loadSession',
    'POST /v1/sessions/:session/load',
    'Put saved logins and tabs into the session',
    { body: LoadRequest, answer: LoadOutcome, ...WITH_STATE },
    (call) => logins.load(inUse(call), sourceOf(call.body.state)),
  );
  add(
    'restoreSession',
    'POST /v1/sessions/:session/restore',
    'Put a session whose browser is gone on its successor',
    { body: RestoreSession.nullish(), answer: RestoredSession, ...WITH_STATE },
    (call) => relocated(call, (session) => restorer.restore(session, call.signal, call.body ?? {})),
  );
  add(
    'moveSession',
    'POST /v1/sessions/:session/move',
    'Move a session to another browser',
    { body: MoveSession, answer: RestoredSession },
    (call) => relocated(call, (session) => restorer.move(session, { ...call.body, caller: call.caller }, call.signal)),
  );
}

async function relocated(call: Call, work: (session: Session) => Promise<Outcome>): Promise<RestoredSession> {
  const session = inUse(call);
  const outcome = await work(session);
  return { ...viewFor(call.reply, session), ...outcome };
}
