// Chromium locks the profile that it uses. A second one would hand over to the first and exit, and the first one's port
// file must stay, so we look at the lock before a launch. We never remove one.

import { open, readlink } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { thisSystem } from '@tabhold/client/system';
import { TabholdError } from '@tabhold/protocol/errors';
import { commandLineOf } from '../marked-process.ts';

/** Points at `<host>-<pid>`. */
const LINK = 'SingletonLock';
/** While the browser has it open, nobody else can open it for writing. */
const OPEN_FILE = 'lockfile';

/** Throws if a browser may be using the profile. The lock of a dead process of this host, Chromium clears by itself. */
export async function checkUnlocked(profile: string): Promise<void> {
  const { lock } = thisSystem().browsers;
  if (lock.kind === 'link') return checkLink(profile, lock.yieldsToOtherHost);
  try {
    await (await open(join(profile, OPEN_FILE), 'r+')).close();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EBUSY') throw inUse(profile);
  }
}

export function inUse(profile: string, holder = 'Another browser'): TabholdError {
  const ifStale = thisSystem().browsers.lock.kind === 'link' ? ` If there is none, delete ${join(profile, LINK)}.` : '';
  return new TabholdError('conflict', `${holder} is using the profile ${profile}. None was launched.`, {
    fix: `Close that browser, or use it as it is with --attach ${profile}.${ifStale}`,
  });
}

async function checkLink(profile: string, yieldsToOtherHost: boolean): Promise<void> {
  const lock = join(profile, LINK);
  const [, host, pid] = /^(.*)-(\d+)$/.exec(await readlink(lock).catch(() => '')) ?? [];
  if (host === hostname()) {
    const command = await commandLineOf(Number(pid));
    if (command === null || /chrom|edge|brave/i.test(command)) throw inUse(profile, `Another browser (pid ${pid})`);
  } else if (host !== undefined && yieldsToOtherHost) {
    // With a display, Chromium would ask in a dialog that nobody sees.
    throw new TabholdError(
      'conflict',
      `The profile's lock, ${lock}, names process ${pid} on the host ${host}, and this is ${hostname()}. No browser was launched.`,
      {
        fix: `If no browser on ${host} still uses the profile, as when that was an earlier container, delete the lock.`,
      },
    );
  }
}
