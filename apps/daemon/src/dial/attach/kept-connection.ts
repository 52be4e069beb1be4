import type { Socket } from 'node:net';
import { withScheme } from './network.ts';

/** An upgrade follows its discovery at once, or not at all. */
const KEPT_MS = 1000;

/** Holds the connection that discovery used for the upgrade, which spares a TCP and a TLS handshake, or an ssh login. */
export class KeptConnection {
  #kept: { origin: string; socket: Socket; timer: NodeJS.Timeout } | undefined;

  keep(url: string, socket: Socket): void {
    this.#release()?.destroy();
    const timer = setTimeout(() => this.#release()?.destroy(), KEPT_MS).unref();
    this.#kept = { origin: originOf(url), socket: socket.on('error', () => {}), timer };
  }

  /** The connection, if it is open and leads to this URL's server. */
  take(url: string): Socket | undefined {
    const fits = this.#kept?.origin === originOf(url);
    const socket = this.#release();
    if (fits && socket?.readable && socket.writable) return socket;
    socket?.destroy();
    return undefined;
  }

  #release(): Socket | undefined {
    const kept = this.#kept;
    this.#kept = undefined;
    clearTimeout(kept?.timer);
    return kept?.socket;
  }
}

function originOf(url: string): string {
  return withScheme(new URL(url), 'http').origin;
}
