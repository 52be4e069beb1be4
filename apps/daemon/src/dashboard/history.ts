import type { BrowserView } from '@tabhold/protocol/api/status';
import type { Outage, Sample } from '@tabhold/protocol/dashboard/overview';

const KEEP_MS = 30 * 60_000;
const MAX_OUTAGES = 500;

/** The recent past of one browser's link, so that a dashboard opened after an outage still shows it. */
export class LinkHistory {
  #samples: Sample[] = [];
  #outages: Outage[] = [];
  #last: { at: number; bytesIn: number; bytesOut: number } | undefined;

  get outages(): Outage[] {
    return this.#outages;
  }

  samplesAfter(at: number): Sample[] {
    return this.#samples.slice(this.#samples.findLastIndex(([sampledAt]) => sampledAt <= at) + 1);
  }

  sample(now: number, { state, link: { rttMs, bytesIn, bytesOut } }: BrowserView): void {
    const last = this.#last;
    this.#last = { at: now, bytesIn, bytesOut };
    if (!last) return;
    if (now <= last.at) {
      // The clock was set back, and a chart needs its points in order.
      this.#samples = this.#samples.filter(([at]) => at < now);
      return;
    }
    const rate = (bytes: number): number => Math.round((Math.max(0, bytes) * 1000) / (now - last.at));
    const roundTrip = state === 'ready' ? rttMs : null;
    this.#samples.push([now, roundTrip, rate(bytesIn - last.bytesIn), rate(bytesOut - last.bytesOut)]);
    while ((this.#samples[0]?.[0] ?? now) < now - KEEP_MS) this.#samples.shift();
    this.#outages = this.#outages.filter(({ to }) => to === null || to > now - KEEP_MS).slice(-MAX_OUTAGES);
  }

  /** The link is back. The outage may have begun in silence before any change of state, or have had none. */
  returned(at: number, outageMs: number): void {
    const isPart = ({ to }: Outage): boolean => to === null || to > at - outageMs;
    const from = Math.min(at - outageMs, ...this.#outages.filter(isPart).map((part) => part.from));
    this.#outages = [...this.#outages.filter((outage) => !isPart(outage)), { kind: 'outage', from, to: at }];
  }

  /** Called at each change of state, since an outage can begin and end between two samples. A drop makes a stall one. */
  stateChanged(at: number, { state }: Pick<BrowserView, 'state'>): void {
    const open = this.#outages.find(({ to }) => to === null);
    const kind = state === 'stalled' ? 'stall' : 'outage';
    if (state === 'idle' || state === 'connecting') return;
    if (open) Object.assign(open, state === 'ready' ? { to: at } : { kind });
    else if (state !== 'ready') this.#outages.push({ kind, from: at, to: null });
  }
}
