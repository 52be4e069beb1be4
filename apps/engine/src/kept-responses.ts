// The bodies that a request context keeps. Playwright's protocol has a body in one message, so an executor moves a large
// one in pieces.

import type { DispatcherConnection, Message } from '@tabhold/playwright/internals';
import { BODY_PIECE_BYTES, MAX_BODY_BYTES } from '@tabhold/protocol/engine/limits';
import type { BodyPieceCall } from '@tabhold/protocol/engine/requests';

const MAX_KEPT_BYTES = 512 * 2 ** 20;
const MAX_KEPT_RESPONSES = 10_000;
/** Playwright's clients take no message of over 256 MiB. */
const MAX_WHOLE_BYTES = 128 * 2 ** 20;

interface Fetch {
  postData?: Buffer;
  multipartData?: { file?: { buffer: Buffer } }[];
}

interface RequestContext {
  /** Oldest first. */
  fetchResponses: Map<string, Buffer>;
  _disposeResponse(fetchUid: string): void;
  fetch(progress: unknown, params: Fetch): Promise<unknown>;
  /** Only the progress has the parameters that Playwright does not know. */
  fetchResponseBody(progress: { metadata: { params: Reading } }, fetchUid: string): Buffer | undefined;
}

/** A batch reads a body within the engine, where it has no limit. */
type Reading = BodyPieceCall & { isByMessage?: boolean };

const piecesByName = new Map<string, Buffer[]>();

/**
 * Sees each call before Playwright does. That keeps the body of every Node-side response until its context closes, and a
 * session's context never does, so before each further request the oldest go.
 */
export function limitKeptResponses(connection: DispatcherConnection, { method, guid = '', params }: Message): void {
  const context = connection._dispatcherByGuid.get(guid)?._object as RequestContext | undefined;
  const bodies = context?.fetchResponses;
  if (!bodies) return;
  if (!Object.hasOwn(context, 'fetch')) takePieces(context);
  if (method === 'disposeAPIResponse') piecesByName.delete(params?.fetchUid);
  if (method === 'fetchResponseBody' && params) params.isByMessage = true;
  if (method !== 'fetch') return;
  let bytes = sizeOf([...bodies.values()]);
  for (const [fetchUid, body] of bodies) {
    if (bytes <= MAX_KEPT_BYTES && bodies.size < MAX_KEPT_RESPONSES) return;
    bytes -= body.length;
    context._disposeResponse(fetchUid);
  }
}

function takePieces(context: RequestContext): void {
  const fetch = context.fetch.bind(context);
  context.fetch = (progress, params) => {
    params.postData &&= joined(params.postData);
    for (const { file } of params.multipartData ?? []) if (file) file.buffer = joined(file.buffer);
    return fetch(progress, params);
  };
  context.fetchResponseBody = ({ metadata }, fetchUid) => {
    const { append, from, isByMessage } = metadata.params;
    if (append !== undefined) {
      if (sizeOf([...piecesByName.values()].flat()) >= MAX_BODY_BYTES) {
        throw new Error('tabhold did not send the request: the bodies under way would come to over 1 GiB.');
      }
      piecesByName.set(fetchUid, [...(piecesByName.get(fetchUid) ?? []), Buffer.from(append, 'base64')]);
      return undefined;
    }
    const body = context.fetchResponses.get(fetchUid);
    if (from !== undefined) return body?.subarray(from, from + BODY_PIECE_BYTES);
    if (!isByMessage || (body?.length ?? 0) <= MAX_WHOLE_BYTES) return body;
    throw new Error('The body is over 128 MiB, which is too much for one message. Read it in a script.');
  };
}

function joined(bytes: Buffer): Buffer {
  const name = bytes.toString('latin1', 0, 100);
  const pieces = piecesByName.get(name);
  piecesByName.delete(name);
  return pieces ? Buffer.concat(pieces) : bytes;
}

function sizeOf(buffers: Buffer[]): number {
  return buffers.reduce((sum, { length }) => sum + length, 0);
}
