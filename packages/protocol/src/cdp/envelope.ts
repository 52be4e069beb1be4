/** Reads and rewrites the `id`, `method` and `sessionId` of CDP messages. Payloads stay the bytes that they came as. */
import { CLOSE_OBJECT, OPEN_OBJECT, scanValue, skipSpace, unexpected } from './json-scan.ts';
import { bytesOf, textOf } from './utf8.ts';

export const CdpErrorCode = {
  failed: -32000,
  /** The command did not run. */
  sessionNotFound: -32001,
  /** Ours: a link dropped the command unsent. */
  withdrawn: -32010,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  parseError: -32700,
} as const;

export interface CdpFailure {
  code: number;
  message: string;
  data?: string;
}

export const WITHDRAWN: CdpFailure = {
  code: CdpErrorCode.withdrawn,
  message: 'The command was withdrawn before it reached the browser, so it did not run.',
};

export interface ClientCommand {
  id: number;
  method: string;
  sessionId: string | undefined;
  params: Uint8Array | undefined;
}

export interface BadCommand {
  id: number | undefined;
  sessionId: string | undefined;
  error: CdpFailure;
}

/**
 * Checks all of a client's command. Chromium answers bad JSON with an error that has no id, which on a shared socket
 * could not be given back to its sender.
 */
export function readCommand(data: Uint8Array): ClientCommand | BadCommand {
  let id: unknown;
  let method: unknown;
  let sessionId: unknown;
  let params: Uint8Array | undefined;
  let strayKey = false;
  const decode = (start: number, end: number): unknown => JSON.parse(textOf(data, start, end));
  try {
    const end = scanValue(data, skipSpace(data, 0), 0, (keyStart, keyEnd, start, end) => {
      const key = decode(keyStart, keyEnd);
      if (key === 'id') id = decode(start, end);
      else if (key === 'method') method = decode(start, end);
      else if (key === 'sessionId') sessionId = decode(start, end);
      else if (key === 'params') params = data.subarray(start, end);
      else strayKey = true;
    });
    if (skipSpace(data, end) !== data.length) throw unexpected(end);
  } catch (error) {
    const message = `Message is not usable: ${(error as SyntaxError).message}`;
    return invalid(id, sessionId, message, CdpErrorCode.parseError);
  }

  if (!isId(id)) return invalid(id, sessionId, "Message must have integer 'id' property");
  if (typeof method !== 'string') return invalid(id, sessionId, "Message must have string 'method' property");
  if (sessionId !== undefined && typeof sessionId !== 'string') {
    return invalid(id, sessionId, "Message may have string 'sessionId' property");
  }
  if (params?.length === 4 && textOf(params) === 'null') params = undefined;
  if (params && params[0] !== OPEN_OBJECT) return invalid(id, sessionId, "Message may have object 'params' property");
  if (strayKey) return invalid(id, sessionId, "Message has property other than 'id', 'method', 'sessionId', 'params'");
  return { id, method, sessionId: sessionId || undefined, params };
}

function isId(value: unknown): value is number {
  return typeof value === 'number' && (value | 0) === value;
}

function invalid(
  id: unknown,
  sessionId: unknown,
  message: string,
  code: number = CdpErrorCode.invalidRequest,
): BadCommand {
  return {
    id: isId(id) ? id : undefined,
    sessionId: typeof sessionId === 'string' ? sessionId : undefined,
    error: { code, message },
  };
}

export function writeCommand({ id, method, sessionId, params }: ClientCommand): Uint8Array {
  const head = `{"id":${id},"method":${JSON.stringify(method)}${params ? ',"params":' : ''}`;
  const tail = tailFor(sessionId);
  return params ? assemble(bytesOf(head), params, bytesOf(tail)) : bytesOf(head + tail);
}

/** The reply to a command that the browser will not answer. */
export function writeFailure(id: number, sessionId: string | undefined, why: CdpFailure | string): string {
  const error = typeof why === 'string' ? { code: CdpErrorCode.failed, message: why } : why;
  return JSON.stringify({ id, error, sessionId });
}

