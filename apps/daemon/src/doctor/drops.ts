import type { Check } from '@tabhold/protocol/api/doctor';
import type { CloseReport, StoredEvent } from '@tabhold/protocol/api/events';
import { ok, warn } from '@tabhold/protocol/checks';

const RECENT_MS = 24 * 3_600_000;

const FIXES = {
  'went silent':
    'Look at the network, or at a machine that sleeps. If the link only stalls, raise the deadAfter setting.',
  'cut without a close frame': 'Look at the tunnel, VPN or proxy in between, and whether the browser quit or crashed.',
  'closed by the other end': "See the close frames in `tabhold events`. A provider's limit on session time is usual.",
} as const;

/** Sums up the links that ended in the last day without the daemon's asking. */
export function checkDrops(events: StoredEvent[], now: number): Check {
  const recent = events.filter(({ at }) => now - Date.parse(at) < RECENT_MS);
  const drops = recent.filter(({ type, initiator }) => type === 'link.closed' && initiator !== 'daemon');
  const countsByKind = new Map<keyof typeof FIXES, number>();
  for (const drop of drops) {
    const kind = kindOf(drop as StoredEvent & CloseReport);
    countsByKind.set(kind, (countsByKind.get(kind) ?? 0) + 1);
  }
  const ranked = [...countsByKind].sort(([, a], [, b]) => b - a);
  if (!ranked[0]) return ok('drops', 'No link dropped in the last 24 hours.');

  const causes = ranked.map(([kind, count]) => `${count} ${kind}`).join(', ');
  const resumed = recent.filter(({ type }) => type === 'link.resumed').length;
  const message = `${drops.length} in the last 24 hours: ${causes}. ${resumed} resumed with nothing lost.`;
  return resumed >= drops.length ? ok('drops', message) : warn('drops', message, FIXES[ranked[0][0]]);
}

function kindOf({ received, cause }: CloseReport): keyof typeof FIXES {
  if (received) return 'closed by the other end';
  return /no byte|deadAfter|heartbeat/.test(cause) ? 'went silent' : 'cut without a close frame';
}
