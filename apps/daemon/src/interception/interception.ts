import type { CdpSession } from '@tabhold/broker/state';
import { CdpErrorCode } from '@tabhold/protocol/cdp/envelope';
import type { Fields } from '@tabhold/protocol/cdp/state-commands';
import { isSharedWorker } from '@tabhold/protocol/cdp/targets';
import { CdpError, type TargetInfo } from '@tabhold/protocol/cdp/types';
import type { AttachedTarget } from '../attached/attached-target.ts';
import { PAUSE_NEW_TARGETS, TargetTree } from '../attached/target-tree.ts';
import type { BrokerHost } from '../browsers/broker-host.ts';
import type { CdpEvent, LocalClient } from '../sessions/local-client.ts';
import type { Session } from '../sessions/session.ts';

const KEEPS_REQUEST_PAUSED = /^Fetch\.(getResponseBody|takeResponseBodyAsStream)$/;

/**
 * One browser-level `Fetch.enable`, kept in force on each tab and frame by one more client of the session. What they
 * pause is told on the CDP session that asked, and its answers go back to the target that paused it.
 */
export class Interception {
  readonly #local: Promise<LocalClient>;
  #tree!: TargetTree;
  readonly #intercepting = new WeakSet<AttachedTarget>();
  /** By the ids of paused requests and the handles of their streams, which never coincide. */
  readonly #holdersById = new Map<unknown, AttachedTarget>();
  #params: object | undefined;
  #refusal: Error | undefined;
  #closed = false;

  constructor(
    readonly session: Session,
    private readonly broker: BrokerHost,
    private readonly cdp: CdpSession,
  ) {
    this.#local = this.#open();
    this.#local.catch(() => this.#lost());
  }

  /** Rejects as the tabs do, if they refuse the params. What was in force then stays so. */
  async enable(params: object): Promise<void> {
    await this.#local;
    const before = this.#params;
    await this.#change(params);
    const refusal = this.#refusal;
    this.#refusal = undefined;
    if (!refusal) return;
    if (this.#params === params) await this.#change(before);
    throw refusal;
  }

  /** In order, after the answers that are on their way. Chromium lets the other requests go on. */
  async disable(): Promise<void> {
    await this.#local;
    await this.#change(undefined).finally(() => this.close());
  }

  close(): void {
    this.#closed = true;
    this.#local.then(
      (local) => local.close(),
      () => {},
    );
  }

  /** Sends a command that names a paused request. */
  async onRequest(method: string, params: object): Promise<unknown> {
    const { requestId } = params as { requestId?: unknown };
    const holder = this.#holdersById.get(requestId);
    if (!holder) throw CdpError.saying('Invalid InterceptionId.', CdpErrorCode.invalidParams);
    // Before the reply, as the request may be paused again under the same id, for a password or with its response.
    if (!KEEPS_REQUEST_PAUSED.test(method)) this.#holdersById.delete(requestId);
    try {
      const result = (await (await this.#local).send(method, params, holder.sessionId)) as { stream?: string };
      if (result.stream) this.#holdersById.set(result.stream, holder);
      return result;
    } catch (error) {
      // After a malformed answer it is still paused.
      if (!/InterceptionId/.test((error as Error).message)) this.#holdersById.set(requestId, holder);
      throw error;
    }
  }

  /** Sends an `IO` command, if it names the stream of a paused response. */
  onStream(method: string, params: object): Promise<unknown> | undefined {
    const { handle } = params as { handle?: unknown };
    const holder = this.#holdersById.get(handle);
    if (method === 'IO.close') this.#holdersById.delete(handle);
    return holder && this.#local.then((local) => local.send(method, params, holder.sessionId));
  }

  /** Resolves once a new tab's requests are intercepted. */
  async covering(targetId: string): Promise<void> {
    await this.#local;
    await this.#tree.newTab(this.broker, targetId);
  }

  async #open(): Promise<LocalClient> {
    const local = await this.session.openLocal();
    this.#tree = new TargetTree(local, {
      attached: (target, paused) => {
        // A dedicated worker's requests are intercepted with its page's.
        if (target.parent ? target.info.type === 'iframe' : this.#isClients(target.info))
          this.#intercepting.add(target);
        this.#apply(target, paused);
      },
      detached: (target) => {
        for (const [id, holder] of this.#holdersById) if (holder === target) this.#holdersById.delete(id);
      },
      refused: (_target, _method, error) => {
        // Any other failure is that of one tab, which has crashed.
        if (error instanceof CdpError && error.failure.code === CdpErrorCode.invalidParams) this.#refusal = error;
      },
    });
    local.on('event', (event) => this.#event(event)).once('close', () => this.#lost());
    await local.call('Target.setAutoAttach', PAUSE_NEW_TARGETS).catch((error: unknown) => {
      local.close();
      throw error;
    });
    return local;
  }

  /** Its client would go on believing that it sees every request, so its CDP session ends too. */
  #lost(): void {
    const { state, holder, sessionId } = this.cdp;
    if (this.#closed || state === 'closed') return;
    this.#closed = true;
    this.broker.core.exchange.request(holder, 'Target.detachFromTarget', { sessionId });
  }

  #change(params: object | undefined): Promise<unknown> {
    this.#params = params;
    for (const target of this.#tree.all()) this.#apply(target, false);
    return this.#tree.answered(this.broker);
  }

  #apply(target: AttachedTarget, paused: boolean): void {
    const steps = [
      ...(isSharedWorker(target.info) ? [] : [{ method: 'Target.setAutoAttach', params: PAUSE_NEW_TARGETS }]),
      ...(this.#params ? [{ method: 'Fetch.enable', params: this.#params as Fields }] : []),
    ];
    target.apply(this.#intercepting.has(target) ? steps : [], [], paused);
  }

  #event(event: CdpEvent): void {
    const source = this.#tree.hear(event);
    if (!source || (event.method !== 'Fetch.requestPaused' && event.method !== 'Fetch.authRequired')) return;
    this.#holdersById.set(event.params.requestId, source);
    this.broker.core.cdpSessions.emit(this.cdp, event.method, event.params);
  }

  /** A service or shared worker of a shared profile may serve somebody else's tab at any time. */
  #isClients(info: TargetInfo): boolean {
    const { targets } = this.broker;
    const target = targets.get(info.targetId);
    if (!target || !targets.sees(this.cdp.client, target)) return false;
    return isSharedWorker(info) ? targets.contextOwner(info.browserContextId) !== null : info.type === 'page';
  }
}