/** A reply has an `id`, an event a `method`. The bytes between `bodyStart` and `bodyEnd` hold all other members. */
export interface BrowserMessage {
  data: Uint8Array;
  id: number | undefined;
  method: string | undefined;
  sessionId: string | undefined;
  bodyStart: number;
  bodyEnd: number;
}

const HEAD = /^\{(?:"id":(-?\d+)(?=,"(?:result|error)":)|"method":"([\w.]+)"(?=,"params":))/;
// Inside a string the quotes would be escaped, and inside an object another brace would follow.
const TAIL = /,"sessionId":"([\w-]*)"\}$/;
const WINDOW = 128;

/** Looks only at the two ends of a message in Chromium's own layout. Throws if it is not CDP at all. */
export function readMessage(data: Uint8Array): BrowserMessage {
  const head = HEAD.exec(textOf(data, 0, WINDOW));
  if (!head) return relayout(data);
  const endsWithBody = data[data.length - 2] === CLOSE_OBJECT;
  const tail = endsWithBody ? null : TAIL.exec(textOf(data, Math.max(0, data.length - WINDOW)));
  if (!endsWithBody && !tail) return relayout(data);
  return {
    data,
    id: head[1] === undefined ? undefined : Number(head[1]),
    method: head[2],
    sessionId: tail?.[1],
    bodyStart: head[0].length,
    bodyEnd: data.length - (tail ? tail[0].length : 1),
  };
}

export type MessageHeader = Partial<Pick<BrowserMessage, 'id' | 'method' | 'sessionId'>>;

/** `readMessage` for text that is passed on as it is. */
export function readHeader(text: string): MessageHeader {
  const head = HEAD.exec(text.slice(0, WINDOW));
  const tail = TAIL.exec(text.slice(-WINDOW));
  if (!head || !(tail || text.endsWith('}}'))) return JSON.parse(text) as MessageHeader;
  return { id: head[1] === undefined ? undefined : Number(head[1]), method: head[2], sessionId: tail?.[1] };
}

/** A provider's proxy may serialise messages again, in another order or with spaces. */
function relayout(original: Uint8Array): BrowserMessage {
  const { id, method, sessionId, params = {}, result = {}, error } = JSON.parse(textOf(original));
  const isEvent = id === undefined && typeof method === 'string';
  const head = isEvent ? `{"method":${JSON.stringify(method)}` : `{"id":${JSON.stringify(id ?? null)}`;
  const body = `,${JSON.stringify(isEvent ? { params } : error ? { error } : { result }).slice(1, -1)}`;
  const bodyStart = bytesOf(head).length;
  return {
    data: bytesOf(head + body + tailFor(sessionId)),
    id,
    method: isEvent ? method : undefined,
    sessionId,
    bodyStart,
    bodyEnd: bodyStart + bytesOf(body).length,
  };
}

/** The message under another id and CDP session. Where they fit, it is rewritten in place, which spends `message`. */
export function readdress(message: BrowserMessage, id: number | undefined, sessionId: string | undefined): Uint8Array {
  const { data, bodyStart, bodyEnd } = message;
  if (id === message.id && sessionId === message.sessionId) return data;
  const head = bytesOf(id === undefined ? `{"method":${JSON.stringify(message.method)}` : `{"id":${id}`);
  const tail = bytesOf(tailFor(sessionId));
  const start = bodyStart - head.length;
  const end = bodyEnd + tail.length;
  if (start < 0 || end > data.length) return assemble(head, data.subarray(bodyStart, bodyEnd), tail);
  data.set(head, start);
  data.set(tail, bodyEnd);
  return data.subarray(start, end);
}

function tailFor(sessionId: string | undefined): string {
  return sessionId === undefined ? '}' : `,"sessionId":${JSON.stringify(sessionId)}}`;
}

function assemble(head: Uint8Array, body: Uint8Array, tail: Uint8Array): Uint8Array {
  const data = new Uint8Array(head.length + body.length + tail.length);
  data.set(head);
  data.set(body, head.length);
  data.set(tail, head.length + body.length);
  return data;
}

/** For a command that was under way when its CDP session ended, which Chromium never answers. */
export const TARGET_CLOSED = 'Target closed before it answered.';
