import { BROKEN, type Data, type FromPage, type ToPage } from '@tabhold/protocol/exposure';
import { fromBase64, toBase64 } from './base64.ts';
import type { Connections, Post } from './connections.ts';

const [CONNECTING, OPEN, CLOSING, CLOSED] = [0, 1, 2, 3];
const MAX_REASON_BYTES = 123;

/** Does the work of a `WebSocket` whose real connection the daemon makes. */
export class CarriedSocket {
  readonly url: string;
  readonly extensions = '';
  /** What is sent is handed to the link at once. */
  readonly bufferedAmount = 0;
  readyState = CONNECTING;
  protocol = '';
  binaryType: BinaryType = 'blob';
  readonly #face: EventTarget;
  readonly #post: Post;
  /** A blob takes time to read, and what is sent after it must wait. */
  #reading: Promise<void> | undefined;

  constructor(face: EventTarget, connections: Connections, url: URL, protocols: string | string[] = []) {
    this.#face = face;
    this.url = url.href.replace(/^http/, 'ws');
    const offered = typeof protocols === 'string' ? [protocols] : Array.from(protocols ?? [], String);
    const open: FromPage = { type: 'open', url: this.url, protocols: offered, userAgent: navigator.userAgent };
    this.#post = connections.open(open, (message) => this.#receive(message));
  }

  send(data: unknown): void {
    if (this.readyState === CONNECTING) throw new DOMException('Still in CONNECTING state.', 'InvalidStateError');
    if (this.readyState === OPEN) this.#inTurn(data instanceof Blob ? data.arrayBuffer().then(dataOf) : dataOf(data));
  }

  close(code?: number, reason?: string): void {
    if (code !== undefined && code !== 1000 && !(code >= 3000 && code <= 4999)) {
      throw new DOMException('The close code must be either 1000, or between 3000 and 4999.', 'InvalidAccessError');
    }
    if (new TextEncoder().encode(reason).length > MAX_REASON_BYTES) {
      throw new DOMException(`The close reason must not be greater than ${MAX_REASON_BYTES} bytes.`, 'SyntaxError');
    }
    if (this.readyState >= CLOSING) return;
    this.readyState = CLOSING;
    this.#inTurn({
      type: 'close',
      code: code ?? (reason ? 1000 : undefined),
      reason: reason ? `${reason}` : undefined,
    });
  }

  #inTurn(message: FromPage | Promise<FromPage>): void {
    if (!this.#reading && 'type' in message) return this.#post(message);
    const turn = Promise.all([message, this.#reading])
      .then(([ready]) => this.#post(ready))
      .catch(() => this.#post({ type: 'close' }))
      .finally(() => {
        if (this.#reading === turn) this.#reading = undefined;
      });
    this.#reading = turn;
  }

  #receive(message: ToPage): void {
    if (message.type === 'closed') {
      const { code, reason } = message;
      this.readyState = CLOSED;
      if (code === BROKEN) this.#face.dispatchEvent(new Event('error'));
      this.#face.dispatchEvent(new CloseEvent('close', { code, reason, wasClean: code !== BROKEN }));
    } else if (message.type === 'opened' && this.readyState === CONNECTING) {
      this.readyState = OPEN;
      this.protocol = message.protocol;
      this.#face.dispatchEvent(new Event('open'));
    } else if (message.type === 'data' && this.readyState === OPEN) {
      const bytes = message.binary && fromBase64(message.data);
      const data = bytes ? (this.binaryType === 'blob' ? new Blob([bytes]) : bytes.buffer) : message.data;
      this.#face.dispatchEvent(new MessageEvent('message', { data, origin: new URL(this.url).origin }));
    }
  }
}

function dataOf(value: unknown): Data {
  const view = value instanceof ArrayBuffer ? new DataView(value) : value;
  if (!ArrayBuffer.isView(view)) return { type: 'data', data: String(value), binary: false };
  return { type: 'data', data: toBase64(new Uint8Array(view.buffer, view.byteOffset, view.byteLength)), binary: true };
}
