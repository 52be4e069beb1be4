import { isDeepStrictEqual } from 'node:util';
import type { BrowserState } from '@tabhold/protocol/api/status';
import { GROUPS, type Variables, variablesIn } from '@tabhold/protocol/caller';
import { hasLostAgent, overlay, without } from '../host/environment.ts';
import type { BrowserRecord } from '../store/records.ts';

/**
 * Whose variables a browser is reached with. Those that have worked are stored in its source, and stay for as long as
 * they work. While it cannot be reached, each further caller's get one attempt, so that nobody's can spoil the others'.
 */
export class Callers {
  #offered: Variables | undefined;

  constructor(
    private readonly record: BrowserRecord,
    private readonly save: () => void,
  ) {}

  get variables(): Variables | undefined {
    return this.#offered ?? this.#stored;
  }

  offer(offered: Variables, state: BrowserState): void {
    const stored = this.#stored ?? {};
    // The PATH that has found its programs is not what has broken.
    const caller = overlay(offered, variablesIn(GROUPS.path, stored));
    if (state === 'gone') {
      // For its release, and for its successor.
      this.#store(overlay(stored, caller));
    } else if (state === 'ready') {
      if (caller.SSH_AUTH_SOCK && hasLostAgent(stored)) this.#store(overlay(stored, variablesIn(GROUPS.agent, caller)));
    } else if (this.record.source.kind !== 'launched') {
      // A caller without a proxy may have left the network that needed one.
      this.#offered = overlay(without(GROUPS.proxy, stored), caller);
    }
  }

  /** A failure may end the attempts for every session, so one with offered variables is checked with the stored ones. */
  async during<T>(attempt: () => Promise<T>, isWorthChecking: (thrown: unknown) => boolean): Promise<T> {
    const tried = this.#offered;
    try {
      const result = await attempt();
      if (tried) this.#store(tried);
      this.#offered = undefined;
      return result;
    } catch (thrown) {
      if (this.#offered === tried) this.#offered = undefined;
      if (!tried || isDeepStrictEqual(tried, this.#stored) || !isWorthChecking(thrown)) throw thrown;
      return this.during(attempt, isWorthChecking);
    }
  }

  get #stored(): Variables | undefined {
    const { source } = this.record;
    return source.kind === 'extension' ? undefined : source.caller;
  }

  #store(caller: Variables): void {
    const { source } = this.record;
    if (source.kind === 'extension') return;
    this.#offered = undefined;
    this.record.source = { ...source, caller };
    this.save();
  }
}
