import { CdpErrorCode } from '../cdp/envelope.ts';
import {
  CdpError,
  type EventName,
  type EventParams,
  type Method,
  type Outcome,
  type Params,
  type Result,
} from '../cdp/types.ts';
import { failureOf } from './run.ts';
import { type Hole, isContainer, type Path, type Step, valueAt } from './steps.ts';

/** A step that is in the chain already, or one of an earlier chain that has ended. */
export type Earlier = { readonly result: Promise<unknown>; readonly outcome?: Outcome };

/** A value in a reply that has yet to come. */
export class Named<T> {
  declare readonly type: T;
  readonly reply: Earlier;
  readonly path: Path;

  constructor(reply: Earlier, path: Path) {
    this.reply = reply;
    this.path = path;
  }
}

/** A `T` in which any part may be named instead of given. */
export type Open<T> = Named<T> | (T extends object ? { [Key in keyof T]: Open<T[Key]> } : T);

/** The CDP session that a step is for. */
export interface On {
  sessionId: Open<string> | undefined;
}

type Some<T> = T extends object ? { [Key in keyof T]?: Some<T[Key]> } : T;

type At<T, Keys> = Keys extends [infer Key, ...infer Rest]
  ? Key extends keyof NonNullable<T>
    ? At<NonNullable<T>[Key], Rest>
    : unknown
  : NonNullable<T>;

/** What a step will give. */
export class Reply<T> {
  /** Rejects with a `CdpError`. Its code is `withdrawn` if the step did not run, and its message then says why not. */
  readonly result: Promise<T>;
  /** Once it has ended. */
  outcome: Outcome | undefined;

  constructor(result: Promise<T>) {
    this.result = result;
  }

  /** For a later step, which fails if the value is absent. */
  get<const Keys extends Path>(...path: Keys): Named<At<T, Keys>> {
    return new Named(this, path);
  }
}

export interface StepOptions<T> extends Pick<Step, 'optional' | 'always' | 'quiet'> {
  /** Steps to wait for, beside those whose values it names. */
  after?: Earlier[];
  /** Runs as the reply is read, and so before any later message. */
  next?(outcome: Outcome<T>): void;
}

type Found = Pick<Step, 'failure'> & { holes: Hole[] };

/** Gives each step an id and has it run. Each `next` is called once. */
export type ChainSender = (steps: { step: Omit<Step, 'id'>; next(outcome: Outcome): void }[]) => void;

/**
 * Collects commands that cross the link together. On the browser's side each is sent as soon as the steps that it names
 * have been answered. The first failure stops those that have not begun.
 */
export class Chain {
  readonly #steps: Parameters<ChainSender>[0] = [];
  readonly #indexByReply = new Map<Earlier, number>();
  readonly #send: ChainSender;
  readonly #on: On;
  #failure: CdpError | undefined;

  /** A step is for `on` unless it says otherwise. */
  constructor(send: ChainSender, on: On) {
    this.#send = send;
    this.#on = on;
  }

  call<M extends Method>(
    method: M,
    params?: Open<Params<M>>,
    on?: On,
    options: StepOptions<Result<M>> = {},
  ): Reply<Result<M>> {
    return this.#add({ method, params }, on, options);
  }

  /** The first such event that has all of `where`, from when this step begins. It fails if `until` ends first. */
  event<E extends EventName>(
    method: E,
    where: Open<Some<EventParams<E>>> | undefined,
    on?: On,
    { until, ...options }: StepOptions<EventParams<E>> & { until?: Earlier } = {},
  ): Reply<EventParams<E>> {
    return this.#add({ method, params: where, event: { until: until && this.#indexOf(until) } }, on, options);
  }

  /** Sends the chain, and resolves when every step has ended. Rejects with the first failure that is not `optional`. */
  async run(): Promise<void> {
    const replies = [...this.#indexByReply.keys()];
    this.#indexByReply.clear();
    if (replies.length > 0) this.#send(this.#steps.splice(0));
    await Promise.allSettled(replies.map(({ result }) => result));
    if (this.#failure) throw this.#failure;
  }

  #add<T>(
    { params, ...head }: Pick<Step, 'method' | 'event'> & { params: unknown },
    { sessionId }: On = this.#on,
    { after = [], next, ...flags }: StepOptions<T>,
  ): Reply<T> {
    const found: Found = { holes: [], failure: undefined };
    const given = this.#withoutNamed({ params, sessionId }, [], found) as Pick<Step, 'params' | 'sessionId'>;
    for (const { outcome } of flags.always ? [] : after) found.failure ??= outcome && failureOf(outcome);
    const awaited = after.filter(({ outcome }) => !outcome).map((reply) => this.#indexOf(reply));
    const step = { ...head, ...given, ...flags, ...found, after: awaited };
    const reply: Reply<T> = new Reply(
      new Promise<T>((resolve, reject) => {
        const settle = (outcome: Outcome): void => {
          reply.outcome = outcome;
          const message = flags.optional ? undefined : failureOf(outcome);
          if (message !== undefined)
            this.#failure ??= new CdpError(outcome.error ?? { code: CdpErrorCode.failed, message });
          if (outcome.error) reject(new CdpError(outcome.error));
          else resolve(outcome.result as T);
          next?.(outcome as Outcome<T>);
        };
        this.#steps.push({ step, next: settle });
      }),
    );
    // Most results are of no interest, and `run` tells of a failure.
    reply.result.catch(() => {});
    this.#indexByReply.set(reply, this.#steps.length - 1);
    return reply;
  }

  #withoutNamed(value: unknown, to: Path, found: Found): unknown {
    if (value instanceof Named) {
      const { reply, path } = value;
      if (!reply.outcome) return void found.holes.push({ to, step: this.#indexOf(reply), from: path });
      const known = valueAt(reply.outcome.result, path);
      found.failure ??=
        failureOf(reply.outcome) ?? (known === undefined ? `No ${path.join('.')} was given` : undefined);
      return known;
    }
    if (!isContainer(value)) return value;
    if (Array.isArray(value)) return value.map((inner, at) => this.#withoutNamed(inner, [...to, at], found));
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [key, this.#withoutNamed(inner, [...to, key], found)]),
    );
  }

  #indexOf(reply: Earlier): number {
    const index = this.#indexByReply.get(reply);
    if (index === undefined) throw new Error('A step names one that is under way in another chain.');
    return index;
  }
}
