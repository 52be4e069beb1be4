import { TabholdError } from '@tabhold/protocol/errors';

export interface RecoveryPlan {
  /** One attempt to connect. */
  attempt(recovery: Recovery): Promise<void>;
  /** The wait before the next attempt, or null to give up. */
  delay(failures: number, error: TabholdError | null): number | null;
  /** When to give up, whatever `delay` says. */
  limitMs: number | null;
  /** Called once if it gives up, and never after `cancel`. */
  failed(error: TabholdError): void;
}

/**
 * One series of attempts to reach a browser. Its signal is the generation of those attempts: once it has aborted, a
 * step that was still awaited must change nothing.
 */
export class Recovery {
  /** What the present attempt waits for. */
  waiting: string | null = null;
  lastError: TabholdError | null = null;
  readonly #controller = new AbortController();
  readonly #limit: NodeJS.Timeout | undefined;
  #hurried = false;
  #wake: (() => void) | undefined;

  constructor(private readonly plan: RecoveryPlan) {
    if (plan.limitMs !== null) this.#limit = setTimeout(() => this.#giveUp(), plan.limitMs);
    void this.#run();
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Skips the wait before the next attempt. */
  hurry(): void {
    this.#hurried = true;
    this.#wake?.();
  }

  cancel(): void {
    clearTimeout(this.#limit);
    this.#controller.abort();
    this.#wake?.();
  }

  async #run(): Promise<void> {
    // The owner has to know of this recovery before it hears from it.
    await Promise.resolve();
    for (let failures = 0; !this.signal.aborted; failures++) {
      const delay = this.plan.delay(failures, this.lastError);
      if (delay === null) return this.#giveUp();
      await this.#pause(delay);
      if (this.signal.aborted) return;
      try {
        await this.plan.attempt(this);
        return clearTimeout(this.#limit);
      } catch (thrown) {
        this.lastError = TabholdError.from(thrown);
        this.waiting = null;
      }
    }
  }

  async #pause(ms: number): Promise<void> {
    if (ms > 0 && !this.#hurried) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, ms);
        this.#wake = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    this.#hurried = false;
  }

  #giveUp(): void {
    const error = this.lastError ?? new TabholdError('endpoint_unreachable', 'The browser did not answer.');
    this.cancel();
    this.plan.failed(error);
  }
}
