import type { RawReply } from '@tabhold/protocol/api/cdp';
import type { Step } from '@tabhold/protocol/cdp/state-commands';
import { CdpError } from '@tabhold/protocol/cdp/types';
import { TabholdError } from '@tabhold/protocol/errors';
import pTimeout from 'p-timeout';
import type { LocalClient } from '../sessions/local-client.ts';
import type { Session } from '../sessions/session.ts';
import { Attachment, isStale } from './attachment.ts';
import type { StoredStates } from './stored-states.ts';
import { after, without } from './tab-state.ts';

/** In the place of a target id, for commands at browser level. */
export const BROWSER_LEVEL = 'browser';

/** One `cdp` call. */
export interface RawRequest extends Step {
  targetId: string;
  /** Once it aborts, the caller gets its reason, and the command is not sent if it has not left yet. */
  signal: AbortSignal;
  /** Whether the command is on its way, or with the browser. */
  unanswered: boolean;
}

/**
 * Runs a session's `cdp` calls, on one CDP session for each tab. Only Chromium's "session not found" proves that a
 * command did not run, so only that is retried: once, on the same target, and with what earlier calls had set.
 */
export class RawClient {
  readonly #attachmentsByTargetId = new Map<string, Promise<Attachment>>();
  #callers = 0;
  #local: Promise<LocalClient> | undefined;

  constructor(
    private readonly session: Session,
    private readonly states: StoredStates,
  ) {
    session.on('tabs', () => this.#forgetClosedTabs());
    this.#forgetClosedTabs();
  }

  async run(request: RawRequest): Promise<RawReply> {
    const { method, signal } = request;
    const attempts = this.#attempt(request).catch((error: unknown) => {
      if (!isStale(error)) throw error;
      return this.#attempt(request);
    });
    this.#callers++;
    try {
      return await pTimeout(attempts, { milliseconds: Infinity, signal });
    } catch (error) {
      if (!isStale(error)) throw error;
      const message = `The tab's CDP session ended twice in a row. ${method} did not run.`;
      throw new TabholdError('cdp_error', message, { fix: 'Try again.', retryable: true });
    } finally {
      this.#callers--;
      // A lane can only drop all of its unsent commands, so this one is withdrawn only if nobody else is waiting.
      if (request.unanswered && this.#callers === 0) this.#local?.then((local) => local.withdraw()).catch(() => {});
    }
  }

  async #attempt(request: RawRequest): Promise<RawReply> {
    const { targetId, method } = request;
    const attaching = this.#attachmentTo(targetId);
    const attachment = await attaching.catch((error: unknown) => {
      throw this.#notSent(request, error);
    });
    request.signal.throwIfAborted();
    try {
      request.unanswered = true;
      const result = await attachment.send(request);
      const warnings = attachment.warnings.splice(0);
      try {
        this.states.set(targetId, after(this.states.get(targetId), request, result));
      } catch (error) {
        warnings.push(`${method} ran, but a restart of the daemon would lose it. ${TabholdError.from(error).message}`);
      }
      return { result, warnings };
    } catch (error) {
      if (isStale(error)) this.#forget(targetId, attaching);
      throw error;
    } finally {
      request.unanswered = false;
    }
  }

  /** However many callers find a CDP session gone, they wait for the same new one. */
  #attachmentTo(targetId: string): Promise<Attachment> {
    const known = this.#attachmentsByTargetId.get(targetId);
    if (known) return known;
    const attaching = this.#attach(targetId);
    this.#attachmentsByTargetId.set(targetId, attaching);
    attaching.catch(() => this.#forget(targetId, attaching));
    return attaching;
  }

  #forget(targetId: string, attaching: Promise<Attachment>): void {
    if (this.#attachmentsByTargetId.get(targetId) === attaching) this.#attachmentsByTargetId.delete(targetId);
  }

  async #attach(targetId: string): Promise<Attachment> {
    const local = await this.#open();
    const { sessionId } =
      targetId === BROWSER_LEVEL
        ? { sessionId: undefined }
        : await local.call('Target.attachToTarget', { targetId, flatten: true });
    const attachment = new Attachment(local, sessionId);
    const state = this.states.get(targetId);
    const refusalsByKey = state.others.length > 0 ? new Map<string, string>() : await attachment.restore(state);
    const lost = [...state.others, ...refusalsByKey.values()];
    if (lost.length > 0) {
      if (sessionId) local.call('Target.detachFromTarget', { sessionId }).catch(() => {});
      // The caller is told once. The next call goes on with the rest.
      this.states.set(targetId, { ...without(state, (key) => refusalsByKey.has(key)), others: [] });
      this.session.report('cdp.lost', { targetId, lost });
      throw new TabholdError(
        'cdp_error',
        `The CDP session of earlier calls has ended, and what they set with ${lost.join(', ')} cannot be restored.`,
        { fix: 'Set that again if you still need it, then repeat the command.' },
      );
    }
    const restored = [...new Set(Object.values(state.steps).map(({ method }) => method))];
    if (restored.length > 0) {
      this.session.report('cdp.restored', { targetId, restored });
      attachment.warnings.push(
        `The CDP session of earlier calls had ended. Restored on a new one: ${restored.join(', ')}. Its object and node ids are void.`,
      );
    }
    return attachment;
  }

  #open(): Promise<LocalClient> {
    const forget = (): void => {
      this.#local = undefined;
      this.#attachmentsByTargetId.clear();
    };
    if (!this.#local) {
      const witness = this.session.witness?.client('cdp');
      this.#local = this.session.openLocal({ allContexts: true, witness: witness?.commands }).then((local) => {
        witness?.joined();
        local.once('close', (why) => witness?.left(why?.reason ?? 'it was closed'));
        return local.setMaxListeners(0).once('close', forget);
      });
      this.#local.catch(forget);
    }
    return this.#local;
  }

  /** Says why a command could not be given a CDP session. */
  #notSent({ targetId, method }: RawRequest, error: unknown): unknown {
    if (targetId !== BROWSER_LEVEL && !this.session.tabs.has(targetId)) {
      return new TabholdError('tab_gone', `The tab was closed, so ${method} did not run. No other tab was used.`, {
        fix: `Run \`tabhold tab new -s ${this.session.id}\`, or choose one with \`tabhold tab select\`.`,
      });
    }
    const { code, message, fix } = TabholdError.from(error);
    if (code === 'outcome_unknown') {
      return new TabholdError('browser_unavailable', `The link was lost; ${method} was not sent.`, {
        fix: 'Try again.',
      });
    }
    if (code !== 'cdp_error' || isStale(error)) return error;
    const why = error instanceof CdpError ? `Could not attach to the tab: ${message}.` : message;
    return new TabholdError(code, `${why} ${method} did not run.`, { fix });
  }

  #forgetClosedTabs(): void {
    for (const targetId of new Set([...this.states.targetIds(), ...this.#attachmentsByTargetId.keys()])) {
      if (targetId === BROWSER_LEVEL || this.session.tabs.has(targetId)) continue;
      this.#attachmentsByTargetId.delete(targetId);
      try {
        this.states.delete(targetId);
      } catch {
        // The row is harmless, and goes with its session at the latest.
      }
    }
  }
}
