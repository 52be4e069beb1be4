/** For work that the daemon does in a browser and that no client is to see. */

import { type Address, ROOT } from '@tabhold/broker/state';
import { CdpErrorCode } from '@tabhold/protocol/cdp/envelope';
import { INTERNAL_URL } from '@tabhold/protocol/cdp/targets';
import type { Chain, Earlier, Named, On, Open, Reply } from '@tabhold/protocol/chain/chain';
import type { BrokerHost } from './broker-host.ts';

/** A CDP session that later steps can be for before its id is known. */
export interface Attached extends On {
  sessionId: Named<string>;
  address: Promise<Address>;
}

export interface HiddenPage extends Attached {
  close(): void;
  /** In the chain that opens it, once those steps have ended, however they did. */
  closeAfter(steps: Earlier[]): void;
}

/**
 * A lane lets others take turns with a large transfer. What is asked of it in one turn of the event loop crosses as
 * one chain, in which a failure stops only the steps that name it. All that it has made ends with it.
 */
export class OwnLane {
  readonly id: number;
  /** Its browser-level CDP session, which a step is for unless it says otherwise. */
  readonly browser: Attached;
  /** Whether a command has been answered with an error. */
  hasFailures = false;
  /** An older Chromium ignores `hidden`, and opens a tab that would outlive the CDP session that made it. */
  readonly #openPages = new Set<HiddenPage>();
  readonly #recordings = new Set<Earlier[]>();
  #hasEnded = false;
  #chain: Chain | undefined;

  static async during<T>(broker: BrokerHost, work: (lane: OwnLane) => Promise<T>): Promise<T> {
    const lane = new OwnLane(broker);
    try {
      return await work(lane);
    } finally {
      lane.end();
    }
  }

  constructor(readonly broker: BrokerHost) {
    this.id = broker.core.exchange.openLane();
    this.browser = this.#attached(this.call('Target.attachToBrowserTarget', undefined, ROOT));
  }

  readonly call: Chain['call'] = (method, params, on = this.browser, options) =>
    this.#note(this.#gathering().call(method, params, on, { ...options, optional: true }));

  readonly event: Chain['event'] = (method, where, on = this.browser, options) =>
    this.#note(this.#gathering().event(method, where, on, { ...options, optional: true }));

  /** With the steps that `plan` has added by the time that it returns. */
  record<T>(plan: () => T): [planned: T, steps: Earlier[]] {
    const steps: Earlier[] = [];
    this.#recordings.add(steps);
    try {
      return [plan(), steps];
    } finally {
      this.#recordings.delete(steps);
    }
  }

  attach(targetId: Open<string>): Attached {
    return this.#attached(this.call('Target.attachToTarget', { targetId, flatten: true }));
  }

  /** A blank page that no person and no client sees. See `isHidingRefused` for `hidden`. */
  openPage(browserContextId: string | undefined, hidden: boolean): HiddenPage {
    const params = { url: `${INTERNAL_URL}-page`, hidden, background: true, browserContextId };
    const created = this.call('Target.createTarget', params);
    const targetId = created.get('targetId');
    const next = (): void => void this.#openPages.delete(page);
    const page: HiddenPage = {
      ...this.attach(targetId),
      close: () => {
        if (!this.#openPages.delete(page)) return;
        created.result.then((made) => this.broker.call('Target.closeTarget', made)).catch(() => {});
      },
      closeAfter: (after) => this.call('Target.closeTarget', { targetId }, undefined, { after, always: true, next }),
    };
    this.#openPages.add(page);
    return page;
  }

  /** For work that has to wait for its page anyway. */
  hiddenPage(browserContextId: string | undefined): Promise<Address> {
    return this.openPage(browserContextId, true).address.catch((error: unknown) => {
      if (!isHidingRefused(error)) throw error;
      return this.openPage(browserContextId, false).address;
    });
  }

  /** Its patience begins only when the first chain has, which an outage may put off. */
  async answeredWithin(answer: Promise<unknown>, patienceMs: number): Promise<boolean> {
    answer.catch(() => {});
    return this.broker.answeredWithin(answer, patienceMs, await this.browser.address);
  }

  end(): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    const { exchange } = this.broker.core;
    this.#send();
    for (const page of this.#openPages) page.close();
    this.browser.address.then(
      ({ sessionId }) => exchange.request(ROOT, 'Target.detachFromTarget', { sessionId }),
      () => {},
    );
    exchange.closeLane(this.id);
  }

  #attached(reply: Reply<{ sessionId: string }>): Attached {
    const address = reply.result.then(({ sessionId }) => ({ lane: this.id, sessionId }));
    address.catch(() => {});
    return { sessionId: reply.get('sessionId'), address };
  }

  #gathering(): Chain {
    if (!this.#chain) setImmediate(() => this.#send());
    this.#chain ??= this.broker.chain({ ...ROOT, lane: this.id });
    return this.#chain;
  }

  #send(): void {
    void this.#chain?.run();
    this.#chain = undefined;
  }

  #note<T>(reply: Reply<T>): Reply<T> {
    for (const steps of this.#recordings) steps.push(reply);
    reply.result.catch(({ failure }) => {
      this.hasFailures ||= failure.code !== CdpErrorCode.withdrawn;
    });
    return reply;
  }
}

/** Chromium makes no hidden page while it has no other, as just after its launch. One that is not hidden then does. */
export function isHidingRefused(error: unknown): boolean {
  return (error as Error).message.startsWith('Hidden target');
}
