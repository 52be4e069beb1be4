import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Tabhold } from './tabhold.ts';

/**
 * Stops every process of a tabhold, as a closed lid does on macOS, whose monotonic clock runs on. `meanwhile` is how
 * long that lasts, or what happens in it.
 */
export async function closeLid(tabhold: Tabhold, meanwhile: number | (() => Promise<unknown>)): Promise<void> {
  // An engine's process has no environment to be known by.
  const pids = new Set([...tabhold.processes().map(({ pid }) => pid), ...childrenOf(await tabhold.pid())]);
  const signal = (name: NodeJS.Signals): void => {
    for (const pid of pids) {
      try {
        process.kill(pid, name);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
      }
    }
  };
  signal('SIGSTOP');
  try {
    await (typeof meanwhile === 'number' ? sleep(meanwhile) : meanwhile());
  } finally {
    signal('SIGCONT');
  }
}

function childrenOf(parent: number): number[] {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' });
  return [...table.matchAll(/(\d+) +(\d+)/g)].flatMap(([, pid, ppid]) => (Number(ppid) === parent ? Number(pid) : []));
}
