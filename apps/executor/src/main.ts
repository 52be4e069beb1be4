// The executor has two threads. Scripts and Playwright run on the main one, where `process.chdir` works. The watchdog
// holds the control socket and the deadline on the other, so that both still work while a script hogs the first.

import { once } from 'node:events';
import { closeSync, writeSync } from 'node:fs';
import timers from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { type Launch, READY_FD } from '@tabhold/protocol/executor/control';
import { LOOK_EVERY_MS } from '@tabhold/protocol/time/awake-clock';
import { leaveOutSleep, startAwakeClock } from '@tabhold/protocol/time/node-time';

/** An executor of another build loads this bundle as a library, to leave its `state` in the form that this one reads. */
export { keepState } from './state/state-file.ts';

interface WatchdogData {
  launch: Launch;
  /** The watchdog's awake time. By it the main thread knows that it was blocked, as in `execSync`, and not asleep. */
  pulse: Float64Array;
}

async function start(launch: Launch): Promise<void> {
  module.paths = launch.modulePaths;
  const pulse = new Float64Array(new SharedArrayBuffer(8));
  const watchdog = new Worker(__filename, { workerData: { launch, pulse } satisfies WatchdogData }).on('error', fail);
  const clock = startAwakeClock(() => pulse[0] as number);
  leaveOutSleep(clock, timers);
  // Imported late, so that neither thread loads the other's code. The watchdog's first message says that it listens.
  const [{ Runner }] = await Promise.all([import('./runner.ts'), once(watchdog, 'message')]);
  new Runner(launch, watchdog);
  writeSync(READY_FD, '\n');
  closeSync(READY_FD);
}

async function startWatchdog({ launch, pulse }: WatchdogData): Promise<void> {
  leaveOutSleep(startAwakeClock());
  setInterval(() => pulse.fill(performance.now()), LOOK_EVERY_MS);
  const { Watchdog } = await import('./watchdog/watchdog.ts');
  if (parentPort) new Watchdog(launch, parentPort);
}

function fail(error: Error): never {
  writeSync(2, `${error.stack}\n`);
  process.exit(1);
}

if (!isMainThread) void startWatchdog(workerData);
else if (require.main === module) start(JSON.parse(process.argv[2] ?? '')).catch(fail);
