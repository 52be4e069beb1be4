import { isLoopback } from '@tabhold/protocol/endpoint';
import type { Protocol } from 'devtools-protocol';
import type { AttachedTarget } from '../attached/attached-target.ts';
import { PAUSE_NEW_TARGETS, TargetTree } from '../attached/target-tree.ts';
import type { BrokerHost } from '../browsers/broker-host.ts';
import { ONLY_DELAYS } from '../exposure/clients.ts';
import type { LocalClient } from '../sessions/local-client.ts';

const STEPS = [
  { method: 'Target.setAutoAttach', params: PAUSE_NEW_TARGETS },
  { method: 'Fetch.enable', params: { patterns: [{ urlPattern: ONLY_DELAYS }, { urlPattern: '*' }] } },
];

/** Resolves when a tab's request to this origin may go on. It never rejects. */
type Hold = (tabId: string, origin: string) => Promise<void>;

/**
 * Holds each request of a session's tabs that would go to its proxy, as one more client of the session. It is for a
 * proxy that asks for the password only when it knows the host, and is closed as soon as that has happened.
 */
export class FirstRequests {
  readonly #tree: TargetTree;

  /** Resolves once the tabs that answer are held. */
  static async start(local: LocalClient, broker: BrokerHost, hold: Hold): Promise<FirstRequests> {
    const requests = new FirstRequests(local, broker, hold);
    await local.call('Target.setAutoAttach', PAUSE_NEW_TARGETS);
    await requests.#tree.answered(broker);
    return requests;
  }

  private constructor(
    private readonly local: LocalClient,
    private readonly broker: BrokerHost,
    private readonly hold: Hold,
  ) {
    this.#tree = new TargetTree(local, {
      attached: (target, paused) => target.apply(/^(page|iframe)$/.test(target.info.type) ? STEPS : [], [], paused),
    });
    local.on('event', (event) => {
      const target = this.#tree.hear(event);
      if (target && event.method === 'Fetch.requestPaused') void this.#pass(event.params, target);
    });
  }

  /** Resolves once a new tab is held, or nothing is held any longer. */
  async covering(targetId: string): Promise<void> {
    if (this.local.closed) return;
    const closed = new Promise((resolve) => this.local.once('close', resolve));
    await Promise.race([this.#tree.newTab(this.broker, targetId), closed]);
  }

  /** Chromium lets the requests that are still paused go on. */
  close(): void {
    this.local.close();
  }

  async #pass({ requestId, request }: Protocol.Fetch.RequestPausedEvent, target: AttachedTarget): Promise<void> {
    const url = /^https?:/.test(request.url) && URL.canParse(request.url) ? new URL(request.url) : null;
    if (url && !isLoopback(url.hostname)) await this.hold(target.top.info.targetId, url.origin);
    await this.local.call('Fetch.continueRequest', { requestId }, target.sessionId).catch(() => {});
  }
}
