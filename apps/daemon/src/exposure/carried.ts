/** The two kinds of connection that the daemon holds for a page: a websocket, and a response that is a stream. */

import { finished, type Readable } from 'node:stream';
import { BROKEN, FINISHED, type FromPage, type ToPage } from '@tabhold/protocol/exposure';
import { WebSocket } from 'ws';
import { Delivery } from './delivery.ts';
import { asBytes, TO_LOOPBACK } from './loopback.ts';

const MAX_MESSAGE_BYTES = 16 * 2 ** 20;
/** A page cannot be slowed down, so this much waits for a server that does not read. */
const MAX_UNREAD_BYTES = 64 * 2 ** 20;

export interface Carried {
  receive(message: FromPage): void;
  /** Ends it as a lost network would. */
  cut(): void;
}

/** The last message is always `closed`. It never rejects. */
export type ToItsPage = (messages: ToPage[]) => Promise<unknown>;

export interface Handshake {
  url: string;
  protocols: string[];
  headers: Promise<Record<string, string>>;
}

export function carryBody(body: Readable, send: ToItsPage): Carried {
  const delivery = new Delivery(body, send);
  body.on('data', (bytes: Buffer) => delivery.push({ type: 'data', data: bytes.toString('base64'), binary: true }));
  finished(body.resume(), (error) => delivery.push({ type: 'closed', code: error ? BROKEN : FINISHED, reason: '' }));
  const cut = (): void => void body.destroy();
  return { receive: cut, cut };
}

export function carrySocket(handshake: Handshake, send: ToItsPage, failed: (why: string) => void): Carried {
  let socket: WebSocket | undefined;
  let wanted = true;
  const delivery = new Delivery({ pause: () => socket?.pause(), resume: () => socket?.resume() }, send);
  const cut = (): void => {
    wanted = false;
    socket?.terminate();
  };
  const fail = ({ message }: Error): void => {
    if (wanted) failed(message);
    cut();
  };
  const dial = async (): Promise<void> => {
    const url = new URL(handshake.url);
    const headers = asBytes({ ...(await handshake.headers), host: url.host });
    if (!wanted) throw new Error('closed');
    url.hostname = TO_LOOPBACK.hostname;
    const options = { ...TO_LOOPBACK, headers, maxPayload: MAX_MESSAGE_BYTES, perMessageDeflate: false };
    socket = new WebSocket(url, handshake.protocols, options)
      .on('open', () => delivery.push({ type: 'opened', protocol: socket?.protocol ?? '' }))
      .on('message', (bytes, binary) =>
        delivery.push({ type: 'data', data: (bytes as Buffer).toString(binary ? 'base64' : 'utf8'), binary }),
      )
      .on('error', fail)
      .on('close', (code, reason) => delivery.push({ type: 'closed', code, reason: reason.toString() }));
  };
  dial().catch((error) => {
    fail(error);
    delivery.push({ type: 'closed', code: BROKEN, reason: '' });
  });

  const receive = (message: FromPage): void => {
    if (socket === undefined || socket.readyState === WebSocket.CONNECTING) return cut();
    if (message.type === 'close') return socket.close(message.code, message.reason);
    if (message.type !== 'data') return;
    const bytes = Buffer.from(message.data, message.binary ? 'base64' : 'utf8');
    if (bytes.length > MAX_MESSAGE_BYTES) fail(new Error('the page sent a message of over 16 MiB'));
    else if (socket.bufferedAmount > MAX_UNREAD_BYTES) fail(new Error('the server left over 64 MiB unread'));
    else socket.send(bytes, { binary: message.binary });
  };
  return { receive, cut };
}
