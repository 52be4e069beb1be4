import { formatDuration } from '@tabhold/protocol/duration';
import { awake } from '@tabhold/protocol/time/awake';
import type { Settings } from '../host/settings.ts';
import type { Link } from '../link/link.ts';

/** Beside two round trips, for a browser that is busy. */
const PONG_MS = 2000;
const LOOK_EVERY_MS = 500;

/** A time in which a link's socket is open, but nothing is answered. */
export interface Stall {
  /** By `Date.now()`. */
  since: number;
  cause: string;
}

/** How long a link has been silent, sleep aside, once its ping is overdue: well before it counts as dead. Otherwise 0. */
export function silenceOf(link: Link, { pingAfter, deadAfter }: Settings): number {
  const { lastByteAgoMs, rttMs } = link.traffic();
  const overdueMs = pingAfter + Math.min(deadAfter, PONG_MS + 2 * (rttMs ?? 0));
  const silentMs = link.abilities.pings && lastByteAgoMs !== null ? awake.since(Date.now() - lastByteAgoMs) : 0;
  return silentMs >= overdueMs ? silentMs : 0;
}

/** Of a connected link. */
export function stallOf(link: Link, settings: Settings): Stall | null {
  if (silenceOf(link, settings) === 0)
    return link.stall ? { since: Date.now() - settings.deadAfter, cause: link.stall } : null;
  const silentMs = link.traffic().lastByteAgoMs ?? 0;
  const since = Date.now() - silentMs;
  const length = formatDuration(Math.round(silentMs / 1000) * 1000);
  return { since, cause: `no byte has come for ${length}, since ${new Date(since).toTimeString().slice(0, 8)}` };
}

export interface StallWatch {
  /** Looks now, so that no stall is shown that is not also told of. */
  current(): Stall | null;
  stop(): void;
}

/** Looks for stalls, which nothing announces, and tells of each one's start and end. */
export function watchStalls(look: () => Stall | null, tell: (stall: Stall, isOver: boolean) => void): StallWatch {
  let begun: Stall | null = null;
  const current = (): Stall | null => {
    const [before, stall] = [begun, look()];
    begun = stall && (before ?? stall);
    if (stall && !before) tell(stall, false);
    if (before && !stall) tell(before, true);
    return stall;
  };
  const timer = setInterval(current, LOOK_EVERY_MS).unref();
  return { current, stop: () => clearInterval(timer) };
}
