import { type MessageHeader, readHeader } from '@tabhold/protocol/cdp/envelope';
import { PendingCalls } from '@tabhold/protocol/cdp/pending-calls';

interface Exposed {
  send(message: string): void;
  onmessage(message: string): void;
}

/** A page's own connection to the browser, from `Target.exposeDevToolsProtocol`. It belongs to no websocket. */
export class Binding {
  /** Everything but the replies to `call` and `post`, as a Latin-1 string of UTF-8 bytes. */
  onmessage: (message: string, header: MessageHeader) => void = () => {};
  /** Sees each command before it is sent. */
  onsend: (command: string) => void = () => {};
  readonly #exposed: Exposed;
  /** No relayed command has a negative id. */
  readonly #calls = new PendingCalls(-2);

  /** Chromium first defines a function of that name, and then puts the binding in its place. */
  static isExposed(name: string): boolean {
    return typeof Reflect.get(globalThis, name) === 'object';
  }

  constructor(name: string) {
    if (!Binding.isExposed(name)) throw new Error('Target.exposeDevToolsProtocol gave the page no binding');
    this.#exposed = Reflect.get(globalThis, name) as Exposed;
    this.#exposed.onmessage = (message) => {
      const header = readHeader(message);
      if (header.id !== undefined && header.id < 0) this.#calls.settle(header.id, JSON.parse(message));
      else this.onmessage(message, header);
    };
  }

  send(message: string): void {
    this.onsend(message);
    this.#exposed.send(message);
  }

  call<Result>(method: string, params?: object, sessionId?: string): Promise<Result> {
    return this.#calls
      .call<Result>((id) => this.send(JSON.stringify({ id, method, params, sessionId })))
      .catch((error: Error) => Promise.reject(new Error(`${method}: ${error.message}`)));
  }

  /** A command whose outcome nobody waits for. */
  post(method: string, params?: object, sessionId?: string): void {
    this.send(JSON.stringify({ id: -1, method, params, sessionId }));
  }
}

/** A binding gives a message's UTF-8 bytes as Latin-1. */
export function decode(message: string): string {
  if (!/[\x80-\xff]/.test(message)) return message;
  return new TextDecoder().decode(Uint8Array.from(message, (character) => character.charCodeAt(0)));
}

/** As JSON in ASCII, which reads the same as a message of the browser's. */
export function encode(message: object): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(message).replace(/[\x80-\uffff]/g, escaped);
}
