import { constants, copyFile, mkdir, rename, rm, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import type { Broker } from './broker.ts';
import type { CdpSession } from './cdp-session.ts';
import type { Client } from './client.ts';
import type { Staging } from './staging.ts';

type Begin = Protocol.Browser.DownloadWillBeginEvent;
type Progress = Protocol.Browser.DownloadProgressEvent;

/** What a client asked of a context's downloads. */
export interface Wish {
  client: Client;
  behavior: Protocol.Browser.SetDownloadBehaviorRequest['behavior'];
  /** On the daemon's disk. */
  folder: string | undefined;
  /** Its CDP sessions that asked for events. */
  listeners: CdpSession[];
}

/** Whom a download is for: the clients that see its tab. */
export interface Audience {
  wishes: Wish[];
  /** Undefined for the default context. */
  contextId: string | undefined;
}

/** One download: tells the clients of its tab about it, and says "completed" only once the file is in their folder. */
export class Download {
  readonly #broker: Broker;
  readonly #staging: Staging;
  readonly #begin: Begin;
  #wishes: Wish[] = [];
  #steps: Promise<unknown>;

  constructor(broker: Broker, staging: Staging, begin: Begin, audience: Audience | Promise<Audience>) {
    this.#broker = broker;
    this.#staging = staging;
    this.#begin = begin;
    this.#steps = audience instanceof Promise ? audience.then((found) => this.#start(found)) : this.#start(audience);
  }

  get claimed(): boolean {
    return this.#wishes.length > 0;
  }

  isFor(client: Client): boolean {
    return this.#wishes.some((wish) => wish.client === client);
  }

  /** Resolves when the clients have been told, and after the last event when nothing is left to do. */
  progress(event: Progress): Promise<unknown> {
    this.#steps = this.#steps.then(() => {
      if (event.state === 'completed') return this.#finish(event);
      for (const wish of this.#wishes) tell(wish, 'Browser.downloadProgress', event);
      return undefined;
    });
    return this.#steps;
  }

  #start({ wishes, contextId }: Audience): Promise<unknown> {
    const { exchange, control } = this.#broker;
    this.#wishes = wishes;
    for (const wish of wishes) tell(wish, 'Browser.downloadWillBegin', this.#begin);
    if (wishes.length > 0 && wishes.every(({ behavior }) => behavior === 'deny')) {
      exchange.request(control, 'Browser.cancelDownload', { guid: this.#begin.guid, browserContextId: contextId });
    }
    // Now and not at the end, when a client that has left may have removed its folder.
    return Promise.allSettled(wishes.map(({ folder }) => folder && mkdir(folder, { recursive: true })));
  }

  async #finish(event: Progress): Promise<void> {
    const { guid } = this.#begin;
    // An older Chromium does not name the file, which can then be found only in our own folder.
    const source = event.filePath ?? `${this.#staging.path}/${guid}`;
    const outcomesByWish = new Map<Wish, Progress>();
    let delivered: string | undefined;
    for (const wish of this.#wishes) {
      const filePath = wish.folder && (await this.#deliver(wish, wish.folder, source, delivered, event.receivedBytes));
      delivered ??= filePath;
      const state = filePath || wish.behavior === 'default' ? 'completed' : 'canceled';
      outcomesByWish.set(wish, { ...event, state, filePath: wish.behavior === 'default' ? source : filePath });
    }
    // Only now, as a client may remove its file at once, and the next one's is a copy of it.
    for (const [wish, outcome] of outcomesByWish) tell(wish, 'Browser.downloadProgress', outcome);

    // What nobody took stays where it is: it may be the only copy.
    const taken = delivered !== undefined || this.#wishes.every(({ behavior }) => behavior === 'deny');
    const wanted = !this.claimed || this.#wishes.some(({ behavior }) => behavior === 'default');
    if (this.#staging.holds(source) && taken && !wanted) await this.#staging.discard(guid).catch(() => {});
  }

  /** Resolves with the file's path, if it got there. It has that name only once it is whole. */
  async #deliver(
    { client, behavior }: Wish,
    folder: string,
    source: string,
    localCopy: string | undefined,
    bytes: number,
  ): Promise<string | undefined> {
    const { guid, suggestedFilename } = this.#begin;
    const partial = join(folder, `${basename(guid)}.crdownload`);
    const path = join(folder, basename(behavior === 'allowAndName' ? guid : suggestedFilename));
    try {
      await stat(folder);
      if (localCopy) await copyFile(localCopy, partial, constants.COPYFILE_FICLONE);
      else await this.#staging.bring(source, partial);
      const { size } = await stat(partial);
      if (size < bytes) throw new Error(`only ${size} of its ${bytes} bytes could be read`);
      await rename(partial, path);
      return path;
    } catch (error) {
      await rm(partial, { force: true }).catch(() => {});
      const cause = `the browser has it as ${source}, but it could not be put in ${folder}: ${(error as Error).message}`;
      this.#broker.report(client.tenant, 'download.failed', cause);
      return undefined;
    }
  }
}

function tell({ listeners }: Wish, method: string, params: object): void {
  for (const session of listeners) session.emit(method, params);
}
