// Chromium locks a profile with a link named SingletonLock, which points at `<host>-<pid>`. We never remove one.

import { readlink } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { TabholdError } from '@tabhold/protocol/errors';
import { commandLineOf } from '../marked-process.ts';

/** Throws if a browser may be using the profile. The lock of a dead process of this host, Chromium clears by itself. */
export async function checkUnlocked(profile: string): Promise<void> {
  const lock = lockOf(profile);
  const [, host, pid] = /^(.*)-(\d+)$/.exec(await readlink(lock).catch(() => '')) ?? [];
  if (host === hostname()) {
    // A second Chromium would hand over to the first and exit, and the first one's port file must stay.
    if (/chrom|edge|brave/i.test(await commandLineOf(Number(pid))))
      throw inUse(profile, `Another browser (pid ${pid})`);
  } else if (host !== undefined && process.platform === 'linux') {
    // With a display, Chromium would ask in a dialog that nobody sees. On macOS it takes such a lock over.
    throw new TabholdError(
      'conflict',
      `The profile's lock, ${lock}, names process ${pid} on the host ${host}, and this is ${hostname()}. No browser was launched.`,
      {
        fix: `If no browser on ${host} still uses the profile, as when that was an earlier container, delete the lock.`,
      },
    );
  }
}

export function inUse(profile: string, holder = 'Another browser'): TabholdError {
  return new TabholdError('conflict', `${holder} is using the profile ${profile}. None was launched.`, {
    fix: `Close that browser, or use it as it is with --attach ${profile}. If there is none, delete ${lockOf(profile)}.`,
  });
}

function lockOf(profile: string): string {
  return join(profile, 'SingletonLock');
}
