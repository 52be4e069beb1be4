import type { RawCommand, RawReply } from '@tabhold/protocol/api/cdp';
import { formatDuration } from '@tabhold/protocol/duration';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Browser } from '../browsers/browser.ts';
import type { Session } from '../sessions/session.ts';
import { withTrouble } from '../sessions/trouble.ts';
import type { Store } from '../store/store.ts';
import { BROWSER_LEVEL, RawClient, type RawRequest } from './raw-client.ts';
import { StoredStates } from './stored-states.ts';

const DEFAULT_TIMEOUT_MS = 60_000;

/** Serves `tabhold cdp`: gives each command its session's client, its target and its deadline. */
export class RawCdp {
  readonly #clientsBySession = new WeakMap<Session, RawClient>();

  constructor(private readonly store: Store) {}

  async run(session: Session, command: RawCommand, callerLeft: AbortSignal): Promise<RawReply> {
    const { method, params = {}, timeoutMs = DEFAULT_TIMEOUT_MS } = command;
    if (method === 'Browser.close' || method === 'Browser.crash') {
      throw new TabholdError('unsupported', `${method} was not sent: the browser is shared.`, {
        fix: `To be done with the session, run \`tabhold session end ${session.id}\`.`,
      });
    }
    session.touch();
    await session.prepared(callerLeft);
    const targetId = command.browser ? BROWSER_LEVEL : session.currentTab();
    const client =
      this.#clientsBySession.get(session) ?? new RawClient(session, new StoredStates(this.store, session.id));
    this.#clientsBySession.set(session, client);

    const deadline = new AbortController();
    const signal = AbortSignal.any([callerLeft, deadline.signal]);
    const request: RawRequest = { targetId, method, params, signal, unanswered: false };
    const stopClock = whenUpFor(session.browser, timeoutMs, () => deadline.abort(timeout(request, timeoutMs)));
    try {
      return await client.run(request).finally(stopClock);
    } catch (error) {
      const mayBeStuck =
        error instanceof TabholdError && (error.code === 'timeout' || /Target crashed/.test(error.message));
      if (!mayBeStuck) throw error;
      const { message, fix } = await withTrouble(session, targetId, error);
      throw new TabholdError(error.code, message, { fix });
    }
  }
}

/** A timer that stands still while the link is down. Returns what cancels it. */
function whenUpFor(browser: Browser, ms: number, expired: () => void): () => void {
  let left = ms;
  let running: { since: number; timer: NodeJS.Timeout } | undefined;
  const follow = (): void => {
    clearTimeout(running?.timer);
    const now = performance.now();
    if (running) left -= now - running.since;
    running = browser.state === 'ready' ? { since: now, timer: setTimeout(expired, Math.max(0, left)) } : undefined;
  };
  browser.on('state', follow);
  follow();
  return () => {
    browser.off('state', follow);
    clearTimeout(running?.timer);
  };
}

function timeout({ method, unanswered }: RawRequest, ms: number): TabholdError {
  const limit = formatDuration(ms);
  const message = unanswered
    ? `${method} was still unanswered after ${limit}. It may have run, or may yet, and was not sent again.`
    : `The tab did not answer for ${limit}, so ${method} was not sent.`;
  return new TabholdError('timeout', message, {
    fix: 'Allow more with --timeout.',
  });
}
