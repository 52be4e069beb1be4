import { constants, copyFile, mkdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import type { Broker } from './broker.ts';
import { fetchFile } from './browser-disk.ts';
import type { CdpSession } from './cdp-session.ts';
import type { Client } from './client.ts';

/** What a client asked of a context's downloads. */
export interface Wish {
  session: CdpSession;
  behavior: Protocol.Browser.SetDownloadBehaviorRequest['behavior'];
  /** On the daemon's disk. */
  folder: string | undefined;
  eventsEnabled: boolean | undefined;
}

type Progress = Protocol.Browser.DownloadProgressEvent;

/** One download: tells the clients of its tab about it, and says "completed" only once the file is in their folder. */
export class Download {
  readonly #broker: Broker;
  readonly #staging: string;
  readonly #begin: Protocol.Browser.DownloadWillBeginEvent;
  #recipients: Wish[] = [];
  #steps: Promise<void> = Promise.resolve();

  constructor(
    broker: Broker,
    staging: string,
    begin: Protocol.Browser.DownloadWillBeginEvent,
    recipients: Wish[] | Promise<Wish[]>,
  ) {
    this.#broker = broker;
    this.#staging = staging;
    this.#begin = begin;
    if (Array.isArray(recipients)) this.#start(recipients);
    else this.#steps = recipients.then((found) => this.#start(found));
  }

  isFor(client: Client): boolean {
    return this.#recipients.some(({ session }) => session.client === client);
  }

  progress(event: Progress): void {
    this.#steps = this.#steps.then(() => {
      if (event.state === 'completed') return this.#finish(event);
      for (const wish of this.#recipients) tell(wish, 'Browser.downloadProgress', event);
      return undefined;
    });
  }

  #start(recipients: Wish[]): void {
    this.#recipients = recipients;
    for (const wish of recipients) tell(wish, 'Browser.downloadWillBegin', this.#begin);
    const [first] = recipients;
    if (!first || recipients.some(({ behavior }) => behavior !== 'deny')) return;
    const { exchange, control, targets } = this.#broker;
    const browserContextId = first.session.client.tenant.contextId ?? undefined;
    const contextId = targets.get(this.#begin.frameId)?.info.browserContextId;
    const owned = targets.contextOwner(contextId) ? contextId : browserContextId;
    exchange.request(control, 'Browser.cancelDownload', { guid: this.#begin.guid, browserContextId: owned });
  }

  async #finish(event: Progress): Promise<void> {
    const { guid, suggestedFilename } = this.#begin;
    // Before Chromium named the file in the event, it could only be known in our own folder.
    const source = event.filePath ?? `${this.#staging}/${guid}`;
    const staged = source.includes(basename(this.#staging));
    let copy: string | undefined;
    const outcomes: [Wish, Progress][] = [];
    for (const wish of this.#recipients) {
      const canceled: Progress = { ...event, state: 'canceled', filePath: undefined };
      if (wish.folder === undefined) {
        outcomes.push([wish, wish.behavior === 'deny' ? canceled : event]);
        continue;
      }
      const filePath = join(wish.folder, wish.behavior === 'allowAndName' ? guid : basename(suggestedFilename));
      try {
        await mkdir(wish.folder, { recursive: true });
        await this.#deliver(source, staged, copy, filePath);
        copy = filePath;
        outcomes.push([wish, { ...event, filePath }]);
      } catch (error) {
        await rm(filePath, { force: true }).catch(() => {});
        this.#broker.report(wish.session.client.tenant, 'download.failed', (error as Error).message);
        outcomes.push([wish, canceled]);
      }
    }
    const kept = this.#recipients.length === 0 || this.#recipients.some(({ behavior }) => behavior === 'default');
    // This works only on a disk that we share: CDP cannot remove a file.
    if (staged && !kept) await rm(source).catch(() => {});
    for (const [wish, outcome] of outcomes) tell(wish, 'Browser.downloadProgress', outcome);
  }

  async #deliver(source: string, staged: boolean, copy: string | undefined, destination: string): Promise<void> {
    const clone = (from: string): Promise<void> => copyFile(from, destination, constants.COPYFILE_FICLONE);
    if (copy !== undefined) return clone(copy);
    if (this.#broker.facts.sharesDisk) return clone(source);
    // A staged file's name is random, so finding it proves that the disk is shared. Any other name could be a twin's.
    if (staged) return clone(source).catch(() => fetchFile(this.#broker, source, destination));
    return fetchFile(this.#broker, source, destination);
  }
}

function tell({ session, eventsEnabled }: Wish, method: string, params: object): void {
  if (eventsEnabled) session.emit(method, params);
}
