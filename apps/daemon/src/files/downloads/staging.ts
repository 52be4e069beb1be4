import { randomBytes } from 'node:crypto';
import { createWriteStream, rmdirSync } from 'node:fs';
import { constants, copyFile, link, lstat, open, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { BrokerHost } from '../../browsers/broker-host.ts';
import { emptyFile, fetchFile } from './browser-disk.ts';

/** A finished download, as the browser tells of it. */
export interface Finished {
  /** It has passed `isDownloadGuid`. */
  guid: string;
  /** On the browser's disk, so it is given back to the browser and never opened here. */
  path: string;
  bytes: number;
}

/** The folder on the browser's disk where downloads wait, each under its GUID, until their clients have them. */
export class Staging {
  /** Chromium makes it, for its own user alone, at the first download. */
  readonly path: string;
  readonly #name = `tabhold-downloads-${randomBytes(8).toString('hex')}`;

  constructor(private readonly broker: BrokerHost) {
    this.path = (broker.facts.userAgent.includes('Windows') ? 'C:\\Windows\\Temp\\' : '/tmp/') + this.#name;
  }

  /** By its end, since the browser may spell the folder another way, such as `/private/tmp`. */
  holds({ guid, path }: Pick<Finished, 'guid' | 'path'>): boolean {
    return path.replaceAll('\\', '/').endsWith(`/${this.#name}/${guid}`);
  }

  /** Brings a finished download, staged or not, from the browser's disk to a new file on ours. */
  async bring(download: Finished, destination: string): Promise<void> {
    const { guid, path, bytes } = download;
    // Only the extension is known to, and it runs as the daemon's own user on the daemon's machine.
    if (this.broker.facts.sharesDisk) return copyFile(path, destination, constants.COPYFILE_FICLONE);
    const fetch = (): Promise<void> => fetchFile(this.broker, path, destination, bytes);
    // A staged file's path is random, so finding it proves that the disk is shared. Any other could be a namesake's.
    return this.holds(download) ? this.#takeFromOurDisk(guid, destination).catch(fetch) : fetch();
  }

  /** Removes a staged file, or on another disk empties it. */
  async discard(guid: string): Promise<void> {
    await this.#ourPathOf(guid)
      .then(rm)
      .catch(() => emptyFile(this.broker, this.path, guid));
  }

  /** Only while nothing downloads into it. It is synchronous because a daemon that is stopping does not wait. */
  remove(): void {
    try {
      rmdirSync(this.path);
    } catch {
      // It was never made, is on another disk, or holds a download that nobody asked for.
    }
  }

  /** A container may share this one folder and nothing else, so a symbolic link in it is not followed. */
  async #takeFromOurDisk(guid: string, destination: string): Promise<void> {
    const path = await this.#ourPathOf(guid);
    const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const opened = await file.stat();
      if (!opened.isFile()) throw new Error('it is not a regular file');
      const linked = await link(path, destination).then(
        () => lstat(destination),
        () => undefined,
      );
      if (linked?.ino === opened.ino && linked.dev === opened.dev) return;
      await rm(destination, { force: true });
      await pipeline(file.createReadStream({ autoClose: false }), createWriteStream(destination));
    } finally {
      await file.close();
    }
  }

  async #ourPathOf(guid: string): Promise<string> {
    if (!(await lstat(this.path)).isDirectory()) throw new Error('the staging folder is a link');
    return `${this.path}/${guid}`;
  }
}
