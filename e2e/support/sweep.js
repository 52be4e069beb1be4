// Plain JavaScript, because reaper.js runs it without a compiler.

import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * The live processes that name `folder`, whose random name only our own descendants were told.
 * Arguments count as well as the environment, which Chromium overwrites with its process title.
 * @param {string} folder
 * @returns {{ pid: number, command: string }[]}
 */
export function processesUsing(folder) {
  return (existsSync('/proc/self') ? readProc() : readPs())
    .filter(({ pid, command, environment }) => pid !== process.pid && `${command} ${environment}`.includes(folder))
    .map(({ pid, command }) => ({ pid, command }));
}

/**
 * Kills the processes that use `folder`, then removes it.
 * @param {string} folder
 */
export async function sweep(folder) {
  await killProcessesUsing(folder);
  await rm(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** @param {string} folder */
export async function killProcessesUsing(folder) {
  for (let left = processesUsing(folder); left.length > 0; left = processesUsing(folder)) {
    for (const { pid } of left) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch (error) {
        if (error.code !== 'ESRCH') throw error;
      }
    }
    await sleep(20);
  }
}

function readProc() {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const read = (file) => readFileSync(`/proc/${pid}/${file}`, 'utf8').replaceAll('\0', ' ').trim();
        return [{ pid: Number(pid), command: read('cmdline'), environment: read('environ') }];
      } catch {
        return []; // It has ended, or is another user's.
      }
    });
}

function readPs() {
  const table = execFileSync('ps', ['-xwwE', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 2 ** 28 });
  return [...table.matchAll(/^\s*(\d+) (.*)$/gm)].map(([, pid, command]) => ({
    pid: Number(pid),
    command,
    environment: '',
  }));
}
