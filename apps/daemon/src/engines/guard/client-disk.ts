import { createHash, type Hash } from 'node:crypto';
import { plainFileName } from '@tabhold/protocol/downloads';
import type { CallHead, Message } from '../client-calls.ts';
import type { EngineFolder } from '../tasks/engine-folder.ts';

/**
 * Playwright's client half believes its server half, and makes paths of what it is told. For an executor those are on
 * the daemon's disk. This knows each place where it does. A method throws with what the engine did, if no sound one would.
 */
export class ClientDisk {
  readonly #harArtifacts = new Set<unknown>();
  /** Of all that the client has read so far. */
  readonly #hashesByHarStream = new Map<unknown, Hash>();

  constructor(private readonly folder: Pick<EngineFolder, 'holds' | 'zippedAsHar'>) {}

  /** Returns whether it has changed the event. */
  checkEvent({ method, params }: Message): boolean {
    if (method !== 'download') return false;
    params.suggestedFilename = plainFileName(params.suggestedFilename);
    return true;
  }

  /** Returns whether it has changed the result. */
  checkResult({ guid, method }: CallHead, result: Message['result']): boolean {
    if (method === 'pathAfterFinished' && !this.folder.holds(result.value)) {
      throw new Error('named a file outside its own folder');
    }
    if (method === 'harExport') this.#harArtifacts.add(result.artifact.guid);
    if (method === 'saveAsStream' && this.#harArtifacts.has(guid)) {
      this.#hashesByHarStream.set(result.stream.guid, createHash('sha256'));
    }
    if (method === 'read') this.#checkHar(guid, result.binary);
    if (result?.traceName === undefined) return false;
    // The client keeps a trace's call stacks in a file of this name.
    result.traceName = plainFileName(result.traceName);
    return true;
  }

  /** The client unpacks a HAR's archive beside the HAR, under whatever names it holds, once it has read to the end. */
  #checkHar(stream: string, base64: string): void {
    const hash = this.#hashesByHarStream.get(stream);
    if (!hash) return;
    const bytes = Buffer.from(base64, 'base64');
    if (bytes.length > 0) hash.update(bytes);
    else if (!this.folder.zippedAsHar(hash.copy().digest('hex'))) throw new Error('gave a HAR with other files in it');
  }
}
