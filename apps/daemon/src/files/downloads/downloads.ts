import { isAbsolute } from 'node:path';
import { eventParams } from '@tabhold/broker/exchange';
import { LATER, type Rules, reply, type Verdict } from '@tabhold/broker/rule';
import { type CdpSession, type Client, type Command, type Target, topOf } from '@tabhold/broker/state';
import { CdpError } from '@tabhold/protocol/cdp/types';
import { isDownloadGuid, plainFileName } from '@tabhold/protocol/downloads';
import type { Protocol } from 'devtools-protocol';
import type { BrokerHost } from '../../browsers/broker-host.ts';
import { EMPTY_DOWNLOAD } from './browser-disk.ts';
import { type Audience, Download, type DownloadPolicy } from './download.ts';
import { Staging } from './staging.ts';

type Request = Protocol.Browser.SetDownloadBehaviorRequest;

/** How long a hung tab may keep a download waiting to learn whose it is. */
const SEARCH_MS = 10_000;
const MAX_UNDER_WAY = 10_000;
const MAX_REMEMBERED = 10_000;

/**
 * Chromium has one download behaviour for each context, which the last client to set would win. So the broker sets
 * it, to a folder of its own on the browser's disk, and carries out each client's policy for the downloads of its tabs.
 */
export class Downloads {
  readonly #broker: BrokerHost;
  readonly #staging: Staging;
  readonly #capturing: Request;
  /** Oldest first. The default context's key is undefined. */
  readonly #requestsByContextId = new Map<string | undefined, Map<CdpSession, Request>>();
  readonly #downloadsByGuid = new Map<string, Download>();
  /** Oldest first. Chromium takes the cancelling of a download that has ended, and does nothing. */
  readonly #endedGuids: string[] = [];

