import { AsyncLocalStorage } from 'node:async_hooks';
import type { Patience } from '@tabhold/playwright/messages';
import type { TabholdError } from '@tabhold/protocol/errors';
import type { RunSpec } from '@tabhold/protocol/executor/control';
import type { Page } from 'playwright-core';
import type { StopReason } from './threads.ts';

/** Something that a script is waiting for Playwright to do. */
export interface Step {
  name: string;
  /** Where in the script. */
  at: string | null;
  /** Gives it up, and resolves to Playwright's account of how far it got. */
  abort?(): Promise<string[]>;
}

/** Why a run ended before its script did. */
export type Halt =
  { kind: 'stopped'; reason: StopReason } | { kind: 'threw'; thrown: unknown } | { kind: 'lost'; error: TabholdError };

/** Soon enough to reach the caller within five seconds, also over a slow link. */
const TELL_AWAITED_MS = 3000;

const storage = new AsyncLocalStorage<ActiveRun | undefined>();

/** The run that the calling code descends from, by way of any promises and timers. It may have ended long ago. */
export function callingRun(): ActiveRun | undefined {
  return storage.getStore();
}

export function outsideRuns<T>(work: () => T): T {
  return storage.run(undefined, work);
}

/**
 * A run, for as long as any code descends from it. If it ends well, what it left going (a promise in `state`, say)
 * goes on. After any other ending it is silenced: its timers no longer fire, and its calls to Playwright neither go out nor return.
 */
export class ActiveRun {
  readonly steps = new Set<Step>();
  /** The pages on which a dialog is in this run's way. */
  touchedPages = new WeakSet<Page>();
  /** The open pages that it has worked on, and their popups. The latest comes first. */
  usedPages: Page[] = [];
  /** For each listener that the script added, and each handoff: whether it is still there. */
  readonly listening: (() => boolean)[] = [];
  readonly halted: Promise<Halt>;
  lastNamed: Pick<Step, 'name' | 'at'> = { name: 'a call to Playwright', at: null };
  /** Set if the bridge closed at a moment when the script did not depend on it. */
  lostBridge: TabholdError | null = null;
  #state: 'going' | 'done' | 'silenced' = 'going';
  #onSilence: (() => void)[] = [];
  #resolveHalted: (halt: Halt) => void = () => {};

  constructor(readonly spec: RunSpec) {
    this.halted = new Promise((resolve) => {
      this.#resolveHalted = resolve;
    });
  }

  get patience(): Patience {
    const { timeoutMs, findTimeoutMs } = this.spec;
    return { tellMs: Math.min(TELL_AWAITED_MS, timeoutMs / 2, findTimeoutMs ?? timeoutMs), failMs: findTimeoutMs };
  }

  get going(): boolean {
    return this.#state === 'going';
  }

  get silenced(): boolean {
    return this.#state === 'silenced';
  }

  enter<T>(work: () => T): T {
    return storage.run(this, work);
  }

  /** Returns the function that ends the step. A run that has lost its bridge is halted by its next one. */
  begin(step: Step): () => void {
    this.steps.add(step);
    if (this.lostBridge) this.halt({ kind: 'lost', error: this.lostBridge });
    return () => this.steps.delete(step);
  }

  use(page: Page): void {
    this.usedPages = [page, ...this.usedPages.filter((other) => other !== page && !other.isClosed())];
  }

  whenSilenced(undo: () => void): void {
    if (this.going) this.#onSilence.push(undo);
  }

  halt(halt: Halt): void {
    if (!this.going) return;
    this.#state = 'silenced';
    for (const undo of this.#onSilence.splice(0)) outsideRuns(undo);
    this.#resolveHalted(halt);
  }

  succeed(): void {
    this.#state = 'done';
    this.#onSilence = [];
  }

  /** A script that has no more use for the browser may still finish. */
  bridgeClosed(error: TabholdError): void {
    if (!this.going) return;
    this.lostBridge = error;
    if (this.steps.size > 0 || this.listening.some((isThere) => isThere())) this.halt({ kind: 'lost', error });
  }
}
