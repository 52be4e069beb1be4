import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, open, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { thisSystem } from '@tabhold/client/system';
import type { Variables } from '@tabhold/protocol/caller';
import { formatDuration } from '@tabhold/protocol/duration';
import { TabholdError } from '@tabhold/protocol/errors';
import { ACTIVE_PORT_FILE } from '../attach/active-port.ts';
import { type MarkedProcess, markChild } from '../marked-process.ts';
import { checkUnlocked, inUse } from './profile-lock.ts';
import { isHiddenFromSnap, snapFolderOf } from './snap.ts';

export interface LaunchPlan {
  program: string;
  headed: boolean;
  /** From `flagsFor`. */
  flags: string[];
  env: Variables;
  marker: string;
  profile: string;
  /** Takes the browser's output. A pipe would break when the daemon exits. */
  logFile: string;
}

/** Starts a browser that outlives the daemon. Resolves once the process exists, before it listens. */
export async function launch(plan: LaunchPlan): Promise<MarkedProcess> {
  const { program, headed, flags, env, marker, profile, logFile } = plan;
  if (headed) requireDisplay(env);
  if (snapFolderOf(program) && isHiddenFromSnap(profile)) throw closedProfile(profile);
  await prepareProfile(profile);

  const args = [
    '--remote-debugging-port=0',
    ...thisSystem().browsers.flags,
    ...flags,
    `--user-data-dir=${profile}`,
    marker,
  ];
  if (process.getuid?.() === 0) args.push('--no-sandbox');
  await mkdir(dirname(logFile), { recursive: true, mode: 0o700 });
  const log = await open(logFile, 'w', 0o600);
  try {
    const child = spawn(program, args, { env, detached: true, stdio: ['ignore', log.fd, log.fd] });
    child.unref();
    await once(child, 'spawn');
    return markChild(child, marker);
  } catch (error) {
    throw new TabholdError('no_chromium', `${program} cannot be run (${(error as NodeJS.ErrnoException).code}).`, {
      fix: 'Reinstall it, or name another browser with --chromium or TABHOLD_CHROMIUM.',
    });
  } finally {
    await log.close();
  }
}

/** Why a browser exited before it listened, going by its output. */
export async function earlyExit({ profile, logFile }: Pick<LaunchPlan, 'profile' | 'logFile'>): Promise<TabholdError> {
  const output = await readFile(logFile, 'utf8').catch(() => '');
  if (/SingletonLock: Permission denied/.test(output)) return closedProfile(profile);
  if (
    /ProcessSingleton|Lock file can not be created.*\b32\b|existing browser session|profile appears to be in use/.test(
      output,
    )
  )
    return inUse(profile);
  if (/Missing X server|cannot open display|platform failed to initialize/.test(output)) return noDisplay();

  return new TabholdError('no_chromium', `The browser exited as it started${lastWords(output)}`, {
    fix: /sandbox/i.test(output)
      ? "Its sandbox needs unprivileged user namespaces: allow them, or use your distribution's own Chromium package."
      : 'Check that it starts from a shell, or name another browser with --chromium or TABHOLD_CHROMIUM.',
  });
}

/** For a browser that runs, but has not listened in `waitedMs`. */
export async function neverListened({ logFile }: Pick<LaunchPlan, 'logFile'>, waitedMs: number): Promise<TabholdError> {
  const said = lastWords(await readFile(logFile, 'utf8').catch(() => ''));
  return new TabholdError('no_chromium', `The browser opened no debugging port in ${formatDuration(waitedMs)}${said}`, {
    fix: 'Chrome refuses debugging in its default profile, or by policy: use another --profile, or another browser.',
  });
}

/** Ends a sentence. */
export function lastWords(output: string): string {
  const lastLine = output.trim().split('\n').at(-1) ?? '';
  const said = lastLine.replace(/^\[[^\]]*\]\s*/, '').slice(0, 300);
  return said ? `, saying: ${said}` : '.';
}

function requireDisplay(env: Variables): void {
  if (thisSystem().needsDisplay && !env.DISPLAY && !env.WAYLAND_DISPLAY) throw noDisplay();
}

async function prepareProfile(profile: string): Promise<void> {
  await checkUnlocked(profile);
  try {
    await mkdir(profile, { recursive: true, mode: 0o700 });
    await rm(join(profile, ACTIVE_PORT_FILE), { force: true });
  } catch (error) {
    throw new TabholdError('usage', `${profile} cannot hold a profile (${(error as NodeJS.ErrnoException).code}).`, {
      fix: 'Give --profile a folder that you can write to.',
    });
  }
}

function closedProfile(profile: string): TabholdError {
  return new TabholdError('no_chromium', `The browser is not allowed to write to the profile ${profile}.`, {
    fix: 'A snap can use only folders in your home that are not hidden: give one as --profile, or use another browser.',
  });
}

function noDisplay(): TabholdError {
  return new TabholdError('usage', '--headed needs a display, and there is none that the browser can open.', {
    fix: 'Leave out --headed, or run this where DISPLAY is set. An MCP client must be told to pass it on.',
  });
}