  constructor(broker: BrokerHost) {
    this.#broker = broker;
    this.#staging = new Staging(broker);
    this.#capturing = { behavior: 'allowAndName', downloadPath: this.#staging.path, eventsEnabled: true };
    broker.core.keeperTerms.downloads = this.#capturing;
    broker.on('cdpSessionClosed', (cdp) => this.#forget(cdp));
    broker.on('contextDisposed', (contextId) => this.#forgetContext(contextId));
    broker.on('event', (event) => {
      const { method } = event;
      if (method === 'Browser.downloadWillBegin') this.#began(eventParams<typeof method>(event));
      else if (method === 'Browser.downloadProgress') this.#progressed(eventParams<typeof method>(event));
    });
  }

  readonly rules: Rules = {
    'Browser.setDownloadBehavior': (request, command) => this.#setPolicy(command, request.browserContextId, request),
    /** Chromium applies it to the tab's whole context. */
    'Page.setDownloadBehavior': (request, command) =>
      this.#setPolicy(command, command.cdp.info.browserContextId, request),
    'Browser.cancelDownload': (params, command) => {
      if (this.#downloadsByGuid.get(params.guid)?.isFor(command.client))
        return this.#broker.core.scope.inOwnContext(params, command);
      if (this.#endedGuids.includes(params.guid)) return reply();
      throw CdpError.saying('No download item found for the given GUID');
    },
  };

  #setPolicy(command: Command, namedContext: string | undefined, request: Request): Verdict {
    const { scope, commands } = this.#broker.core;
    const contextId = scope.context(command.client, namedContext);
    const { behavior, downloadPath } = request;
    if (!allows(request) && behavior !== 'deny' && behavior !== 'default') throw new TypeError();
    if (allows(request) && downloadPath === undefined) throw CdpError.saying('downloadPath not provided');
    if (allows(request) && !isAbsolute(downloadPath as string)) {
      throw CdpError.saying("tabhold needs downloadPath to be an absolute path on the daemon's machine.");
    }
    const { downloadFolder = downloadPath } = command.client;
    if (allows(request) && downloadPath !== downloadFolder) {
      throw CdpError.saying("tabhold keeps this client's downloads in a folder of its own.");
    }
    const requests = this.#requestsByContextId.get(contextId) ?? new Map<CdpSession, Request>();
    this.#requestsByContextId.set(contextId, requests);
    requests.delete(command.cdp);
    requests.set(command.cdp, request);
    this.#apply(contextId).then(
      () => commands.decide(command, reply()),
      (error) => commands.fail(command, error),
    );
    return LATER;
  }

  /** Drops the policies that were made on a CDP session that has ended. */
  #forget(cdp: CdpSession): void {
    for (const [contextId, requests] of this.#requestsByContextId) {
      if (!requests.delete(cdp)) continue;
      if (requests.size === 0) this.#forgetContext(contextId);
      // Its context may have gone with it.
      this.#apply(contextId).catch(() => {});
    }
  }

  #forgetContext(contextId: string | undefined): void {
    if (this.#requestsByContextId.delete(contextId)) this.#tidy();
  }

  #began(told: Protocol.Browser.DownloadWillBeginEvent): void {
    if (told.url === EMPTY_DOWNLOAD || !isDownloadGuid(told.guid)) return;
    // It is told twice while `emptyFile` listens too. Playwright would never finish the first of two.
    if (this.#downloadsByGuid.has(told.guid) || this.#downloadsByGuid.size >= MAX_UNDER_WAY) return;
    const event = { ...told, suggestedFilename: plainFileName(told.suggestedFilename) };
    const target = this.#broker.targets.ofFrame(event.frameId);
    // A popup that only downloads closes at once, so a tab's own download is announced without a round trip.
    const audience = target
      ? this.#audienceOf(target)
      : this.#findTab(event.frameId).then((tab) => this.#audienceOf(tab));
    this.#downloadsByGuid.set(event.guid, new Download(this.#broker, this.#staging, event, audience));
  }

  #progressed(event: Protocol.Browser.DownloadProgressEvent): void {
    const download = this.#downloadsByGuid.get(event.guid);
    const told = download?.progress(event);
    if (event.state === 'inProgress') return;
    void told?.then(() => {
      this.#downloadsByGuid.delete(event.guid);
      if (this.#endedGuids.push(event.guid) > MAX_REMEMBERED) this.#endedGuids.shift();
      const path = String(event.filePath);
      if (!download?.claimed && this.#staging.holds({ guid: event.guid, path })) this.#reportUnclaimed(path);
      this.#tidy();
    });
  }

  /** As in Chromium, a client's latest request counts, and each of its CDP sessions has its own say on events. */
  #audienceOf(target: Target | undefined): Audience {
    const context = target?.info.browserContextId;
    const contextId = context === this.#broker.facts.defaultContext ? undefined : context;
    const policiesByClient = new Map<Client, DownloadPolicy>();
    for (const [cdp, request] of this.#requestsByContextId.get(contextId) ?? []) {
      const { client } = cdp;
      if (!target || !this.#broker.targets.sees(client, target)) continue;
      const listeners = [...(policiesByClient.get(client)?.listeners ?? []), ...(request.eventsEnabled ? [cdp] : [])];
      const folder = allows(request) ? request.downloadPath : undefined;
      policiesByClient.set(client, { client, behavior: request.behavior, folder, listeners });
    }
    return { policies: [...policiesByClient.values()], contextId };
  }

  /** A frame in its parent's process is no target, so the pages of the clients that care are asked. */
  async #findTab(frameId: string): Promise<Target | undefined> {
    const broker = this.#broker;
    const requesters = [...this.#requestsByContextId.values()].flatMap((requests) => [...requests.keys()]);
    const documents = [...new Set(requesters.map(({ client }) => client))]
      .flatMap((client) => [...client.cdpSessions.values()])
      .filter(
        ({ state, kind, info }) => state === 'announced' && kind === 'target' && /^(page|iframe)$/.test(info.type),
      );
    const holds = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): boolean =>
      frame.id === frameId || childFrames.some(holds);
    const search = Promise.any(
      documents.map(async (cdp) => {
        if (holds((await broker.call('Page.getFrameTree', undefined, cdp)).frameTree)) return cdp;
        throw new Error('not here');
      }),
    ).catch(() => undefined);
    const found = (await broker.answeredWithin(search, SEARCH_MS)) ? await search : undefined;
    return found && broker.targets.get(topOf(found).info.targetId);
  }

  async #apply(browserContextId: string | undefined): Promise<void> {
    const { facts } = this.#broker;
    // In a person's own profile, downloads stay where the person expects them, and a client gets a copy.
    const personal = browserContextId === undefined && facts.personal;
    const captured = [...(this.#requestsByContextId.get(browserContextId) ?? [])].some(
      ([{ client }, { behavior }]) => behavior !== 'default' && (!personal || client.session.options.captureDownloads),
    );
    await this.#broker.call('Browser.setDownloadBehavior', {
      ...(captured ? this.#capturing : { behavior: 'default', eventsEnabled: true }),
      browserContextId,
    });
  }

  /** The sessions that redirected somebody else's download are the ones that can tell them where it went. */
  #reportUnclaimed(path: string): void {
    const requesters = [...(this.#requestsByContextId.get(undefined)?.keys() ?? [])];
    for (const session of new Set(requesters.map(({ client }) => client.session))) {
      this.#broker.report(
        session,
        'download.unclaimed',
        `a download that no client asked for was redirected to ${path}`,
      );
    }
  }

  #tidy(): void {
    if (this.#requestsByContextId.size === 0 && this.#downloadsByGuid.size === 0) this.#staging.remove();
  }
}

function allows({ behavior }: Request): boolean {
  return behavior === 'allow' || behavior === 'allowAndName';
}
