// Processes that outlive the daemon that started them. Pids are reused, and a daemon may die before it has stored one,
// so such a process is known by a word on its command line, which is chosen beforehand.

import { type ChildProcess, execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { thisSystem } from '@tabhold/client/system';
import { TabholdError } from '@tabhold/protocol/errors';

const POLL_MS = 25;
const ASK_TIMEOUT_MS = 15_000;

export interface MarkedProcess {
  pid: number;
  marker: string;
}

/** The pid of a child goes to no other process before we hear of its exit, so nobody has to be asked about these. */
const markersByChildPid = new Map<number, string>();

/** For a child that has spawned. */
export function markChild(child: ChildProcess, marker: string): MarkedProcess {
  const pid = child.pid as number;
  markersByChildPid.set(pid, marker);
  child.once('exit', () => markersByChildPid.delete(pid));
  return { pid, marker };
}

/** Starts no program, and so suits a poll. Without /proc, it takes a process that has inherited the pid for ours. */
export async function seemsRunning(marked: MarkedProcess): Promise<boolean> {
  return thisSystem().processTable === 'proc' ? isRunning(marked) : ownerOf(marked.pid) === 'us';
}

/** True also when the system does not tell whose the pid is. */
export async function isRunning(marked: MarkedProcess): Promise<boolean> {
  return (await bearsMarker(marked)) ?? true;
}

/** For a process whose pid is not known. A wrapper script and what it has started may both bear the marker. */
export async function findMarked(marker: string): Promise<MarkedProcess[]> {
  const lines = await listProcesses();
  return lines.filter((line) => line.includes(marker)).map((line) => ({ pid: Number.parseInt(line, 10), marker }));
}

export async function exitsWithin(marked: MarkedProcess, ms: number): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (await seemsRunning(marked)) {
    if (performance.now() >= deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}

/** Kills it and what it has started, if that pid still bears the marker. Throws if that cannot be told. */
export async function kill(marked: MarkedProcess): Promise<void> {
  const { posix, processTable } = thisSystem();
  const isOurs = await bearsMarker(marked);
  if (isOurs === null) {
    const message = `Process ${marked.pid} was left running, as ${processTable} did not tell whether it is still tabhold's.`;
    throw new TabholdError('internal', message, { fix: 'If it is a browser that tabhold launched, end it yourself.' });
  }
  if (!isOurs) return;
  try {
    if (posix) process.kill(-marked.pid, 'SIGKILL');
    else await run('taskkill', ['/f', '/t', '/pid', String(marked.pid)]).catch(() => process.kill(marked.pid));
  } catch {
    // It exited just now, or it is in the group of a wrapper script.
    return;
  }
  await exitsWithin(marked, 2000);
}

/** Empty if there is no such process, or only its zombie. Null if there is one, and the system does not tell. */
export async function commandLineOf(pid: number): Promise<string | null> {
  if (thisSystem().processTable === 'proc') return readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '');
  if (ownerOf(pid) === 'nobody') return '';
  const query = `(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CommandLine`;
  const line = await ask(query, ['-o', 'command=', '-p', String(pid)]).catch(() => '');
  return line.trim() || (ownerOf(pid) === 'nobody' ? '' : null);
}

async function bearsMarker({ pid, marker }: MarkedProcess): Promise<boolean | null> {
  if (markersByChildPid.get(pid) === marker) return true;
  if (ownerOf(pid) !== 'us') return false;
  return (await commandLineOf(pid))?.includes(marker) ?? null;
}

function ownerOf(pid: number): 'us' | 'another user' | 'nobody' {
  try {
    // Signal 0 is not delivered: it only asks.
    process.kill(pid, 0);
    return 'us';
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM' ? 'another user' : 'nobody';
  }
}

/** For each process, its pid and then its command line. */
async function listProcesses(): Promise<string[]> {
  if (thisSystem().processTable !== 'proc') {
    const query = "Get-CimInstance Win32_Process | ForEach-Object { '{0} {1}' -f $_.ProcessId, $_.CommandLine }";
    return (await ask(query, ['-A', '-o', 'pid=', '-o', 'command='])).split('\n');
  }
  const lines: string[] = [];
  for (const name of await readdir('/proc')) {
    if (/^\d+$/.test(name)) lines.push(`${name} ${await commandLineOf(Number(name))}`);
  }
  return lines;
}

function ask(ofPowerShell: string, ofPs: string[]): Promise<string> {
  return thisSystem().processTable === 'powershell'
    ? run('powershell', ['-NoProfile', '-NonInteractive', '-Command', ofPowerShell])
    : run('ps', ['-ww', ...ofPs]);
}

async function run(program: string, args: string[]): Promise<string> {
  const options = { windowsHide: true, timeout: ASK_TIMEOUT_MS, maxBuffer: 64e6 };
  return (await promisify(execFile)(program, args, options)).stdout;
}
