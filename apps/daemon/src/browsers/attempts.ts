import { TabholdError } from '@tabhold/protocol/errors';
import { Ended, Throttled } from '../dial/attach/failures.ts';
import type { Settings } from '../host/settings.ts';
import type { Connected, Link } from '../link/link.ts';
import type { Identity } from '../store/records.ts';
import { recognise } from './recognise.ts';
import type { Recovery, RecoveryPlan } from './recovery.ts';
import { Restraint } from './restraint.ts';

export interface Meeting {
  /** Null at the first. */
  known: Identity | null;
  boundTabs(): string[];
  /** Why the CDP sessions of the last connection are lost, if the link finds out. */
  lost(cause: string): void;
}

/** Whether a failure is the endpoint's own word on its browser, which no other way to it would change. */
export function wasHeard(thrown: unknown): boolean {
  return thrown instanceof Ended || thrown instanceof Throttled || TabholdError.from(thrown).code === 'browser_gone';
}

/** Makes the attempts to reach one browser, and says how they are spaced and when they stop. */
export class Attempts {
  readonly restraint = new Restraint();
  /** Whether the browser has asked its user to allow a connection, as it would for the next. */
  asksUser = false;
  #hasAnswered = false;

  constructor(
    private readonly link: Link,
    private readonly settings: Settings,
  ) {}

  /** For one series. `attempt` is all of one attempt, of which `connect` is the first part. */
  plan(
    { isKnown, afterDrop }: { isKnown: boolean; afterDrop: boolean },
    attempt: RecoveryPlan['attempt'],
  ): Omit<RecoveryPlan, 'failed'> {
    const { grace, waitForBrowser } = this.settings;
    let firstFailureAt: number | undefined;
    return {
      attempt: (recovery) =>
        attempt(recovery).catch((thrown: unknown) => {
          if (isKnown && thrown instanceof Ended) throw new TabholdError('browser_gone', thrown.message);
          throw this.restraint.failed(TabholdError.from(thrown), Date.now());
        }),
      delay: (failures, error) => {
        const pause = this.restraint.pause(Date.now());
        if (!error && !afterDrop) return pause;
        if (error?.code === 'browser_gone' || this.restraint.spent) return null;
        if (!isKnown) {
          // Someone is waiting to hear whether a new endpoint works, so only "not ready yet" is worth another try,
          // or a drop in mid-connect, which may have left a keeper's tab.
          firstFailureAt ??= performance.now();
          const inTime = performance.now() + pause - firstFailureAt < waitForBrowser;
          const wasCut = this.#hasAnswered && error?.code !== 'unsupported';
          if (!(wasCut || error?.code === 'endpoint_not_ready') || !inTime) return null;
        }
        const delay = this.link.retryDelay(failures, error);
        return delay === null ? null : Math.max(delay, pause);
      },
      limitMs: isKnown ? grace : null,
    };
  }

  /** Rejects with `browser_gone` if another browser answers than the known one. */
  async connect(recovery: Recovery, meeting: Meeting): Promise<Connected & { identity: Identity }> {
    const { signal } = recovery;
    const { known } = meeting;
    let recognising = Promise.resolve(known);
    const connected = await this.link.connect({
      signal,
      asksWho: true,
      waiting: (what) => {
        recovery.waiting = `waiting for ${what}`;
      },
      asksUser: () => {
        this.asksUser = true;
      },
      upgraded: (guid) => {
        if (guid === null || guid !== known?.guid) this.restraint.upgraded();
      },
      lost: meeting.lost,
      recognise: async (guid, call) => {
        recognising = recognise(known, meeting.boundTabs(), guid, call);
        // At a first meeting there is no wrong browser, so one that its URL names answers while the link is set up.
        if (known || guid === null) await recognising;
        else recognising.catch(() => {});
        if (known) this.restraint.reset();
        // Where the URL does not name a browser, another connection may start another, billed one.
        this.#hasAnswered = guid !== null;
      },
    });
    const identity = await recognising.catch((error: unknown) => {
      if (!signal.aborted) this.link.reset();
      throw error;
    });
    if (!signal.aborted) this.restraint.reset();
    return { ...connected, identity: identity as Identity };
  }
}
