import { isTab } from '@tabhold/protocol/cdp/targets';
import type { EventParams, TargetInfo } from '@tabhold/protocol/cdp/types';

const ATTACHED = 'Target.attachedToTarget';
const DETACHED = 'Target.detachedFromTarget';
export const DOWNLOAD_BEGINS = 'Browser.downloadWillBegin';

interface Told {
  info: TargetInfo;
  /** The broker is about to tell of its download, which the engine can place only while it still has the tab. */
  downloading: boolean;
}

/** The tabs and workers at an engine's root. It hears once of each start and end, from the keeper or from the broker. */
export class EngineTabs {
  readonly #toldBySessionId = new Map<string | undefined, Told>();
  /** The CDP sessions that the keeper has taken for the engine, and the broker has yet to announce. */
  readonly #reservedIds = new Set<string>();
  readonly #waitingByTargetId = new Map<string | undefined, (isThere: boolean) => void>();

  constructor(private readonly tell: (method: string, params: object) => void) {}

  get(sessionId: string | undefined): TargetInfo | undefined {
    return this.#toldBySessionId.get(sessionId)?.info;
  }

  has(targetId: string): boolean {
    return this.#on(targetId).length > 0;
  }

  isDownloading(contextId: string): boolean {
    return [...this.#toldBySessionId.values()].some(
      (one) => one.downloading && one.info.browserContextId === contextId,
    );
  }

  /** Playwright looks a new tab up as soon as its `Target.createTarget` is answered. */
  whenTold(targetId: string, next: (isThere: boolean) => void): void {
    if (this.has(targetId)) next(true);
    else this.#waitingByTargetId.set(targetId, next);
  }

  /** The keeper is going to announce it. */
  reserve(sessionId: string): void {
    this.#reservedIds.add(sessionId);
  }

  announce(params: EventParams<typeof ATTACHED>): void {
    this.#toldBySessionId.set(params.sessionId, { info: params.targetInfo, downloading: false });
    this.tell(ATTACHED, params);
    this.#wake(params.targetInfo.targetId, true);
  }

  /** Takes any event of the broker at the engine's root. */
  fromBroker(method: string, params: object): void {
    if (method === ATTACHED) {
      const attached = params as EventParams<typeof method>;
      if (!this.#reservedIds.delete(attached.sessionId)) this.announce(attached);
    } else if (method === DETACHED) {
      const detached = params as EventParams<typeof method>;
      this.#end(detached.sessionId);
      this.#wake(detached.targetId, false);
    } else {
      if (method === DOWNLOAD_BEGINS) this.setDownloading((params as EventParams<typeof method>).frameId, false);
      this.tell(method, params);
    }
  }

  /** The browser has ended a CDP session. */
  ended(sessionId: string): void {
    const told = this.#toldBySessionId.get(sessionId);
    if (told && told.info.type !== 'browser' && !told.downloading) this.#end(sessionId);
  }

  setDownloading(frameId: string, downloading: boolean): void {
    for (const told of this.#on(frameId)) told.downloading = downloading;
  }

  #on(targetId: string): Told[] {
    return [...this.#toldBySessionId.values()].filter(({ info }) => info.targetId === targetId && isTab(info));
  }

  #end(sessionId: string): void {
    const targetId = this.get(sessionId)?.targetId;
    if (this.#toldBySessionId.delete(sessionId)) this.tell(DETACHED, { sessionId, targetId });
  }

  #wake(targetId: string | undefined, isThere: boolean): void {
    this.#waitingByTargetId.get(targetId)?.(isThere);
    this.#waitingByTargetId.delete(targetId);
  }
}
