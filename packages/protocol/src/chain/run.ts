import { CdpErrorCode, type CdpFailure, TARGET_CLOSED } from '../cdp/envelope.ts';
import type { Outcome } from '../cdp/types.ts';
import { includes, type Step, valueAt, withValueAt } from './steps.ts';

export interface RunEffects {
  /** The step's holes are filled. */
  send(step: Step): void;
  /** Once for each step, and before anything that follows from it. */
  ended(step: Step, outcome: Outcome): void;
}

interface Progress {
  step: Step;
  phase: 'waiting' | 'begun' | 'ended';
  /** How many of the steps that it names have yet to end. */
  awaited: number;
  readonly followers: Progress[];
  /** Whether a later step has a hole for its result. Any other result is not kept. */
  isNamed: boolean;
  result?: unknown;
  failure?: string;
}

/** Why a step counts as failed. CDP tells of a failed navigation, and of a script that threw, in a result. */
export function failureOf({ result, error }: Outcome): string | undefined {
  const { errorText, exceptionDetails } = (result ?? {}) as { errorText?: string; exceptionDetails?: object };
  return error?.message ?? (errorText || (exceptionDetails && 'a script threw an exception'));
}

/** One chain under way. Steps that are free to begin at the same moment do so together, in the order of the list. */
export class ChainRun {
  readonly #all: Progress[];
  readonly #begunById = new Map<number, Progress>();
  readonly #free: Progress[] = [];
  readonly #effects: RunEffects;
  #left: number;
  #isStopped = false;
  #isAdvancing = false;

  constructor(steps: Step[], effects: RunEffects) {
    this.#effects = effects;
    this.#all = steps.map((step) => ({ step, phase: 'waiting', awaited: 0, followers: [], isNamed: false }));
    this.#left = steps.length;
    for (const one of this.#all) {
      const named = (one.step.holes ?? []).map(({ step }) => step);
      for (const index of named) this.#at(index).isNamed = true;
      one.awaited = named.length + (one.step.after?.length ?? 0);
      for (const index of [...named, ...(one.step.after ?? [])]) this.#at(index).followers.push(one);
      if (one.awaited === 0) this.#free.push(one);
    }
  }

  get isOver(): boolean {
    return this.#left === 0;
  }

  /** Begins the steps that wait for no other. */
  start(): void {
    this.#advance();
  }

  /** Of the step that is under way with this id, if there is one. */
  awaits(id: number): { isNamed: boolean } | undefined {
    return this.#begunById.get(id);
  }

  answered(id: number, outcome: Outcome): void {
    const one = this.#begunById.get(id);
    if (one) this.#end(one, outcome);
    this.#advance();
  }

  heard(method: string, sessionId: string | undefined, read: () => unknown): void {
    for (const one of [...this.#begunById.values()]) {
      const { step } = one;
      if (!step.event || step.method !== method || step.sessionId !== sessionId) continue;
      const result = read();
      if (includes(result, step.params ?? {})) this.#end(one, { result });
    }
    this.#advance();
  }

  /** Chromium never answers what was under way on a CDP session that has ended. */
  detached(sessionId: string): void {
    const error = { code: CdpErrorCode.failed, message: TARGET_CLOSED };
    for (const one of [...this.#begunById.values()]) if (one.step.sessionId === sessionId) this.#end(one, { error });
    this.#advance();
  }

  #advance(): void {
    if (this.#isAdvancing) return;
    this.#isAdvancing = true;
    // The list grows meanwhile, as a step that is skipped frees others.
    for (const one of this.#free) if (one.phase === 'waiting') this.#begin(one);
    this.#free.length = 0;
    this.#isAdvancing = false;
  }

  #begin(one: Progress): void {
    const { holes = [], after = [], always, event } = one.step;
    const needed = [...holes.map(({ step }) => step), ...(always ? [] : after)];
    const failure = [one.step, ...needed.map((index) => this.#at(index))]
      .map((cause) => cause.failure)
      .find((found) => found !== undefined);
    if (failure !== undefined) return this.#end(one, { error: notRun(failure) });
    for (const { to, step, from } of holes) {
      const value = valueAt(this.#at(step).result, from);
      const missing = `${this.#at(step).step.method} gave no ${from.join('.')}`;
      if (value === undefined) return this.#end(one, { error: notRun(missing) });
      one.step = withValueAt(one.step, to, value);
    }
    one.phase = 'begun';
    this.#begunById.set(one.step.id, one);
    if (event) this.#giveUpIfLate(one);
    else this.#effects.send(one.step);
  }

  #end(one: Progress, outcome: Outcome): void {
    if (one.phase === 'ended') return;
    one.phase = 'ended';
    one.failure = failureOf(outcome);
    if (one.isNamed) one.result = outcome.result;
    this.#begunById.delete(one.step.id);
    this.#left--;
    this.#effects.ended(one.step, outcome);
    if (one.failure !== undefined && !one.step.optional) this.#stop(one.failure);
    for (const follower of one.followers) if (--follower.awaited === 0) this.#free.push(follower);
    for (const other of [...this.#begunById.values()]) this.#giveUpIfLate(other);
  }

  #giveUpIfLate(one: Progress): void {
    const { event, method } = one.step;
    const until = event?.until === undefined ? undefined : this.#at(event.until);
    if (until?.phase === 'ended') this.#end(one, { error: notRun(until.failure ?? `no ${method} came`) });
  }

  /** A command that has been sent is still waited for. */
  #stop(failure: string): void {
    if (this.#isStopped) return;
    this.#isStopped = true;
    for (const one of this.#all) {
      const { always, event } = one.step;
      if (!always && (one.phase === 'waiting' || event)) this.#end(one, { error: notRun(failure) });
    }
  }

  #at(index: number): Progress {
    return this.#all[index] as Progress;
  }
}

/** With the message of the failure that kept it from running. */
function notRun(message: string): CdpFailure {
  return { code: CdpErrorCode.withdrawn, message };
}
