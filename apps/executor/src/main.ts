// The executor has two threads. Scripts and Playwright run on the main one, where `process.chdir` works. The watchdog
// holds the control socket and the deadline on the other, so that both still work while a script hogs the first.

import { once } from 'node:events';
import { closeSync, writeSync } from 'node:fs';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { type Launch, READY_FD } from '@tabhold/protocol/executor/control';

/** An executor of another build loads this bundle as a library, to leave its `state` in the form that this one reads. */
export { keepState } from './state/state-file.ts';

async function start(launch: Launch): Promise<void> {
  module.paths = launch.modulePaths;
  const watchdog = new Worker(__filename, { workerData: launch }).on('error', fail);
  // Imported late, so that neither thread loads the other's code. The watchdog's first message says that it listens.
  const [{ Runner }] = await Promise.all([import('./runner.ts'), once(watchdog, 'message')]);
  new Runner(launch, watchdog);
  writeSync(READY_FD, '\n');
  closeSync(READY_FD);
}

function fail(error: Error): never {
  writeSync(2, `${error.stack}\n`);
  process.exit(1);
}

if (!isMainThread)
  void import('./watchdog/watchdog.ts').then(({ Watchdog }) => parentPort && new Watchdog(workerData, parentPort));
else if (require.main === module) start(JSON.parse(process.argv[2] ?? '')).catch(fail);
