// The checks of `doctor` that must work without a daemon. The daemon makes the rest.

import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { skewFix, skewOf } from '@tabhold/client/skew';
import { thisSystem } from '@tabhold/client/system';
import type { DaemonInfo } from '@tabhold/protocol/api/daemon';
import type { Check } from '@tabhold/protocol/api/doctor';
import { fail, ok, skipped, warn } from '@tabhold/protocol/checks';
import { API_VERSION } from '@tabhold/protocol/handshake';
import type { HomePaths } from '@tabhold/protocol/home';
import { VERSION } from '@tabhold/protocol/version';

export function nodeCheck(version: string): Check {
  return Number.parseInt(version, 10) >= 20
    ? ok('node', `Node ${version}`)
    : fail('node', `Node ${version} is too old.`, 'Install Node 20 or later.');
}

export function folderCheck({ dir, token, database }: HomePaths, system = thisSystem()): Check {
  const name = 'state-folder';
  const elsewhere = 'Mend that, or set TABHOLD_HOME to a folder of your own.';
  try {
    if (!statSync(dir).isDirectory()) return fail(name, `${dir} is a file.`, elsewhere);
    accessSync(dir, constants.R_OK | constants.W_OK | constants.X_OK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return skipped(name, `${dir} does not exist yet.`);
    return fail(name, `${dir} cannot be written to (${code}).`, elsewhere);
  }
  if (!system.posix) {
    // With no file modes, a folder is as private as the one that it is in.
    const starts = (root: string): boolean => join(dir, '/').toLowerCase().startsWith(join(root, '/').toLowerCase());
    if ([system.homeDir, system.stateRoot].some(starts)) return ok(name, `${dir}, inside your user folder`);
    const fix = `Set TABHOLD_HOME to a folder inside ${system.homeDir}.`;
    return warn(
      name,
      `${dir} holds secrets, and is outside your user folder, so other users may be able to read it.`,
      fix,
    );
  }
  const isOpen = (path: string): boolean => existsSync(path) && (statSync(path).mode & 0o077) !== 0;
  const open = [dir, token, database].find(isOpen);
  return open
    ? fail(name, `${open} is open to other users, and holds secrets.`, `Run \`chmod go-rwx '${open}'\`.`)
    : ok(name, `${dir}, owner-only`);
}

export function versionCheck(daemon: DaemonInfo, { local }: { local: boolean }): Check {
  const skew = skewOf(daemon);
  const fix = skewFix(local);
  if (daemon.apiVersion !== API_VERSION) {
    return fail('version', `The CLI is ${VERSION} and the daemon is ${daemon.version}, and they cannot talk.`, fix);
  }
  return skew ? warn('version', skew, fix) : ok('version', `tabhold ${VERSION}`);
}
