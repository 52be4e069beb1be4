// `daemon.json` is only a hint: a killed daemon leaves it behind, and its pid and its port may be a stranger's by now.
// Which process is the daemon is settled by the lock that it holds, so nothing here ever signals a pid.

import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import type { DaemonInfo } from '@tabhold/protocol/api/daemon';
import { TabholdError } from '@tabhold/protocol/errors';
import { Header } from '@tabhold/protocol/handshake';
import type { DaemonLocator } from '../api.ts';
import { type DaemonAddress, Disconnected, exchange } from '../exchange.ts';
import { fileError } from '../file-error.ts';
import { thisSystem } from '../system.ts';
import { home } from './home.ts';
import { spawnDaemon } from './spawn.ts';

/** What a command does when no daemon runs. */
export type WhenDown = 'start' | 'fail';

type Send = (address: DaemonAddress) => Promise<IncomingMessage>;

/** A daemon that was found may stop before it is asked, for being idle or on another's command. */
const MAX_STARTS = 3;
const PROBE_MS = 1000;

/** The state folder's own daemon. */
export class LocalDaemon implements DaemonLocator {
  readonly local = true;
  address: DaemonAddress | undefined;
  readonly #paths = home();

  constructor(private readonly whenDown: WhenDown) {}

  async reach(send: Send, resuming: boolean): Promise<IncomingMessage> {
    const noted = this.#readInfo();
    let response =
      noted && (looksAlive(noted.pid) || (await identifies(noted))) ? await this.#try(noted, send) : undefined;
    // A command that lost its daemon brings back one that crashed, but not one that was told to stop.
    const mayStart =
      this.whenDown === 'start' && (!resuming || (noted !== undefined && this.#readInfo() !== undefined));
    for (let starts = 0; !response && mayStart && starts < MAX_STARTS; starts++) {
      response = await this.#try((await spawnDaemon()).daemon, send);
    }
    if (response) return response;
    throw new TabholdError('daemon_unreachable', 'The daemon is not running.', {
      fix: 'Start it with `tabhold daemon start`, or with any command that needs it.',
    });
  }

  /** Undefined if this daemon did not take the request: it is gone, stopping, or not the one that answered. */
  async #try(daemon: DaemonInfo, send: Send): Promise<IncomingMessage | undefined> {
    const token = this.#readToken();
    this.address = { url: daemon.url, token };
    try {
      const response = await send(this.address);
      if (response.headers[Header.instance] === daemon.instanceId) return response;
      response.destroy();
    } catch (error) {
      if (!(error instanceof Disconnected) || (error.sent && !error.code?.startsWith('HPE_'))) throw error;
    }
    return undefined;
  }

  #readInfo(): DaemonInfo | undefined {
    try {
      const info: DaemonInfo = JSON.parse(readFileSync(this.#paths.daemonInfo, 'utf8'));
      return info.pid > 0 && new URL(info.url).protocol === 'http:' ? info : undefined;
    } catch {
      return undefined;
    }
  }

  #readToken(): string {
    try {
      return readFileSync(this.#paths.token, 'utf8').trim();
    } catch (error) {
      const { message } = fileError('read', this.#paths.token, error);
      throw new TabholdError('unauthorized', message, {
        fix: 'If it was deleted, end the daemon (its pid is in daemon.json): the next one makes a new token.',
      });
    }
  }
}

/** If the pid looks like a daemon's, the token is sent without first asking who listens, which saves a request. */
function looksAlive(pid: number): boolean {
  try {
    // A zombie's command line is empty. Signal 0 is not delivered: it only asks.
    return thisSystem().processTable === 'proc'
      ? readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('daemon')
      : process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** From inside a sandbox the daemon's pid cannot be seen. Even its refusal of an empty token carries its instance id. */
async function identifies({ url, instanceId }: DaemonInfo): Promise<boolean> {
  try {
    const response = await exchange({ url, token: '' }, { method: 'GET', path: '/v1/daemon', silenceMs: PROBE_MS });
    response.destroy();
    return response.headers[Header.instance] === instanceId;
  } catch {
    return false;
  }
}
