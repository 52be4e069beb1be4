import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Launch, STATE_FILE } from '@tabhold/protocol/executor/control';
import { breakLoops } from './loop-breaker.ts';

const CHECK_EVERY_MS = 500;
/** For writing a full heap, or for a script to come back from outside JavaScript. */
const KEEPING_LIMIT_MS = 60_000;

interface RetirementParts {
  /** Asks the main thread, whose answer goes to `stateKept`. */
  keepState(): void;
  die(): void;
}

/** Ends an executor that no daemon has adopted within `grace`, once its `state` is on disk. */
export class Retirement {
  /** Set while there is no daemon. */
  #orphanedAt: number | null = performance.now();
  /** Set while the main thread has been asked. */
  #keeping: { since: number; callOff?: () => void } | null = null;

  constructor(
    private readonly launch: Launch,
    private readonly parts: RetirementParts,
  ) {
    setInterval(() => this.#check(), CHECK_EVERY_MS);
  }

  setAdopted(isAdopted: boolean): void {
    this.#orphanedAt = isAdopted ? null : performance.now();
  }

  stateKept(failed: boolean): void {
    this.#keeping?.callOff?.();
    this.#keeping = null;
    // A daemon has come meanwhile, and the file would be out of date by the time that it is read.
    if (this.#orphanedAt === null) rmSync(join(this.launch.folder, STATE_FILE), { force: true });
    // With a full disk, this process is the only place where `state` is safe.
    else if (failed) this.#orphanedAt = performance.now();
    else this.parts.die();
  }

  #check(): void {
    if (this.#orphanedAt === null) return;
    const now = performance.now();
    const keeping = this.#keeping;
    // With its folder deleted, no daemon could ever find this executor.
    if (!existsSync(this.launch.folder) || (keeping && now - keeping.since > KEEPING_LIMIT_MS)) this.parts.die();
    else if (keeping) keeping.callOff ??= breakLoops();
    else if (now - this.#orphanedAt > this.launch.graceMs) {
      this.#keeping = { since: now };
      this.parts.keepState();
    }
  }
}
