import type { MessageHeader } from '@tabhold/protocol/cdp/envelope';
import { isSharedWorker } from '@tabhold/protocol/cdp/targets';
import type { Protocol } from 'devtools-protocol';
import type { Binding } from './binding.ts';
import { requestIdIn } from './guard-sessions.ts';

/** The latest. While the daemon answers them, the older ones are long over. */
const MAX_REMEMBERED = 10_000;

type Command = [method: string, params: object, sessionId: string];

export interface PublicPausesParts {
  browser: Pick<Binding, 'post'>;
  /** Whether a tab outside the sessions may depend on this CDP session's target. */
  isPublic(sessionId: string): boolean;
  /** Fails the paused requests that the daemon has sent itself, which must not go out again. */
  failSent(sessionId: string): void;
}

/**
 * What waits for the daemon in targets that are not the sessions' alone: a tab that `--all-tabs` shows, or a worker that
 * serves other tabs too. Ending each pause, and not its CDP session, leaves a client its page and its routes.
 */
export class PublicPauses {
  /** Chromium refuses one that comes after the daemon's own, which does no harm. */
  readonly #endings = new Set<Command>();

  constructor(private readonly parts: PublicPausesParts) {}

  heard(message: string, header: MessageHeader): void {
    const ending = endingOf(message, header);
    if (!ending || !this.parts.isPublic(ending[2])) return;
    const [oldest = ending] = this.#endings.add(ending);
    if (this.#endings.size > MAX_REMEMBERED) this.#endings.delete(oldest);
  }

  endAll(): void {
    const { browser, isPublic, failSent } = this.parts;
    if (this.#endings.size === 0) return;
    // A session may have adopted the tab since.
    const endings = [...this.#endings].filter(([, , sessionId]) => isPublic(sessionId));
    this.#endings.clear();
    for (const sessionId of new Set(endings.map(([, , id]) => id))) failSent(sessionId);
    for (const ending of endings) browser.post(...ending);
  }
}

function endingOf(message: string, { method, sessionId = '' }: MessageHeader): Command | undefined {
  switch (method) {
    case 'Fetch.requestPaused':
      return ['Fetch.continueRequest', { requestId: requestIdOf(message) }, sessionId];
    case 'Fetch.authRequired': {
      const params = { requestId: requestIdOf(message), authChallengeResponse: { response: 'Default' } };
      return ['Fetch.continueWithAuth', params, sessionId];
    }
    case 'Debugger.paused':
      return ['Debugger.resume', {}, sessionId];
    case 'Inspector.targetReloadedAfterCrash':
      return ['Runtime.runIfWaitingForDebugger', {}, sessionId];
    case 'Target.attachedToTarget': {
      // Any other target of a stranger's is released at once.
      const event: Protocol.Target.AttachedToTargetEvent = JSON.parse(message).params;
      const waits = event.waitingForDebugger && isSharedWorker(event.targetInfo);
      return waits ? ['Runtime.runIfWaitingForDebugger', {}, event.sessionId] : undefined;
    }
    default:
      return undefined;
  }
}

/** A copy, since a slice of a string keeps all of it, and a request may have a large body. */
function requestIdOf(message: string): string {
  return [...(requestIdIn(message) ?? '')].join('');
}
