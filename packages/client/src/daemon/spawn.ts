import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { TabholdError } from '@tabhold/protocol/errors';
import { type DaemonModule, DETACHED_FLAG, IN_PASSING_FLAG, type StartReport } from '@tabhold/protocol/handshake';
import { awake } from '@tabhold/protocol/time/awake';
import { awakeTimeouts } from '@tabhold/protocol/time/node-time';
import { waitingFor } from '../wait.ts';

export type Started = Exclude<StartReport, { outcome: 'failed' }>;

/** Twice as long as a daemon waits for the lock. */
const START_MS = 60_000;

const DAEMON_BUNDLE = join(__dirname, 'daemon.js');

/** Loads the daemon's code into this process. */
export function daemonModule(): DaemonModule {
  return createRequire(__filename)(DAEMON_BUNDLE);
}

/** Starts a daemon that outlives this process. Any number may race: the losers report the winner. */
export async function spawnDaemon({ inPassing } = { inPassing: true }): Promise<Started> {
  const child = spawn(process.execPath, [DAEMON_BUNDLE, DETACHED_FLAG, ...(inPassing ? [IN_PASSING_FLAG] : [])], {
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let stderr = '';
  child.stderr?.setEncoding('utf8').on('data', (text) => {
    stderr += text;
  });
  let deadline: NodeJS.Timeout | undefined;
  const reported = new Promise<StartReport>((resolve, reject) => {
    deadline = awakeTimeouts(awake, setTimeout)(() => reject(stuck(child.pid)), START_MS);
    child.once('message', (report) => resolve(report as StartReport));
    child.once('error', (error) => reject(crashed(error.message)));
    child.once('close', (code, signal) => reject(crashed(stderr.trim() || `it exited with ${signal ?? code}`)));
  });
  try {
    const report = await waitingFor('Waiting for the daemon to start', () => reported);
    if (report.outcome === 'failed') throw TabholdError.fromBody(report.error);
    return report;
  } finally {
    clearTimeout(deadline);
    child.stderr?.destroy();
    if (child.connected) child.disconnect();
    child.unref();
  }
}

/** It is left running, as it may be checking a large database on a slow disk. */
function stuck(pid: number | undefined): TabholdError {
  return new TabholdError(
    'daemon_unreachable',
    `The daemon (pid ${pid}) is still starting after a minute. Nothing was sent.`,
    {
      fix: 'Check the disk that holds the state folder. If it stays so, end that process and try `tabhold daemon run`.',
    },
  );
}

function crashed(cause: string): TabholdError {
  const fix = /NODE_MODULE_VERSION|better.sqlite3/.test(cause)
    ? `Its SQLite addon is missing, or does not suit Node ${process.version}. Install tabhold again with Node 22.14 or later, which needs no build, or with this Node, install scripts allowed, and python3, make and a C++ compiler.`
    : 'Watch it start with `tabhold daemon run`.';
  return new TabholdError('daemon_unreachable', `The daemon could not start: ${cause.slice(-2000)}`, {
    fix,
    retryable: false,
  });
}
