/** Fills a file input with bytes that cross the link, for a browser that cannot read the files by their paths. */

import { pMapIterable } from 'p-map';
import type { Method, Params, Result } from '../cdp/types.ts';
import type { Chain } from '../chain/chain.ts';
import { CHUNKS_AHEAD } from '../engine/limits.ts';

export interface FileLabel {
  /** From the folder that was chosen, if one was. */
  relativePath: string;
  size: number;
  type: string;
  lastModified: number;
}

/** A piece of the file with that index, in base64. */
export interface FileChunk {
  index: number;
  data: string;
}

type Call = <M extends Method>(method: M, params: Params<M>) => Promise<Result<M>>;
type Invocation = Params<'Runtime.callFunctionOn'>;
type InPage = (...args: never[]) => unknown;

const MAX_UPLOAD_BYTES = 512 * 2 ** 20;

let lastUpload = 0;

/**
 * The input changes only once every byte is there. `chain`, which is empty, and `call` go to the CDP session that named it.
 * `watched` limits the wait for the chain.
 */
export async function carryFiles(
  chain: Chain,
  call: Call,
  { nodeId, backendNodeId, objectId }: Omit<Params<'DOM.setFileInputFiles'>, 'files'>,
  labels: FileLabel[],
  chunks: AsyncIterable<FileChunk>,
  watched = (work: Promise<void>): Promise<void> => work,
): Promise<void> {
  const bytes = labels.reduce((sum, { size }) => sum + size, 0);
  if (bytes > MAX_UPLOAD_BYTES) throw new Error('they come to more than 512 MiB');
  const objectGroup = `tabhold-upload-${++lastUpload}`;
  const steps = stepsOf(chunks);
  try {
    // A client's handle may be in a world of its own, and the page would not see what is set on a file there.
    const node = chain.call('DOM.describeNode', { nodeId, backendNodeId, objectId }).get('node', 'backendNodeId');
    const input = chain.call('DOM.resolveNode', { backendNodeId: node, objectGroup }).get('object', 'objectId');
    const opened = chain.call('Runtime.callFunctionOn', { ...invocation(openParcel, labels), objectId: input });
    // The last step's result tells of any failure, in the page's words.
    await watched(chain.run().catch(() => {}));
    const parcel = objectOf(await opened.result);
    const run = async (step: Invocation): Promise<unknown> =>
      objectOf(await call('Runtime.callFunctionOn', { ...step, objectId: parcel }));
    for await (const _ of pMapIterable(steps, run, { concurrency: CHUNKS_AHEAD }));
  } finally {
    steps.return(undefined).catch(() => {});
    call('Runtime.releaseObjectGroup', { objectGroup }).catch(() => {});
  }
}

async function* stepsOf(chunks: AsyncIterable<FileChunk>): AsyncGenerator<Invocation> {
  for await (const { index, data } of chunks) yield invocation(addChunk, index, data);
  yield invocation(deliver);
}

function invocation(work: InPage, ...values: unknown[]): Invocation {
  return { functionDeclaration: String(work), arguments: values.map((value) => ({ value })) };
}

function objectOf({ result, exceptionDetails }: Result<'Runtime.callFunctionOn'>): string | undefined {
  if (exceptionDetails) throw new Error(result.description?.split('\n')[0]);
  return result.objectId;
}

// The rest runs in the page.

declare const DataTransfer: new () => { items: { add(file: File): void }; files: unknown };

type Input = EventTarget & { type?: string; files: unknown };

interface Parcel {
  input: Input;
  files: (FileLabel & { parts: Blob[] })[];
}

function openParcel(this: Input, labels: FileLabel[]): Parcel {
  if (this.type !== 'file') throw new Error('Node is not a file input element');
  return { input: this, files: labels.map((label) => ({ ...label, parts: [] })) };
}

function addChunk(this: Parcel, index: number, data: string): void {
  let bytes = (Uint8Array as { fromBase64?(data: string): Uint8Array<ArrayBuffer> }).fromBase64?.(data);
  if (!bytes) {
    const text = atob(data);
    bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  }
  this.files[index]?.parts.push(new Blob([bytes]));
}

function deliver(this: Parcel): void {
  const transfer = new DataTransfer();
  for (const { relativePath, size, parts, type, lastModified } of this.files) {
    // A form posts a folder's files under their relative paths, while scripts see the two names apart.
    const file = new File(parts, relativePath, { type, lastModified });
    // This is sent before the chunks are answered.
    if (file.size !== size) throw new Error('only a part of them reached the page');
    if (relativePath.includes('/')) {
      const name = relativePath.split('/').pop();
      Object.defineProperties(file, { name: { value: name }, webkitRelativePath: { value: relativePath } });
    }
    transfer.items.add(file);
  }
  this.input.files = transfer.files;
  this.input.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  this.input.dispatchEvent(new Event('change', { bubbles: true }));
}
