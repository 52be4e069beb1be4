import { randomUUID } from 'node:crypto';
import type { Intercept, PlaywrightCall, Send } from '@tabhold/playwright/internals';
import { BODY_PIECE_BYTES } from '@tabhold/protocol/engine/limits';
import type { BodyPieceCall } from '@tabhold/protocol/engine/requests';

const PIECE_CHARS = (BODY_PIECE_BYTES / 3) * 4;

/** Bytes are in base64. */
type Fetch = {
  headers?: { name: string; value: string }[];
  jsonData?: string;
  postData?: string;
  multipartData?: { file?: { buffer: string } }[];
};

/** Moves the bodies of Node-side requests in pieces, so that they are not bound by the size of one message. */
export const inPieces: Intercept = (call, send) => {
  if (call.type === 'APIRequestContext' && call.method === 'fetch') return fetchInPieces(call, send);
  return call.method === 'fetchResponseBody' ? readInPieces(call, send) : send(call);
};

async function readInPieces(call: PlaywrightCall, send: Send): Promise<{ binary?: Buffer }> {
  const pieces: Buffer[] = [];
  for (let from = 0; from === pieces.length * BODY_PIECE_BYTES; ) {
    const { binary } = (await send({ ...call, params: { ...call.params, from } })) as { binary?: Buffer };
    if (!binary) return {};
    pieces.push(binary);
    from += binary.length;
  }
  return { binary: Buffer.concat(pieces) };
}

async function fetchInPieces(call: PlaywrightCall, send: Send): Promise<unknown> {
  const names: string[] = [];
  const sendAhead = async (base64: string): Promise<string> => {
    if (base64.length <= PIECE_CHARS) return base64;
    const fetchUid = randomUUID();
    names.push(fetchUid);
    for (let at = 0; at < base64.length; at += PIECE_CHARS) {
      const params = { fetchUid, append: base64.slice(at, at + PIECE_CHARS) } satisfies BodyPieceCall;
      await send({ ...call, method: 'fetchResponseBody', params });
    }
    return btoa(fetchUid);
  };
  const params = withJsonAsBytes(call.params);
  params.multipartData &&= params.multipartData.map((field) => ({ ...field, file: field.file && { ...field.file } }));
  try {
    params.postData &&= await sendAhead(params.postData);
    for (const { file } of params.multipartData ?? []) if (file) file.buffer = await sendAhead(file.buffer);
    return await send({ ...call, params });
  } catch (error) {
    const dispose = { ...call, method: 'disposeAPIResponse', signal: undefined };
    for (const fetchUid of names) send({ ...dispose, params: { fetchUid } }).catch(() => {});
    throw error;
  }
}

/** A copy. JSON changes only if it is large. */
function withJsonAsBytes(params: Fetch): Fetch {
  const { jsonData = '', headers = [], ...rest } = params;
  if (jsonData.length <= PIECE_CHARS) return { ...params };
  // Of two headers with one name, the later counts.
  const type = { name: 'content-type', value: 'application/json' };
  return { ...rest, headers: [type, ...headers], postData: Buffer.from(jsonData).toString('base64') };
}
