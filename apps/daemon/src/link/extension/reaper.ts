export interface Watched {
  readonly lastSeen: number;
  readonly sendsHeartbeats: boolean;
}

/** Decides which extensions have been silent for too long. Time is passed in. */
export class Reaper {
  readonly #timeout: number;
  readonly #every: number;
  #sweptAt: number;
  #listeningSince: number;

  constructor(intervals: { heartbeatTimeout: number; reapEvery: number }, now: number) {
    this.#timeout = intervals.heartbeatTimeout;
    this.#every = intervals.reapEvery;
    this.#sweptAt = now;
    this.#listeningSince = now;
  }

  /** One that has never sent a heartbeat has promised nothing, so its silence means nothing. */
  sweep<Peer extends Watched>(peers: Iterable<Peer>, now: number): Peer[] {
    // A sweep this late means that the daemon was itself asleep or stopped, and could not have heard anyone.
    if (now - this.#sweptAt > this.#every + this.#timeout / 4) this.#listeningSince = now;
    this.#sweptAt = now;
    const silence = (peer: Peer): number => now - Math.max(peer.lastSeen, this.#listeningSince);
    return [...peers].filter((peer) => peer.sendsHeartbeats && silence(peer) > this.#timeout);
  }
}
