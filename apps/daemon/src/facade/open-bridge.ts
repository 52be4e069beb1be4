import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { finished } from 'node:stream';
import type { CloseReason } from '@tabhold/protocol/close-codes';
import { TabholdError } from '@tabhold/protocol/errors';
import type { ClientHandle, Receiver } from '../browsers/broker-host.ts';
import { isFromElsewhere } from '../server/guards.ts';
import type { Session } from '../sessions/session.ts';
import { Bridge, type BridgeSettings, type Role } from './bridge.ts';
import { acceptClient, type Upgrade } from './client-socket.ts';
import { portsOfExposeNetwork } from './expose-network.ts';

const MAX_CLIENTS_PER_SESSION = 64;

interface BridgeOptions {
  role: Role;
  settings: BridgeSettings;
  rootTargetId?: string;
  /** By default, the client speaks CDP to the broker. */
  connect?(receiver: Receiver): Promise<ClientHandle>;
}

/** Completes a client's upgrade once the browser is there. If it throws, the upgrade has not been answered. */
export async function openBridge(
  session: Session,
  { request, socket, head }: Upgrade,
  { role, settings, rootTargetId, connect: toEngine }: BridgeOptions,
): Promise<void> {
  const ports = portsOfExposeNetwork(String(request.headers['x-playwright-proxy'] ?? ''));
  finished(socket, session.loans.admit({ isRemote: isFromElsewhere(request), ports }));
  const witness = session.witness?.client(role === 'executor' ? 'exec' : nameOf(request));
  const options = { rootTargetId, witness: witness?.commands };
  const connect = toEngine ?? ((receiver: Receiver) => session.connect(receiver, options));
  const protocol = toEngine ? 'playwright' : 'cdp';
  let bridge: Bridge | undefined;
  let missed: CloseReason | undefined;
  const client = await session.browser.patiently(async () => {
    const connected = await connect({
      send: (message) => bridge?.send(message),
      close: (closeReason) => {
        missed = closeReason;
        void bridge?.close(closeReason);
      },
    });
    if (!socket.writable) void connected.leave(false);
    return connected;
  });
  if (role === 'client' && session.clients >= MAX_CLIENTS_PER_SESSION) {
    void client.leave(false);
    throw new TabholdError('limit_reached', `The session already has ${MAX_CLIENTS_PER_SESSION} clients.`, {
      fix: 'Close some, or make another session.',
    });
  }
  if (!toEngine) session.emit('cdpClient', client);
  acceptClient({ request, socket, head }, (webSocket) => {
    bridge = new Bridge({ session, client, role, protocol, webSocket, socket: socket as Socket, settings, witness });
  });
  if (!bridge) void client.leave(false);
  else if (missed) void bridge.close(missed);
}

/** What it calls itself with `?name=`, or else the product at the head of its user agent. */
function nameOf({ url = '', headers }: IncomingMessage): string {
  const given = new URLSearchParams(url.split('?')[1]).get('name')?.trim();
  return (given || /^[\w.-]+/.exec(headers['user-agent'] ?? '')?.[0] || 'client').slice(0, 40);
}
