import { randomBytes } from 'node:crypto';
import type { Protocol } from 'devtools-protocol';
import type { Broker } from './broker.ts';
import { CdpError } from './cdp.ts';
import type { CdpSession } from './cdp-session.ts';
import type { Client } from './client.ts';
import { Download, type Wish } from './download.ts';

/**
 * Chromium has one download behaviour for each context, which the last client to set would win. So the broker sets
 * it, to a folder of its own on the browser's disk, and carries out each client's wish for the downloads of its tabs.
 */
export class Downloads {
  readonly #broker: Broker;
  /** The default context's key is undefined. */
  readonly #wishesByContextId = new Map<string | undefined, Map<Client, Wish>>();
  readonly #downloadsByGuid = new Map<string, Download>();
  readonly #folder: string;

  constructor(broker: Broker) {
    this.#broker = broker;
    const temporary = broker.facts.userAgent.includes('Windows') ? 'C:\\Windows\\Temp\\' : '/tmp/';
    this.#folder = `${temporary}tabhold-downloads-${randomBytes(8).toString('hex')}`;
  }

  async wish(
    session: CdpSession,
    contextId: string | undefined,
    { behavior, downloadPath, eventsEnabled }: Protocol.Browser.SetDownloadBehaviorRequest,
  ): Promise<void> {
    const allows = behavior === 'allow' || behavior === 'allowAndName';
    if (!allows && behavior !== 'deny' && behavior !== 'default') throw new TypeError();
    if (allows && typeof downloadPath !== 'string') throw CdpError.saying('downloadPath not provided');
    const wishes = this.#wishesByContextId.get(contextId) ?? new Map<Client, Wish>();
    this.#wishesByContextId.set(contextId, wishes);
    wishes.set(session.client, { session, behavior, folder: allows ? downloadPath : undefined, eventsEnabled });
    await this.#apply(contextId);
  }

  /** Drops the wishes that were made on a CDP session that has ended. */
  forget(session: CdpSession): void {
    for (const [contextId, wishes] of this.#wishesByContextId) {
      if (wishes.get(session.client)?.session !== session) continue;
      wishes.delete(session.client);
      if (wishes.size === 0) this.#wishesByContextId.delete(contextId);
      // Its context may have gone with it.
      this.#apply(contextId).catch(() => {});
    }
  }

  forgetContext(contextId: string): void {
    this.#wishesByContextId.delete(contextId);
  }

  isFor(client: Client, guid: string): boolean {
    return this.#downloadsByGuid.get(guid)?.isFor(client) ?? false;
  }

  began(event: Protocol.Browser.DownloadWillBeginEvent): void {
    const { targets, facts } = this.#broker;
    const target = targets.get(event.frameId);
    const wishesOn = (contextId: string | undefined): Wish[] => [
      ...(this.#wishesByContextId.get(contextId === facts.defaultContext ? undefined : contextId)?.values() ?? []),
    ];
    // A popup that only downloads closes at once, so a tab's own download is announced without a round trip.
    const recipients = target
      ? wishesOn(target.info.browserContextId).filter(({ session }) => session.client.sees(target))
      : this.#findFrame(event.frameId, wishesOn);
    this.#downloadsByGuid.set(event.guid, new Download(this.#broker, this.#folder, event, recipients));
  }

  progressed(event: Protocol.Browser.DownloadProgressEvent): void {
    this.#downloadsByGuid.get(event.guid)?.progress(event);
    if (event.state !== 'inProgress') this.#downloadsByGuid.delete(event.guid);
  }

  /** A frame in its parent's process is no target, so the pages of the clients that care are asked. */
  async #findFrame(frameId: string, wishesOn: (contextId: string | undefined) => Wish[]): Promise<Wish[]> {
    const broker = this.#broker;
    const clients = new Set([...this.#wishesByContextId.values()].flatMap((wishes) => [...wishes.keys()]));
    const documents = [...clients]
      .flatMap((client) => [...client.sessionsById.values()])
      .filter(({ announced, kind, info }) => announced && kind === 'target' && /^(page|iframe)$/.test(info.type));
    const holds = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): boolean =>
      frame.id === frameId || childFrames.some(holds);
    const found = await Promise.any(
      documents.map(async (session) => {
        if (holds((await broker.exchange.call(session.address, 'Page.getFrameTree')).frameTree)) return session;
        throw new Error('not here');
      }),
    ).catch(() => undefined);
    const tab = found && broker.targets.get(found.top.info.targetId);
    return tab ? wishesOn(tab.info.browserContextId).filter(({ session }) => session.client.sees(tab)) : [];
  }

  async #apply(browserContextId: string | undefined): Promise<void> {
    const { exchange, control, facts } = this.#broker;
    const wishes = [...(this.#wishesByContextId.get(browserContextId)?.values() ?? [])];
    // In a person's own profile, downloads stay where the person expects them, and a client gets a copy.
    const personal = browserContextId === undefined && facts.personal;
    const captured = wishes.some(
      ({ behavior, session }) =>
        behavior !== 'default' && (!personal || session.client.tenant.options.captureDownloads),
    );
    await exchange.call(control, 'Browser.setDownloadBehavior', {
      ...(captured ? { behavior: 'allowAndName', downloadPath: this.#folder } : { behavior: 'default' }),
      browserContextId,
      eventsEnabled: true,
    });
  }
}
