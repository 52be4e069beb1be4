/**
 * Playwright's `locator.setInputFiles` swallows every protocol error and tries again until its timeout, which names
 * no cause. It gives up only on an exception in the page. So once it is plainly going round, the check that it runs
 * on the input before each try is answered with the refusal as that exception.
 */
import type { Call } from '../call.ts';
import type { CdpSession } from '../cdp-session.ts';

const TRIES = 3;
/** Besides the link's delay, how soon a try follows the one before if no person or script is in between. */
const GAP_MS = 1000;
const ROUND_TRIPS_PER_TRY = 12;
const PLAYWRIGHTS_CHECK = 'Non-multiple file input can only accept single file';

interface Streak {
  refusal: string;
  tries: number;
  endsAt: number;
}

const streaksBySession = new WeakMap<CdpSession, Streak>();

export function noteRefusal(session: CdpSession, refusal: string): void {
  const streak = streakOf(session);
  const endsAt = performance.now() + GAP_MS + ROUND_TRIPS_PER_TRY * (session.client.broker.link.traffic().rttMs ?? 0);
  streaksBySession.set(session, { refusal, tries: streak?.refusal === refusal ? streak.tries + 1 : 1, endsAt });
}

export function endRetries(call: Call<'Runtime.callFunctionOn'>): void {
  const streak = streakOf(call.session);
  if (!streak || streak.tries < TRIES || !JSON.stringify(call.params).includes(PLAYWRIGHTS_CHECK)) {
    call.forward();
    return;
  }
  streaksBySession.delete(call.session);
  const exceptionDetails = { exceptionId: 0, text: streak.refusal, lineNumber: 0, columnNumber: 0 };
  call.reply({ result: { type: 'undefined' }, exceptionDetails });
}

function streakOf(session: CdpSession): Streak | undefined {
  const streak = streaksBySession.get(session);
  return streak && performance.now() < streak.endsAt ? streak : undefined;
}
