// Processes that outlive the daemon that started them. Pids are reused, and a daemon may die before it has stored one,
// so such a process is known by a word on its command line, which is chosen beforehand.

import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const POLL_MS = 25;
const ASK_TIMEOUT_MS = 15_000;

export interface MarkedProcess {
  pid: number;
  marker: string;
}

export async function isRunning({ pid, marker }: MarkedProcess): Promise<boolean> {
  return (await commandLineOf(pid)).includes(marker);
}

/** For a process whose pid is not known. A wrapper script and what it has started may both bear the marker. */
export async function findMarked(marker: string): Promise<MarkedProcess[]> {
  const lines = await listProcesses();
  return lines.filter((line) => line.includes(marker)).map((line) => ({ pid: Number.parseInt(line, 10), marker }));
}

export async function exitsWithin(marked: MarkedProcess, ms: number): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (await isRunning(marked)) {
    if (performance.now() >= deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}

/** Kills it and what it has started, if that pid still bears the marker. */
export async function kill(marked: MarkedProcess): Promise<void> {
  if (!(await isRunning(marked))) return;
  try {
    process.kill(process.platform === 'win32' ? marked.pid : -marked.pid, 'SIGKILL');
  } catch {
    // It exited just now, or it is in the group of a wrapper script.
    return;
  }
  await exitsWithin(marked, 2000);
}

/** Empty if there is no such process, or only its zombie. */
export async function commandLineOf(pid: number): Promise<string> {
  if (process.platform === 'linux') return readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '');
  const query = `(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CommandLine`;
  return ask(query, ['-o', 'command=', '-p', String(pid)]).catch(() => '');
}

/** For each process, its pid and then its command line. */
async function listProcesses(): Promise<string[]> {
  if (process.platform !== 'linux') {
    const query = "Get-CimInstance Win32_Process | ForEach-Object { '{0} {1}' -f $_.ProcessId, $_.CommandLine }";
    return (await ask(query, ['-A', '-o', 'pid=', '-o', 'command='])).split('\n');
  }
  const lines: string[] = [];
  for (const name of await readdir('/proc')) {
    if (/^\d+$/.test(name)) lines.push(`${name} ${await commandLineOf(Number(name))}`);
  }
  return lines;
}

async function ask(ofPowerShell: string, ofPs: string[]): Promise<string> {
  const [program, args] =
    process.platform === 'win32' ? ['powershell', ['-NoProfile', '-Command', ofPowerShell]] : ['ps', ['-ww', ...ofPs]];
  return (await promisify(execFile)(program, args, { windowsHide: true, timeout: ASK_TIMEOUT_MS, maxBuffer: 64e6 }))
    .stdout;
}
