import type { EventParams } from '@tabhold/protocol/cdp/types';
import { previewOf } from './previews.ts';

type Call = EventParams<'Runtime.consoleAPICalled'>;
type Place = { url?: string; line?: number };

/** What the `Console` domain makes of any object but an array, an error or a date. */
export const UNREAD = /\[object \w+\]/;

/**
 * Pairs a console line in which an object is unread with the same call as a client hears it, which has previews. V8 tells
 * the two one right after the other, in the order in which their CDP sessions came. A call is parsed only for such a line.
 */
export class LoggedObjects {
  #call: (() => unknown) | undefined;
  #unread: Place | undefined;
  /** Every client hears the same call. */
  #lastStamp = 0;

  /** Returns the line's better text, if its call came first. */
  line(message: Place & { text: string }): string | undefined {
    const call = this.#call;
    this.#call = undefined;
    this.#unread = UNREAD.test(message.text) ? message : undefined;
    return call && this.#read(call);
  }

  /** Returns the better text of the last line, if that has been waiting for this call. */
  call(params: () => unknown): string | undefined {
    const text = this.#read(params);
    this.#call = text === undefined ? params : undefined;
    return text;
  }

  #read(params: () => unknown): string | undefined {
    if (!this.#unread) return undefined;
    const { args, timestamp, stackTrace } = params() as Call;
    const { url = '', lineNumber = -1 } = stackTrace?.callFrames[0] ?? {};
    const isSamePlace = url === (this.#unread.url ?? '') && lineNumber + 1 === (this.#unread.line ?? 0);
    // The past, which V8 tells a client that connects, has no previews. One place may log an array, and then an object.
    const shown = args.flatMap((arg) =>
      arg.preview ? [arg, ...(arg.subtype === 'array' ? arg.preview.properties : [])] : [],
    );
    if (!isSamePlace || timestamp === this.#lastStamp || !shown.some(isUnread)) return undefined;
    this.#unread = undefined;
    this.#lastStamp = timestamp;
    return args.map(previewOf).join(' ');
  }
}

function isUnread({ type, subtype = '' }: { type: string; subtype?: string }): boolean {
  return type === 'object' && !/^(array|error|date|regexp|null)$/.test(subtype);
}
