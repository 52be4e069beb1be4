import { EventEmitter, once } from 'node:events';
import type { TargetInfo } from '@tabhold/protocol/cdp/types';
import type { BrokerHost } from '../browsers/broker-host.ts';
import type { CdpEvent, LocalClient } from '../sessions/local-client.ts';
import { AttachedTarget } from './attached-target.ts';

export const PAUSE_NEW_TARGETS = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
/** How long a hung tab may hold up an answer. It gets what was sent to it when it answers. */
const PATIENCE_MS = 2500;
const NEW_TAB_MS = 30_000;

export type CdpSender = Pick<LocalClient, 'send'>;

export interface TreeListener {
  /** A paused target is released by the first `apply`. */
  attached(target: AttachedTarget, paused: boolean): void;
  detached?(target: AttachedTarget): void;
  /** A target that is still there has refused a command of `apply`. */
  refused?(target: AttachedTarget, method: string, error: Error): void;
}

/** The tabs, frames and workers that one CDP client is attached to, by CDP session. */
export class TargetTree {
  readonly #targetsBySessionId = new Map<string | undefined, AttachedTarget>();
  readonly #arrivals = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly cdp: CdpSender,
    private readonly listener: TreeListener,
  ) {}

  get(sessionId: string | undefined): AttachedTarget | undefined {
    return this.#targetsBySessionId.get(sessionId);
  }

  all(): AttachedTarget[] {
    return [...this.#targetsBySessionId.values()];
  }

  /** Follows attaching and detaching. Returns the target that the event came from. */
  hear({ method, params, sessionId }: CdpEvent): AttachedTarget | undefined {
    const source = this.get(sessionId);
    if (method === 'Target.attachedToTarget')
      this.add(params.sessionId, params.targetInfo, source, params.waitingForDebugger);
    else if (method === 'Target.detachedFromTarget') this.remove(params.sessionId);
    return source;
  }

  /** For a target that was attached to explicitly. */
  add(sessionId: string, info: TargetInfo, parent?: AttachedTarget, paused = false): void {
    // What a browser-level CDP session attaches to is at the top.
    if (info.type === 'browser') return;
    const target: AttachedTarget = new AttachedTarget(sessionId, info, parent, (method, params) =>
      this.cdp.send(method, params, sessionId).catch((error: Error) => {
        if (this.get(sessionId)) this.listener.refused?.(target, method, error);
      }),
    );
    this.#targetsBySessionId.set(sessionId, target);
    this.listener.attached(target, paused);
    this.#arrivals.emit(info.targetId);
  }

  /** Chromium does not report the end of a CDP session's children. */
  remove(sessionId: string | undefined): void {
    const target = this.get(sessionId);
    if (!target) return;
    this.#targetsBySessionId.delete(sessionId);
    this.listener.detached?.(target);
    for (const child of this.#childrenOf(target)) this.remove(child.sessionId);
  }

  /** Waits until every target has answered, but not long for a hung one. Resolves with those at the top that have. */
  async answered(broker: BrokerHost): Promise<Set<string>> {
    const targetIds = new Set<string>();
    const answers = this.#childrenOf(undefined).map((top) =>
      this.#settled(top).then(() => targetIds.add(top.info.targetId)),
    );
    await broker.answeredWithin(Promise.all(answers), PATIENCE_MS);
    return targetIds;
  }

  /** Resolves once a new tab is attached to, and has answered what it was sent then. */
  async newTab(broker: BrokerHost, targetId: string): Promise<AttachedTarget> {
    const signal = AbortSignal.timeout(NEW_TAB_MS);
    for (;;) {
      const tab = this.all().find(({ info }) => info.targetId === targetId);
      if (tab) return broker.answeredWithin(tab.settled, PATIENCE_MS).then(() => tab);
      await once(this.#arrivals, targetId, { signal });
    }
  }

  /** A target's frames and workers are known only once it has answered. */
  async #settled(target: AttachedTarget): Promise<void> {
    await target.settled;
    await Promise.all(this.#childrenOf(target).map((child) => this.#settled(child)));
  }

  #childrenOf(parent: AttachedTarget | undefined): AttachedTarget[] {
    return this.all().filter((target) => target.parent === parent);
  }
}
