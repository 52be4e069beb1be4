import { EventEmitter } from 'node:events';
import { TabholdError } from '@tabhold/protocol/errors';

interface Client {
  isRemote: boolean;
  ports: number[];
}

/**
 * The ports of this machine that clients lend to a session's tabs while they are connected. Any client of the session
 * can drive those tabs, so one from another machine and one that lends are never connected together.
 */
export class Loans extends EventEmitter<{ change: [] }> {
  readonly #clients = new Set<Client>();

  get ports(): number[] {
    return [...new Set([...this.#clients].flatMap(({ ports }) => ports))];
  }

  /** Returns the function to call when that client has left. */
  admit(client: Client): () => void {
    const lends = client.ports.length > 0;
    if (lends && client.isRemote) {
      const message = "exposeNetwork works only on the daemon's machine, and this client is on another.";
      throw new TabholdError('unsupported', message, {
        fix: 'Run tabhold on the machine of the client, and attach it to the browser from there.',
      });
    }
    const isMixed = lends
      ? [...this.#clients].some(({ isRemote }) => isRemote)
      : client.isRemote && this.ports.length > 0;
    if (isMixed) {
      const message =
        "A session cannot have a client with exposeNetwork and one from another machine, which would reach the daemon's localhost.";
      throw new TabholdError('conflict', message, { fix: 'Give each a session of its own.' });
    }
    this.#clients.add(client);
    if (lends) this.emit('change');
    return () => void (this.#clients.delete(client) && lends && this.emit('change'));
  }
}
