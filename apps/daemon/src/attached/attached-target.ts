import { isDeepStrictEqual } from 'node:util';
import { ADD_SCRIPT, REMOVE_SCRIPT, type Step, stepsBetween } from '@tabhold/protocol/cdp/state-commands';
import type { TargetInfo } from '@tabhold/protocol/cdp/types';

/** Sends a command to the target. Resolves with the result, or with nothing if it was refused. */
type SendToTarget = (method: string, params?: object) => Promise<unknown>;

/** One tab, frame or worker, and what has been set on our CDP session with it. */
export class AttachedTarget {
  /** Resolves when all that was sent to it has been answered. */
  settled: Promise<unknown> = Promise.resolve();
  #steps: Step[] = [];
  #sources: string[] = [];
  #scripts: Promise<unknown>[] = [];

  constructor(
    readonly sessionId: string,
    readonly info: TargetInfo,
    readonly parent: AttachedTarget | undefined,
    private readonly send: SendToTarget,
  ) {}

  get top(): AttachedTarget {
    return this.parent?.top ?? this;
  }

  /** Sends what differs, and waits for nothing: a paused target may not answer until it has been released. */
  apply(steps: Step[], sources: string[], paused: boolean): void {
    const answers = stepsBetween(this.#steps, steps).map(({ method, params }) => this.send(method, params));
    this.#steps = steps;
    if (!isDeepStrictEqual(sources, this.#sources)) answers.push(this.#replaceScripts(sources, paused));
    if (paused) answers.push(this.send('Runtime.runIfWaitingForDebugger'));
    this.settled = Promise.all([this.settled, ...answers]).then(() => {});
  }

  /** Adds to `settled` what can only be done once all that was sent has been answered. */
  afterwards(work: () => Promise<void>): void {
    this.settled = this.settled.then(work);
  }

  /** A paused popup already has a blank document, which its opener may go on to use, so its scripts run at once. */
  #replaceScripts(sources: string[], runImmediately: boolean): Promise<unknown> {
    const removals = this.#scripts.map((added) => added.then((script) => script && this.send(REMOVE_SCRIPT, script)));
    const enabling = this.#scripts.length === 0 && this.send('Page.enable');
    // A popup's context is made on first use. If a script were that use, it would run again as the new document's.
    if (runImmediately && this.info.type === 'page') void this.send('Runtime.evaluate', { expression: '' });
    this.#sources = sources;
    this.#scripts = sources.map((source) => this.send(ADD_SCRIPT, { source, runImmediately }));
    return Promise.all([...removals, enabling, ...this.#scripts]);
  }
}
