/**
 * How a keeper holds a session's domain policy and exposed ports from one daemon to the next. That daemon may be of
 * another build, so unlike the rest of the keeper's contract this may only be added to.
 */

/** A `Fetch` pattern that no request matches. It marks its CDP session as a guard. */
export const GUARD_MARK = 'tabhold:guard';

/** What `tabhold.keeper.guards` offers in a keeper's page. */
export interface KeptGuards {
  /** Its daemon has gone: ends the engines, and every CDP session that no guard needs. Says whether any is left. */
  retire(): boolean;
  /** Retires, and starts `events` anew, with one for each CDP session and for each request that waits. */
  inherit(): boolean;
  /** Resolves as soon as there are any: those that attach or detach a target, or pause a request. */
  events(): Promise<string[]>;
  call(method: string, params?: object, sessionId?: string): Promise<unknown>;
}
