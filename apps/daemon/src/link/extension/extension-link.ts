import type { CloseReport } from '@tabhold/protocol/api/events';
import { TabholdError } from '@tabhold/protocol/errors';
import { ExtensionClose } from '@tabhold/protocol/extension/handshake';
import type { Notice } from '@tabhold/protocol/extension/messages';
import type { Attempt, Claims, Connected, Lane, Link, LinkListener, Traffic } from '../link.ts';
import { notConnected } from './choice.ts';
import { EmulatedBrowser } from './emulation/emulated-browser.ts';
import type { Peer } from './peer.ts';
import type { Peers } from './peers.ts';

/** Only a safety net: the extension dials us, and its arrival starts an attempt at once. */
const RETRY_MS = 30_000;

interface Lease {
  peer: Peer;
  browser: EmulatedBrowser;
  end(): void;
}

/** Reaches a browser through its extension. The socket is the extension's, and stays open when the link is done with it. */
export class ExtensionLink implements Link {
  readonly mode = 'extension';
  readonly notice = null;
  readonly #pairingId: string;
  readonly #peers: Peers;
  readonly #listener: LinkListener;
  readonly #earlier = { bytesIn: 0, bytesOut: 0 };
  #lease: Lease | null = null;
  #unreported: CloseReport | null = null;

  constructor(pairingId: string, peers: Peers, listener: LinkListener) {
    this.#pairingId = pairingId;
    this.#peers = peers;
    this.#listener = listener;
  }

  async identify(): Promise<string | null> {
    return this.#peers.get(this.#pairingId)?.browser.bootId ?? null;
  }

  async connect({ signal, recognise }: Attempt): Promise<Connected> {
    this.reset();
    this.#peers.off('connected', this.#peerConnected).on('connected', this.#peerConnected);
    const peer = this.#peers.get(this.#pairingId);
    if (!peer) throw notConnected(this.#pairingId, this.#peers);
    const lease = this.#take(peer);
    try {
      await listTabs(lease, signal);
      await recognise(peer.browser.bootId, async (method, params) => {
        const outcome = lease.browser.level.query(method, { ...params });
        if (outcome.error) throw new TabholdError('cdp_error', outcome.error.message);
        return outcome.result;
      });
      signal.throwIfAborted();
      if (peer.report) throw notConnected(this.#pairingId, this.#peers);
    } catch (error) {
      lease.end();
      throw error;
    }
    this.#lease = lease;
    return { resumed: false };
  }

  retryDelay(failures: number): number {
    return failures === 0 ? 0 : RETRY_MS;
  }

  /** Commands go straight to the extension, so a lane has nothing to queue, withdraw or drain. */
  openLane(): Lane {
    const browser = this.#lease?.browser;
    return { send: (command) => browser?.command(command), withdraw: () => {}, drain: async () => {}, close: () => {} };
  }

  claim({ tabs }: Claims): void {
    if (!this.#lease) return;
    const { peer, browser } = this.#lease;
    browser.level.targets.claim(tabs);
    peer.request('tabs.hold', { tabs: [...tabs].map(([targetId, claim]) => ({ targetId, ...claim })) });
  }

  traffic(): Traffic {
    const peer = this.#lease?.peer;
    return {
      rttMs: peer?.rttMs ?? null,
      lastByteAgoMs: this.#peers.presence(this.#pairingId).lastSeenAgoMs,
      bytesIn: this.#earlier.bytesIn + (peer?.socket.bytesRead ?? 0),
      bytesOut: this.#earlier.bytesOut + (peer?.socket.bytesWritten ?? 0),
    };
  }

  reset(): void {
    this.#lease?.end();
    this.#lease = null;
  }

  async close({ release }: { release: boolean }): Promise<CloseReport | null> {
    if (release) this.#lease?.peer.request('tabs.hold', { tabs: [] });
    this.#peers.off('connected', this.#peerConnected);
    this.reset();
    return this.#unreported;
  }

  readonly #peerConnected = ({ pairingId }: Peer): void => {
    if (pairingId === this.#pairingId) this.#listener.retryNow();
  };

  #take(peer: Peer): Lease {
    const browser = new EmulatedBrowser(peer, (data) => this.#listener.message(data));
    const onNotice = (notice: Notice): void => browser.notice(notice);
    const onClosed = (report: CloseReport): void => {
      if (this.#lease?.peer !== peer) return;
      this.#earlier.bytesIn += report.bytesIn;
      this.#earlier.bytesOut += report.bytesOut;
      this.reset();
      // A daemon that is stopping closes its bridges itself, with the code that says so.
      if (report.initiator === 'daemon' && report.sent?.code === ExtensionClose.daemonStopping)
        this.#unreported = report;
      else this.#listener.dropped(report, false);
    };
    peer.on('notice', onNotice).on('closed', onClosed);
    const end = (): void => {
      browser.close();
      peer.off('notice', onNotice).off('closed', onClosed);
      peer.request('tabs.unwatch', {});
    };
    return { peer, browser, end };
  }
}

/** The list is taken in as it is read, so that no later change is overwritten by it. */
function listTabs({ peer, browser }: Lease, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason), { once: true });
    peer.request('tabs.watch', {}, (outcome) => {
      if (outcome.error) {
        reject(new TabholdError('no_extension', `The extension did not list its tabs: ${outcome.error.message}`));
        return;
      }
      for (const tab of outcome.result) browser.level.targets.seen(tab);
      resolve();
    });
  });
}
