import { constants, copyFile, mkdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { CdpSession, Client } from '@tabhold/broker/state';
import type { Protocol } from 'devtools-protocol';
import type { BrokerHost } from '../../browsers/broker-host.ts';
import type { Finished, Staging } from './staging.ts';

type Begin = Protocol.Browser.DownloadWillBeginEvent;
type Progress = Protocol.Browser.DownloadProgressEvent;

/** What a client asked of a context's downloads. */
export interface DownloadPolicy {
  client: Client;
  behavior: Protocol.Browser.SetDownloadBehaviorRequest['behavior'];
  /** On the daemon's disk. */
  folder: string | undefined;
  /** Its CDP sessions that asked for events. */
  listeners: CdpSession[];
}

/** Whom a download is for: the clients that see its tab. */
export interface Audience {
  policies: DownloadPolicy[];
  /** Undefined for the default context. */
  contextId: string | undefined;
}

/** One download: tells the clients of its tab about it, and says "completed" only once the file is in their folder. */
export class Download {
  #policies: DownloadPolicy[] = [];
  #steps: Promise<unknown> = Promise.resolve();
  #folders: Promise<unknown> | undefined;
  #isComplete = false;

  constructor(
    private readonly broker: BrokerHost,
    private readonly staging: Staging,
    /** Its GUID and name are safe to make paths of. */
    private readonly begin: Begin,
    audience: Audience | Promise<Audience>,
  ) {
    if (audience instanceof Promise) this.#steps = audience.then((found) => this.#start(found));
    else this.#start(audience);
  }

  get claimed(): boolean {
    return this.#policies.length > 0;
  }

  isFor(client: Client): boolean {
    return this.#policies.some((policy) => policy.client === client);
  }

  /** Resolves when the clients have been told, and after the last event when nothing is left to do. */
  progress(event: Progress): Promise<unknown> {
    // Chromium can say so twice, and the staged file is emptied after the first time.
    if (this.#isComplete) return this.#steps;
    this.#isComplete = event.state === 'completed';
    const tell = (): void => {
      for (const policy of this.#policies) this.#tell(policy, 'Browser.downloadProgress', event);
    };
    if (this.#isComplete) this.#steps = this.#steps.then(() => this.#finish(event));
    // At once, since Chromium tells of a cancelled download before it answers the command that cancelled it.
    else if (this.claimed) tell();
    else this.#steps = this.#steps.then(tell);
    return this.#steps;
  }

  #start({ policies, contextId }: Audience): void {
    this.#policies = policies;
    for (const policy of policies) this.#tell(policy, 'Browser.downloadWillBegin', this.begin);
    if (policies.length > 0 && policies.every(({ behavior }) => behavior === 'deny')) {
      this.broker
        .call('Browser.cancelDownload', { guid: this.begin.guid, browserContextId: contextId })
        .catch(() => {});
    }
    // Now and not at the end, when a client that has left may have removed its folder.
    this.#folders = Promise.allSettled(policies.map(({ folder }) => folder && mkdir(folder, { recursive: true })));
  }

  async #finish(event: Progress): Promise<void> {
    await this.#folders;
    const { guid } = this.begin;
    // An older Chromium does not name the file, which can then be found only in our own folder.
    const source = String(event.filePath ?? `${this.staging.path}/${guid}`);
    const finished = { guid, path: source, bytes: Number(event.receivedBytes) };
    const outcomesByPolicy = new Map<DownloadPolicy, Progress>();
    let delivered: string | undefined;
    for (const policy of this.#policies) {
      const filePath = policy.folder && (await this.#deliver(policy, policy.folder, finished, delivered));
      delivered ??= filePath;
      const state = filePath || policy.behavior === 'default' ? 'completed' : 'canceled';
      outcomesByPolicy.set(policy, { ...event, state, filePath: policy.behavior === 'default' ? source : filePath });
    }
    // Only now, as a client may remove its file at once, and the next one's is a copy of it.
    for (const [policy, outcome] of outcomesByPolicy) this.#tell(policy, 'Browser.downloadProgress', outcome);

    // What nobody took stays where it is: it may be the only copy.
    const taken = delivered !== undefined || this.#policies.every(({ behavior }) => behavior === 'deny');
    const wanted = !this.claimed || this.#policies.some(({ behavior }) => behavior === 'default');
    if (this.staging.holds(finished) && taken && !wanted) await this.staging.discard(guid).catch(() => {});
  }

  /** Resolves with the file's path, if it got there. It has that name only once it is whole. */
  async #deliver(
    { client, behavior }: DownloadPolicy,
    folder: string,
    finished: Finished,
    localCopy: string | undefined,
  ): Promise<string | undefined> {
    const { path: source, bytes } = finished;
    const { guid, suggestedFilename } = this.begin;
    const partial = join(folder, `${guid}.crdownload`);
    const path = join(folder, behavior === 'allowAndName' ? guid : suggestedFilename);
    try {
      await stat(folder);
      if (localCopy) await copyFile(localCopy, partial, constants.COPYFILE_FICLONE);
      else await this.staging.bring(finished, partial);
      const { size } = await stat(partial);
      if (size < bytes) throw new Error(`only ${size} of its ${bytes} bytes could be read`);
      await rename(partial, path);
      return path;
    } catch (error) {
      await rm(partial, { force: true }).catch(() => {});
      const cause = `the browser has it as ${source}, but it could not be put in ${folder}: ${(error as Error).message}`;
      this.broker.report(client.session, 'download.failed', cause);
      return undefined;
    }
  }

  #tell({ listeners }: DownloadPolicy, method: string, params: object): void {
    for (const cdp of listeners) this.broker.core.cdpSessions.emit(cdp, method, params);
  }
}
