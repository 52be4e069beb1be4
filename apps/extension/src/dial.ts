import {
  type Challenge,
  derive,
  EXTENSION_PATH,
  type Hello,
  PROTOCOL_VERSION,
  randomHex,
  type Welcome,
} from '@tabhold/protocol/extension/handshake';
import { describeBrowser, installId } from './identity.ts';

const HANDSHAKE_LIMIT_MS = 10_000;

/** Something answered, and trying again soon would get the same answer. */
export class Refusal extends Error {}

export interface Dialled {
  socket: WebSocket;
  welcome: Welcome;
  /** What to keep, if this handshake paired the browser. */
  secret: string;
}

/** Opens a socket to a daemon that has proved that it holds `key`. */
export async function dial(to: { address: string; key: string; invitationId?: string }): Promise<Dialled> {
  const signal = AbortSignal.timeout(HANDSHAKE_LIMIT_MS);
  // Chromium lists each failed websocket as an error of the extension, and delays the next. A failed fetch is free.
  await fetch(`http://${to.address}${EXTENSION_PATH}`, {
    method: 'HEAD',
    mode: 'no-cors',
    credentials: 'omit',
    signal,
  });
  const hello: Hello = {
    protocol: PROTOCOL_VERSION,
    installId: await installId(),
    nonce: randomHex(16),
    invitationId: to.invitationId,
  };
  const browser = await describeBrowser();

  const socket = new WebSocket(`ws://${to.address}${EXTENSION_PATH}`);
  const ended = new Promise<never>((_, reject) => {
    socket.onclose = ({ code, reason }) => reject(code >= 4000 ? new Refusal(reason) : new Error(reason));
    signal.onabort = () => reject(signal.reason);
  });
  const exchange = async <Reply>(method: string, params: object): Promise<Reply> => {
    socket.send(JSON.stringify({ method, params }));
    const { data } = await Promise.race([ended, next<MessageEvent>(socket, 'message')]);
    return JSON.parse(data).params;
  };
  try {
    await Promise.race([ended, next(socket, 'open')]);
    const { nonce, proof } = await exchange<Challenge>('system.hello', hello);
    const handshake = { hello, nonce };
    if (proof !== (await derive('daemon', to.key, handshake))) {
      throw new Refusal(
        `What listens at ${to.address} is not the daemon that was paired. Run \`tabhold extension pair\`.`,
      );
    }
    const secret = await derive('secret', to.key, handshake);
    const answer = { proof: await derive('extension', to.key, handshake), browser };
    return { socket, secret, welcome: await exchange<Welcome>('system.answer', answer) };
  } catch (error) {
    socket.close();
    throw error;
  }
}

function next<E extends Event>(socket: WebSocket, type: 'open' | 'message'): Promise<E> {
  return new Promise((resolve) => socket.addEventListener(type, (event) => resolve(event as E), { once: true }));
}
