import { setTimeout as sleep } from 'node:timers/promises';
import { Api } from '@tabhold/client/api';
import { LocalDaemon } from '@tabhold/client/daemon/local';
import { daemonModule, type Started, spawnDaemon } from '@tabhold/client/daemon/spawn';
import { waitingFor } from '@tabhold/client/wait';
import { plural } from '@tabhold/protocol/amounts';
import type { DaemonInfo, StopRequest, StopResult, Work } from '@tabhold/protocol/api/daemon';
import { TabholdError } from '@tabhold/protocol/errors';
import { warn } from '../terminal/output.ts';
import { Service } from './service.ts';

const SERVICE_START_MS = 20_000;
/** Longer than a daemon waits for its parts. Its port is closed meanwhile, so it cannot be asked whether it lives. */
const STOP_MS = 25_000;
const ASK_IF_IDLE_MS = 200;

/** A daemon of the first release says only who it was. */
export type Stopped = DaemonInfo & Partial<StopResult>;

/** The local daemon, if one answers. */
export function runningDaemon(): Promise<DaemonInfo | undefined> {
  const api = new Api(new LocalDaemon('fail'));
  return unlessDown(api.call({ method: 'GET', path: '/v1/daemon', silenceMs: 4000, patienceMs: 0 }));
}

/** Through the service if one is installed, so that it stays supervised. */
export async function startDaemon(): Promise<Started> {
  const running = await runningDaemon();
  if (running) return { outcome: 'already_running', daemon: running };
  const service = Service.installed();
  // A service manager would not say why it failed.
  if (service) await checkSettings();
  const complaint = service?.ask('start');
  if (complaint) warn(`${complaint}\nThe daemon is started without its service.`);
  if (!service || complaint) return spawnDaemon({ inPassing: false });
  return { outcome: 'started', daemon: await waitingFor('Waiting for the service to start', serviceUp) };
}

/** Throws what would stop the next daemon from starting, so that a running one is not stopped in vain. */
export async function checkSettings(): Promise<void> {
  const error = await daemonModule().checkSettings();
  if (error) throw TabholdError.fromBody(error);
}

/**
 * Resolves with the daemon that was stopped, if any, once its port and its lock are free. With `ifIdle` it asks until
 * the daemon agrees, so a caller that gives up leaves no stop pending.
 */
export async function stopDaemon(api: Api, body: StopRequest): Promise<Stopped | undefined> {
  let answer = await askToStop(api, body);
  if (answer?.stopped !== false) return answer;
  return waitingFor('Waiting until the daemon is idle', async (wait) => {
    while (answer?.stopped === false) {
      wait.update(`Waiting for ${describeWork(answer.work)} to finish`);
      await sleep(ASK_IF_IDLE_MS);
      answer = await askToStop(api, body);
    }
    return answer;
  });
}

/** Such as "2 clients and 1 run". Empty if there is none. */
export function describeWork({ clients, runs }: Work = { clients: 0, runs: 0 }): string {
  return [clients > 0 && plural(clients, 'client'), runs > 0 && plural(runs, 'run')].filter(Boolean).join(' and ');
}

function askToStop(api: Api, body: StopRequest): Promise<Stopped | undefined> {
  const stopped = api.call<Stopped>({
    method: 'POST',
    path: '/v1/daemon/stop',
    body,
    endsDaemon: true,
    silenceMs: STOP_MS,
    waitingFor: 'Waiting for the daemon to stop',
  });
  return api.local ? unlessDown(stopped) : stopped;
}

async function serviceUp(): Promise<DaemonInfo> {
  for (const deadline = performance.now() + SERVICE_START_MS; performance.now() < deadline; await sleep(100)) {
    const daemon = await runningDaemon();
    if (daemon) return daemon;
  }
  throw new TabholdError('daemon_unreachable', 'The service was started, but no daemon answers.', {
    fix: 'See why with `tabhold daemon run`.',
  });
}

export async function unlessDown<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (error instanceof TabholdError && error.code === 'daemon_unreachable') return undefined;
    throw error;
  }
}
