import type { LivenessLimits } from '@tabhold/liveness/liveness';
import { formatDuration } from '@tabhold/protocol/duration';
import { MESSAGE_LIMIT_MIB } from '@tabhold/protocol/keeper/contract';

/** A renderer on a busy machine can be this late. */
export const SHORTEST_SILENCE_MS = 6000;
/** So that a keeper which chokes on a reply holds up the other clients for under a minute. */
const LONGEST_SILENCE_MS = 40_000;
/** A large reply keeps the browser itself busy first, and then the keeper for two or three times as long. */
const BUSY_FACTOR = 4;
/** Short, so that a socket which lasts only a second still adds to the evidence. */
const TICK_MS = 250;

export interface WatchParts {
  /** Whether the keeper has yet to acknowledge something. */
  isOwed(): boolean;
  /** Each resolves with any answer, and rejects if the socket ends. They share one socket, and so arrive in order. */
  askKeeper(): Promise<unknown>;
  askBrowser(): Promise<unknown>;
  hung(cause: string): void;
}

/** How long a keeper is known to have left questions unanswered. It adds up over sockets, until the keeper is heard. */
export interface Evidence {
  ms: number;
}

interface Silence {
  slowestAnswerMs: number;
  /** When the browser was last asked, and whether that is still open. */
  askedAt: number | null;
  isAsking: boolean;
}

/**
 * Tells a hung keeper from a slow link, which pongs cannot: the browser sends those. A quiet keeper is asked something,
 * and then the browser, again and again. Each answer of the browser proves that the link has carried all that came
 * before it, so only the time between those answers counts against the keeper.
 */
export class KeeperWatch {
  readonly #timer: NodeJS.Timeout;
  #heardAt = performance.now();
  #silence: Silence | null = null;

  constructor(
    private readonly limits: LivenessLimits,
    private readonly parts: WatchParts,
    private readonly evidence: Evidence,
  ) {
    this.#timer = setInterval(() => this.#tick(), TICK_MS).unref();
  }

  /** Who has not answered for `deadAfter`, and for how long. */
  get stall(): string | null {
    const { ms } = this.evidence;
    const { askedAt = null, isAsking = false } = this.#silence ?? {};
    const stalledMs = Math.min(this.limits.deadAfter, LONGEST_SILENCE_MS / 2);
    if (ms >= stalledMs) return `The keeper has not answered for ${formatDuration(ms)}, and is replaced if that lasts.`;
    const waitedMs = isAsking && askedAt !== null ? performance.now() - askedAt : 0;
    if (waitedMs < this.limits.deadAfter) return null;
    return `The browser has answered no command for ${formatDuration(waitedMs)}: it is busy or hung, or the link is full.`;
  }

  heard(): void {
    this.#heardAt = performance.now();
    this.evidence.ms = 0;
    this.#silence = null;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#silence = null;
  }

  /** The keeper has just been asked something, which it answers at once if it is well. */
  asked(): void {
    this.#silence = { slowestAnswerMs: 0, askedAt: null, isAsking: false };
    if (this.evidence.ms > 0) void this.#askBrowser(this.#silence);
  }

  #tick(): void {
    if (this.#silence) return void this.#askBrowser(this.#silence);
    const { deadAfter, pingAfter } = this.limits;
    if (performance.now() - this.#heardAt < (this.parts.isOwed() ? Math.min(1000, deadAfter / 8) : pingAfter)) return;
    this.parts.askKeeper().then(
      () => this.heard(),
      () => {},
    );
    this.asked();
  }

  async #askBrowser(silence: Silence): Promise<void> {
    if (silence.isAsking) return;
    const now = performance.now();
    // Bounded, since this machine may have slept, and the browser with it.
    const sinceLastMs = Math.min(now - (silence.askedAt ?? now), 2000);
    Object.assign(silence, { askedAt: now, isAsking: true });
    const isAnswered = await this.parts.askBrowser().then(
      () => true,
      () => false,
    );
    if (!isAnswered || this.#silence !== silence) return;
    silence.isAsking = false;
    this.evidence.ms += sinceLastMs;
    silence.slowestAnswerMs = Math.max(silence.slowestAnswerMs, performance.now() - now);
    const usualMs = Math.max(3 * this.limits.deadAfter, SHORTEST_SILENCE_MS);
    const limitMs = Math.min(usualMs + BUSY_FACTOR * silence.slowestAnswerMs, LONGEST_SILENCE_MS);
    if (this.evidence.ms < limitMs) return;
    this.stop();
    this.parts.hung(
      `the keeper hung for ${formatDuration(this.evidence.ms)}, or choked on a reply over ${MESSAGE_LIMIT_MIB} MiB`,
    );
  }
}
