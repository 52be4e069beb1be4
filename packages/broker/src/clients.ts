import type { Outcome, TargetInfo } from '@tabhold/protocol/cdp/types';
import { CloseCode } from '@tabhold/protocol/close-codes';
import type { AutoAttach } from './auto-attach.ts';
import type { CdpSessions } from './cdp-sessions.ts';
import type { Commands } from './commands.ts';
import type { Effects } from './effects.ts';
import type { Exchange } from './exchange.ts';
import { type Client, type Next, ROOT, type Viewer } from './state.ts';
import { afterAll, Part } from './steps.ts';
import type { Targets } from './targets.ts';

interface Uses {
  clientsByLane: Map<number, Client>;
  exchange: Exchange;
  targets: Pick<Targets, 'contextsOf' | 'removeContext'>;
  cdpSessions: CdpSessions;
  commands: Pick<Commands, 'withdraw'>;
  autoAttach: Pick<AutoAttach, 'stop'>;
  effects: Pick<Effects, 'drain' | 'end'>;
}

/** Lets clients in, and releases all that one held when it leaves. */
export class Clients extends Part<Uses> {
  add(asked: Pick<Client, keyof Viewer | 'downloadFolder' | 'inKeeper'>): Client {
    const lane = this.uses.exchange.openLane(asked.session.options);
    const client: Client = {
      ...asked,
      lane,
      left: false,
      home: { ...ROOT, lane },
      cdpSessions: new Map(),
      views: new Map(),
      tabsByWindowId: new Map(),
      pending: { calls: 0, bytes: 0 },
      ignoresCertificateErrors: false,
      failedRequests: 0,
    };
    this.uses.clientsByLane.set(lane, client);
    return client;
  }

  /** With `root`, that target is the client's root, as on Chrome's `/devtools/page/<id>`. */
  open(client: Client, root: TargetInfo | undefined, next: Next<Outcome>): void {
    const { exchange, cdpSessions } = this.uses;
    cdpSessions.attachToBrowser(client, null, !root, (home) => {
      client.home = home.result ?? client.home;
      if (!root || home.error) return next(home);
      exchange.attach(client.home, root.targetId, (reply) => {
        const init = { kind: 'target', id: undefined, info: root, parent: null, holder: client.home } as const;
        if (reply.result) cdpSessions.open(client, { ...init, ...reply.result });
        next(reply);
      });
    });
  }

  /** The link has lost messages of this lane, and closed it. */
  overflowed(lane: number): void {
    const client = this.uses.clientsByLane.get(lane);
    const reason = 'more was queued for this client than the link may hold';
    if (client) this.uses.effects.end(client, { code: CloseCode.tooSlow, reason });
    this.uses.exchange.closeLane(lane, true);
  }

  /** Commands that were never sent are dropped, but a clean leaver's pipelined input is played. */
  leave(client: Client, clean: boolean): void {
    if (client.left) return;
    client.left = true;
    for (const view of client.views.values()) this.uses.autoAttach.stop(view);
    const playsOn = clean && client.session.options.pipelineInput;
    if (playsOn)
      this.uses.effects.drain(
        client.lane,
        this.steps.keep(() => this.#release(client)),
      );
    else this.#release(client);
  }

  #release(client: Client): void {
    this.uses.commands.withdraw(client);
    // These are detached on the control lane, which does not wait behind what is still on its way to the client.
    // All its other CDP sessions were opened through one of them, and end with it.
    const held = [...client.cdpSessions.values()].filter((cdp) => cdp.kind !== 'tab' && cdp.holder.lane === ROOT.lane);
    const detached = afterAll(held.length, () => this.#released(client));
    for (const cdp of held) this.uses.cdpSessions.detach(cdp, detached);
  }

  #released(client: Client): void {
    const { clientsByLane, exchange, targets, cdpSessions } = this.uses;
    exchange.closeLane(client.lane);
    for (const cdp of client.cdpSessions.values()) cdpSessions.dispose(cdp);
    for (const contextId of targets.contextsOf(client)) targets.removeContext(contextId);
    clientsByLane.delete(client.lane);
  }
}
