import type { Clock } from '@tabhold/channel/clock';
import type { Attachment } from './attachments.ts';
import type { Binding } from './binding.ts';

/** Half of what a keeper reads, in characters. */
const TARGET_PER_MS = 2500;
const STALL_MS = { first: 40, least: 2, most: 250 };
/** Short at first, as a busy page load trips a brake too. Later the feed that it holds back has piled up. */
const LEASE_MS = { first: 400, most: 4000 };

interface Brake {
  stallMs: number;
  leaseMs: number;
  appliedAt: number;
  /** Of the target's events since then. */
  weight: number;
}

/**
 * Slows a target by stalling its thread between its tasks, so that a websocket or a timer gets fewer turns. The loop
 * runs in the target, where it does not depend on a keeper that is behind, and ends by itself unless it is renewed.
 */
export class Brakes {
  readonly #byTargetId = new Map<string, Brake>();

  constructor(
    private readonly browser: Pick<Binding, 'post'>,
    private readonly clock: Clock,
  ) {}

  count(session: Attachment, weight: number, isBehind: boolean): void {
    const brake = this.#byTargetId.get(session.targetId);
    if (!brake) return isBehind ? this.#apply(session, STALL_MS.first, LEASE_MS.first) : undefined;
    brake.weight += weight;
    const elapsedMs = this.clock.now() - brake.appliedAt;
    const isTooWeak = isBehind && brake.stallMs < STALL_MS.most;
    if (elapsedMs < (isTooWeak ? LEASE_MS.first : brake.leaseMs) / 2) return;
    const stallMs = brake.stallMs * (isBehind ? 2 : brake.weight / elapsedMs / TARGET_PER_MS);
    if (stallMs >= STALL_MS.least) this.#apply(session, stallMs, brake.leaseMs + elapsedMs);
  }

  #apply({ id, targetId }: Attachment, wantedStallMs: number, wantedLeaseMs: number): void {
    const stallMs = Math.min(wantedStallMs, STALL_MS.most);
    const leaseMs = Math.min(wantedLeaseMs, LEASE_MS.most);
    const brake = { stallMs, leaseMs, appliedAt: this.clock.now(), weight: 0 };
    this.#byTargetId.set(targetId, brake);
    this.clock.after(leaseMs, () => this.#byTargetId.get(targetId) === brake && this.#byTargetId.delete(targetId));
    const expression = `(${stall})(${stallMs}, ${leaseMs})`;
    this.browser.post('Runtime.evaluate', { expression, silent: true, disableBreaks: true }, id);
  }
}

/** Runs from its source text. Clients fake `Date`, `performance` and timers, so it uses none of them. */
function stall(stallMs: number, leaseMs: number): void {
  const now = (): number => new Event('').timeStamp;
  const { port1, port2 } = new MessageChannel();
  const leaseEnd = now() + leaseMs;
  port1.onmessage = () => {
    const start = now();
    // Counted too, since under virtual time the clock stands still.
    for (let turns = stallMs * 20_000; turns > 0 && now() < Math.min(start + stallMs, leaseEnd); turns--);
    if (start < now() && now() < leaseEnd) port2.postMessage(0);
    else port1.close();
  };
  port2.postMessage(0);
}
