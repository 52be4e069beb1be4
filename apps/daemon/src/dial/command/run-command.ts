// A user's command runs with its input, output and exit code in files. So it neither needs the daemon that started it,
// nor loses what it printed with that daemon: the next one can take up the wait.

import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { thisSystem } from '@tabhold/client/system';
import { formatBytes } from '@tabhold/protocol/amounts';
import { formatDuration } from '@tabhold/protocol/duration';
import { awake } from '@tabhold/protocol/time/awake';
import pTimeout from 'p-timeout';
import { exitsWithin, findMarked, kill, markChild } from '../marked-process.ts';
import { CommandError } from './command-error.ts';

const MAX_OUTPUT_BYTES = 256_000;
const MAX_STDERR_BYTES = 16_000_000;
const KEPT_STDERR_BYTES = 4000;
const POLL_MS = 50;
/** The outer shell keeps the marker, which is its `$0`, on its command line, whatever the command turns into. */
const WRAPPER = '/bin/sh -c "$1"; echo $? >"$2"';

export interface CommandRun {
  /** As errors call it: `--attach-command`. */
  name: string;
  /** Of this run alone. It stays until the caller removes it. */
  folder: string;
  limitMs: number;
}

export interface CommandPlan extends CommandRun {
  command: string;
  stdin: string;
  cwd: string;
  env: NodeJS.ProcessEnv | undefined;
}

export interface CommandOutput {
  stdout: string;
  stderr: string;
}

/** A command that failed may still have printed something. */
export interface CommandOutcome extends CommandOutput {
  error: CommandError | null;
}

/** Runs a shell command with no terminal. Past a limit, it is killed with all that it started. */
export async function runCommand(plan: CommandPlan): Promise<CommandOutcome & { readInput: boolean }> {
  const { folder, command, stdin, cwd, env } = plan;
  const files: number[] = [];
  try {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(folder, 'stdin'), stdin, { mode: 0o600 });
    const input = openSync(join(folder, 'stdin'), 'r');
    files.push(input);
    for (const name of ['stdout', 'stderr']) files.push(openSync(join(folder, name), 'a', 0o600));

    const marker = markerOf(plan);
    const options = { cwd, env, stdio: files, windowsHide: true };
    const child = thisSystem().posix
      ? spawn('/bin/sh', ['-c', WRAPPER, marker, command, join(folder, 'code')], { ...options, detached: true })
      : spawn(command, { ...options, shell: true });
    await once(child, 'spawn');
    const marked = markChild(child, marker);
    const exit = once(child, 'exit');
    const stopped = await watch(plan, Date.now(), () => pTimeout(exit, { milliseconds: POLL_MS, message: false }));
    if (stopped) await kill(marked);
    const [code, signal] = await exit;
    const failure = stopped ?? (signal ? `was ended by ${signal}` : failureOf(storedCode(plan) ?? code));
    // The command shares our position in that file.
    return { ...(await outcomeOf(plan, failure)), readInput: readFileSync(input).length < Buffer.byteLength(stdin) };
  } catch (error) {
    const failure = `could not be started (${(error as NodeJS.ErrnoException).code})`;
    return { stdout: '', stderr: '', error: errorOf(plan, failure, ''), readInput: false };
  } finally {
    for (const file of files) closeSync(file);
  }
}

/** The outcome of the last run in this folder, which an earlier daemon may have left running. Null if there was none. */
export async function resumeCommand(run: CommandRun): Promise<CommandOutcome | null> {
  if (!existsSync(join(run.folder, 'stderr'))) return null;
  // On Windows there is no wrapper, and the command has ended with its daemon.
  const [wrapper] = thisSystem().posix && storedCode(run) === null ? await findMarked(markerOf(run)) : [];
  const startedAt = Math.min(Date.now(), statSync(join(run.folder, 'stdin')).mtimeMs);
  const stopped = wrapper && (await watch(run, startedAt, () => exitsWithin(wrapper, POLL_MS)));
  if (stopped) await kill(wrapper);
  return outcomeOf(run, stopped ?? failureOf(storedCode(run)));
}

/** Waits for the end of a run, or for a limit that it passes, which it then names. */
async function watch(
  run: CommandRun,
  startedAt: number,
  endsSoon: () => Promise<unknown>,
): Promise<string | undefined> {
  for (;;) {
    const ended = await endsSoon();
    for (const [name, limit] of Object.entries({ stdout: MAX_OUTPUT_BYTES, stderr: MAX_STDERR_BYTES })) {
      if (sizeOf(join(run.folder, name)) > limit) return `printed more than ${formatBytes(limit)}, and was stopped`;
    }
    if (ended) return undefined;
    if (awake.since(startedAt) >= run.limitMs)
      return `did not finish in ${formatDuration(run.limitMs)}, and was stopped`;
  }
}

function markerOf({ folder }: CommandRun): string {
  return `tabhold-command-${createHash('sha256').update(folder).digest('hex').slice(0, 32)}`;
}

function storedCode({ folder }: CommandRun): number | null {
  const path = join(folder, 'code');
  return sizeOf(path) === 0 ? null : Number(readFileSync(path, 'utf8'));
}

function failureOf(code: number | null): string | undefined {
  if (code === null) return 'was interrupted';
  return code === 0 ? undefined : `exited with ${code}`;
}

async function outcomeOf(run: CommandRun, failure: string | undefined): Promise<CommandOutcome> {
  const stdout = await endOf(join(run.folder, 'stdout'), MAX_OUTPUT_BYTES);
  const stderr = await endOf(join(run.folder, 'stderr'), KEPT_STDERR_BYTES);
  return { stdout, stderr, error: failure === undefined ? null : errorOf(run, failure, stderr) };
}

function errorOf({ name }: CommandRun, failure: string, stderr: string): CommandError {
  return new CommandError('endpoint_unreachable', `${name} ${failure}.`, stderr, {
    fix: 'Try the command in a shell. It gets no terminal, so it cannot ask for anything.',
    retryable: false,
  });
}

async function endOf(path: string, limit: number): Promise<string> {
  const size = sizeOf(path);
  const end = Buffer.alloc(Math.min(size, limit));
  const file = await open(path);
  await file.read(end, 0, end.length, size - end.length).finally(() => file.close());
  return end.toString();
}

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}
