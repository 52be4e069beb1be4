import { EventEmitter } from 'node:events';
import type { CloseReport } from '@tabhold/protocol/api/events';
import { formatDuration } from '@tabhold/protocol/duration';
import { ExtensionClose } from '@tabhold/protocol/extension/handshake';
import type { Settings } from '../../host/settings.ts';
import type { Peer } from './peer.ts';
import { Reaper } from './reaper.ts';

/** The extensions that are connected now, one for each paired browser. */
export class Peers extends EventEmitter<{ connected: [Peer]; disconnected: [Peer, CloseReport] }> {
  readonly #peersById = new Map<string, Peer>();
  readonly #absencesById = new Map<string, { lastSeen: number; cause: string }>();
  readonly #sweeps: NodeJS.Timeout;

  constructor(settings: Pick<Settings, 'heartbeatTimeout' | 'reapEvery'>) {
    super();
    this.setMaxListeners(0);
    const reaper = new Reaper(settings, performance.now());
    const cause = `the extension sent nothing for ${formatDuration(settings.heartbeatTimeout)} (heartbeatTimeout)`;
    this.#sweeps = setInterval(() => {
      for (const peer of reaper.sweep(this.all(), performance.now())) peer.close(ExtensionClose.silent, cause);
    }, settings.reapEvery).unref();
  }

  get(pairingId: string): Peer | undefined {
    return this.#peersById.get(pairingId);
  }

  all(): Peer[] {
    return [...this.#peersById.values()];
  }

  /** When it was last heard, and if it is not connected, why. */
  presence(pairingId: string): { lastSeenAgoMs: number | null; detail: string | null } {
    const absence = this.#absencesById.get(pairingId);
    const lastSeen = (this.get(pairingId) ?? absence)?.lastSeen;
    const lastSeenAgoMs = lastSeen === undefined ? null : Math.round(performance.now() - lastSeen);
    return { lastSeenAgoMs, detail: absence?.cause ?? null };
  }

  /** The connection that it replaces has ended, for everyone, before this one is announced. */
  add(peer: Peer): void {
    const { pairingId } = peer;
    this.get(pairingId)?.close(ExtensionClose.replaced, 'a newer connection of the same extension replaced this one');
    this.#peersById.set(pairingId, peer);
    this.#absencesById.delete(pairingId);
    peer.once('closed', (report) => {
      this.#peersById.delete(pairingId);
      this.#absencesById.set(pairingId, { lastSeen: peer.lastSeen, cause: report.cause });
      this.emit('disconnected', peer, report);
    });
    this.emit('connected', peer);
  }

  /** Notes why a paired extension was turned away. Says whether that is news. */
  refused(pairingId: string, cause: string): boolean {
    if (this.#peersById.has(pairingId)) return false;
    const known = this.#absencesById.get(pairingId)?.cause === cause;
    this.#absencesById.set(pairingId, { lastSeen: performance.now(), cause });
    return !known;
  }

  close(cause: string): void {
    clearInterval(this.#sweeps);
    for (const peer of this.all()) peer.close(ExtensionClose.daemonStopping, cause);
  }
}
