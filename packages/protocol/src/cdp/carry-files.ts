/** Fills a file input with bytes that cross the link, for a browser that cannot read the files by their paths. */

import type { Method, Params, Result } from './types.ts';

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
type InPage = (...args: never[]) => unknown;

const MAX_UPLOAD_BYTES = 512 * 2 ** 20;

let lastUpload = 0;

/** The input changes only once every byte is there. `call` goes to the CDP session that named it. */
export async function carryFiles(
  call: Call,
  { nodeId, backendNodeId, objectId }: Omit<Params<'DOM.setFileInputFiles'>, 'files'>,
  labels: FileLabel[],
  chunks: AsyncIterable<FileChunk>,
): Promise<void> {
  const bytes = labels.reduce((sum, { size }) => sum + size, 0);
  if (bytes > MAX_UPLOAD_BYTES) throw new Error('they come to more than 512 MiB');
  const objectGroup = `tabhold-upload-${++lastUpload}`;
  const run = async (on: string | undefined, work: InPage, ...values: unknown[]): Promise<string | undefined> => {
    const params = { objectId: on, functionDeclaration: String(work), arguments: values.map((value) => ({ value })) };
    const { result, exceptionDetails } = await call('Runtime.callFunctionOn', params);
    if (exceptionDetails) throw new Error(result.description?.split('\n')[0]);
    return result.objectId;
  };
  try {
    // A client's handle may be in a world of its own, and the page would not see what is set on a file there.
    const { node } = await call('DOM.describeNode', { nodeId, backendNodeId, objectId });
    const { object } = await call('DOM.resolveNode', { backendNodeId: node.backendNodeId, objectGroup });
    const parcel = await run(object.objectId, openParcel, labels);
    for await (const { index, data } of chunks) await run(parcel, addChunk, index, data);
    await run(parcel, deliver);
  } finally {
    call('Runtime.releaseObjectGroup', { objectGroup }).catch(() => {});
  }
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
  const text = atob(data);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  this.files[index]?.parts.push(new Blob([bytes]));
}

function deliver(this: Parcel): void {
  const transfer = new DataTransfer();
  for (const { relativePath, parts, type, lastModified } of this.files) {
    // A form posts a folder's files under their relative paths, while scripts see the two names apart.
    const file = new File(parts, relativePath, { type, lastModified });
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
