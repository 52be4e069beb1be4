import type { CloseReport } from '@tabhold/protocol/api/events';
import type { Settings } from '../host/settings.ts';
import type { Link, Replayed } from '../link/link.ts';
import type { EventFields } from '../store/events.ts';
import type { Stall } from './stalls.ts';

/** A sound link answers its ping within this. */
const PONG_MS = 2000;

/** Counts and records what befalls one browser's link. Times are by `Date.now()`. */
export class LinkHistory {
  readonly counts = { drops: 0, resumes: 0 };
  #downSince: number | null = null;

  constructor(
    private readonly link: Link,
    private readonly settings: Settings,
    private readonly record: (type: string, fields: EventFields) => void,
  ) {}

  /** When the present outage began: with the last byte, if silence came before the drop. */
  get downSince(): number | null {
    return this.#downSince;
  }

  get outageMs(): number {
    return Date.now() - (this.#downSince ?? Date.now());
  }

  /** The drops whose CDP sessions have not been resumed. */
  get losses(): number {
    return this.counts.drops - this.counts.resumes;
  }

  down(): void {
    this.#downSince ??= Date.now();
  }

  up(): void {
    this.#downSince = null;
  }

  dropped(report: CloseReport, fields: EventFields, silentSince = this.#silentSince()): void {
    this.counts.drops++;
    this.#downSince ??= silentSince;
    this.record('link.closed', { ...report, ...fields });
  }

  resumed(cause: string, replayed: Replayed): void {
    this.counts.resumes++;
    this.record('link.resumed', { cause, outageMs: this.outageMs, replayed });
    this.up();
  }

  stalled({ cause, since }: Stall, isOver: boolean): void {
    if (isOver) this.record('link.unstalled', { durationMs: Date.now() - since });
    else this.record('link.stalled', { cause, since: new Date(since).toISOString() });
  }

  #silentSince(): number {
    const { pingAfter, deadAfter, heartbeatTimeout } = this.settings;
    const usualMs = this.link.abilities.pings ? pingAfter + Math.min(deadAfter / 2, PONG_MS) : heartbeatTimeout;
    const silentMs = this.link.traffic().lastByteAgoMs ?? 0;
    return Date.now() - (silentMs >= usualMs ? silentMs : 0);
  }
}
