import timers from 'node:timers/promises';
import { thisSystem } from '@tabhold/client/system';
import { type ErrorBody, TabholdError } from '@tabhold/protocol/errors';
import { DETACHED_FLAG, type StartReport } from '@tabhold/protocol/handshake';
import { homePaths } from '@tabhold/protocol/home';
import { awake } from '@tabhold/protocol/time/awake';
import { leaveOutSleep } from '@tabhold/protocol/time/node-time';
import { createStateFolder } from './host/home.ts';
import { acquireOrFindHolder, Lock } from './process/lock.ts';

export function runInForeground({ quiet }: { quiet: boolean }): Promise<StartReport> {
  return start({ foreground: true, quiet });
}

export async function checkSettings(): Promise<ErrorBody | null> {
  const { loadSettings } = await import('./host/settings.ts');
  try {
    loadSettings(homePaths(thisSystem()).config, process.env);
    return null;
  } catch (thrown) {
    return TabholdError.from(thrown).toJSON();
  }
}

async function start(manner: { foreground: boolean; quiet: boolean }): Promise<StartReport> {
  leaveOutSleep(awake, timers);
  // Whoever started us may close these pipes long before we exit.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    const paths = homePaths(thisSystem());
    createStateFolder(paths);
    const lock = await acquireOrFindHolder(paths);
    if (!(lock instanceof Lock)) return { outcome: 'already_running', daemon: lock };
    // Loaded only now, so that a process which finds another daemon running exits quickly.
    const { createDaemon } = await import('./daemon.ts');
    return { outcome: 'started', daemon: await createDaemon(paths, lock, manner).start() };
  } catch (thrown) {
    return { outcome: 'failed', error: TabholdError.from(thrown).toJSON() };
  }
}

async function main(): Promise<void> {
  const detached = process.argv.includes(DETACHED_FLAG);
  const report = await start({ foreground: !detached, quiet: detached });
  if (process.connected) await new Promise((sent) => process.send?.(report, undefined, undefined, sent));
  else process.stdout.write(`${JSON.stringify(report)}\n`);
  if (report.outcome !== 'started') process.exit(1);
  if (process.connected) process.disconnect();
}

if (require.main === module) void main();
