import type { Method, Outcome, Params, Result } from '@tabhold/protocol/cdp/types';
import type { Address, Command } from './state.ts';

/** What becomes of a command. `later` and `hold` leave that to a `decide` that follows. */
export type Verdict =
  | { type: 'forward'; params?: object; to?: Address }
  | { type: 'answer'; outcome: Outcome }
  | { type: 'later' }
  | { type: 'hold' };

/** The params have the protocol's types, but nothing has checked that the client kept to them. It may throw a `CdpError`. */
export type Rule<M extends Method = Method> = (params: Params<M>, command: Command<M>) => Verdict;
export type Rules = { [M in Method]?: Rule<M> };

/** Runs when the browser has carried out a command that its rule forwarded, before the client hears of that. */
export type FollowUp<M extends Method = Method> = (result: Result<M>, params: Params<M>, command: Command<M>) => void;
export type FollowUps = { [M in Method]?: FollowUp<M> };

/** Like a follow-up, but its verdict takes the place of the browser's answer. An engine in the browser bypasses it. */
export type Revision<M extends Method = Method> = (
  ...args: Parameters<FollowUp<M>>
) => Exclude<Verdict, { type: 'forward' | 'hold' }> | undefined;
export type Revisions = { [M in Method]?: Revision<M> };

/** Sends it on, as it came or with other `params`. The client gets the browser's reply. */
export function forward(params?: object, to?: Address): Verdict {
  return { type: 'forward', params, to };
}

export function answer(outcome: Outcome): Verdict {
  return { type: 'answer', outcome };
}

export function reply(result: object = {}): Verdict {
  return answer({ result });
}

/** It has taken effect, and only its answer is still to come. */
export const LATER = { type: 'later' } satisfies Verdict;

/** It may yet be forwarded, so its CDP session's later commands wait, and it can be withdrawn. */
export const HOLD: Verdict = { type: 'hold' };

/** For a rule that answers by itself, so that the browser never gets to refuse a missing parameter. */
export function requireType(param: unknown, type: 'boolean' | 'string'): void {
  if (typeof param !== type) throw new TypeError(`not a ${type}`);
}

/** The browser-level CDP session that stands behind the one that a command came on. */
export function browserOf({ cdp, client }: Command): Address {
  return cdp.kind === 'browser' ? cdp : client.home;
}
