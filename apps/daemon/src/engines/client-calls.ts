// Playwright's protocol, as far as the daemon reads it: mostly the few fields at the start of a message.

import { failureOf } from '@tabhold/protocol/engine/messages';

const MAX_PENDING_CALLS = 10_000;
const MAX_PENDING_BYTES = 256 * 2 ** 20;
const HEAD_BYTES = 200;

/** As every client of Playwright's writes a call. */
const CALL_HEAD = /^\{"id": ?(\d+|"[^"\\]*"), ?"guid": ?"([^"\\]*)", ?"method": ?"([^"\\]*)"/;
const REPLY_HEAD = /^\{"id":(\d+|"[^"\\]*")/;

export interface CallHead {
  /** As JSON text, since it is a number in some versions and a string in others. */
  id: string | undefined;
  guid: string;
  method: string;
}

/** A call, a reply or an event. */
export interface Message {
  id?: unknown;
  guid?: string;
  method?: string;
  // biome-ignore lint/suspicious/noExplicitAny: each method has a shape of its own
  params?: any;
  // biome-ignore lint/suspicious/noExplicitAny: likewise
  result?: any;
  error?: unknown;
}

/** Undefined if it is no JSON object. */
export function parseMessage(text: string): Message | undefined {
  try {
    const message = JSON.parse(text);
    return typeof message === 'object' && message !== null ? message : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined if it is no JSON object. The rest of a usual call is neither read nor checked. */
export function readCallHead(data: Buffer): CallHead | undefined {
  const [, id, guid, method] = CALL_HEAD.exec(data.toString('utf8', 0, HEAD_BYTES)) ?? [];
  if (guid !== undefined && method !== undefined) return { id, guid, method };
  const call = parseMessage(data.toString());
  return call && { id: JSON.stringify(call.id), guid: String(call.guid), method: String(call.method) };
}

/** What the daemon answers in the engine's stead. A call that returns nothing has no `result`. */
export interface Answer {
  result?: object;
}

export function resultReply({ id }: Pick<CallHead, 'id'>, { result }: Answer): string {
  return result ? `{"id":${id},"result":${JSON.stringify(result)}}` : `{"id":${id}}`;
}

export function errorReply({ id }: Pick<CallHead, 'id'>, message: string): string {
  return `{"id":${id},${JSON.stringify(failureOf(message)).slice(1)}`;
}

/** The paths that a call gives the browser: an executor's large upload, or `session.send('DOM.setFileInputFiles', …)`. */
export function pathsNamedBy({ method }: CallHead, data: Buffer): unknown[] {
  if (method === 'setInputFiles' && /"local(Paths|Directory)"/.test(data.toString('latin1'))) {
    const { localPaths, localDirectory } = parseMessage(data.toString())?.params ?? {};
    return [localPaths ?? localDirectory].flat();
  }
  if (method !== 'send' || !data.includes('"files"')) return [];
  const { params } = parseMessage(data.toString())?.params ?? {};
  return [params?.files, params?.data?.files].filter(Array.isArray).flat();
}

/** A client's unanswered calls. */
export class ClientCalls {
  readonly #bytesById = new Map<string, number>();
  readonly #pathsById = new Map<string, unknown[]>();
  #bytes = 0;

  get size(): number {
    return this.#bytesById.size;
  }

  /** Returns why not, if the call is past a limit. */
  admit({ id, method }: CallHead, bytes: number, paths: unknown[] = []): string | undefined {
    // Such as `__abort__`, which get no reply.
    if (id === undefined || method.startsWith('__')) return undefined;
    if (this.size >= MAX_PENDING_CALLS) return `${MAX_PENDING_CALLS} calls are already unanswered`;
    if (this.#bytes + bytes > MAX_PENDING_BYTES) return '256 MiB of calls are already unanswered';
    this.#bytesById.set(id, bytes + (this.#bytesById.get(id) ?? 0));
    this.#bytes += bytes;
    if (paths.length > 0) this.#pathsById.set(id, paths);
    return undefined;
  }

  names(path: string): boolean {
    return [...this.#pathsById.values()].some((paths) => paths.includes(path));
  }

  /** Takes any message to the client. */
  noteSent(text: string): void {
    const id = REPLY_HEAD.exec(text)?.[1];
    if (id === undefined) return;
    this.#bytes -= this.#bytesById.get(id) ?? 0;
    this.#bytesById.delete(id);
    this.#pathsById.delete(id);
  }
}
