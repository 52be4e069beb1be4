// Ubuntu's Chromium is a snap. It has a /tmp of its own, and cannot write to the hidden folders of its user's home,
// of which the state folder is usually one.

import { readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';

const MAX_WRAPPER_BYTES = 65_536;

/** The snap's command that a program is, or that it runs, as Ubuntu's `chromium-browser` does. It may not be installed. */
export function snapCommandOf(program: string): string | undefined {
  try {
    // Each such command is a link to the program `snap`, which goes by the name that it was called by.
    if (basename(realpathSync(program)) === 'snap') return program;
    if (statSync(program).size > MAX_WRAPPER_BYTES) return undefined;
    return /^\s*exec\s+["']?(\/\S*snap\/bin\/[\w.-]+)/m.exec(readFileSync(program, 'utf8'))?.[1];
  } catch {
    return undefined;
  }
}

/** The folder that both we and the program's snap can use. Undefined if it is no snap. */
export function snapFolderOf(program: string): string | undefined {
  const command = snapCommandOf(program);
  return command && join(homedir(), 'snap', basename(command).replace(/\..*/, ''), 'common');
}

/** Whether a snap is sure not to see the folder that we see at this path. */
export function isHiddenFromSnap(path: string): boolean {
  const home = join(homedir(), '/');
  return path.startsWith(home) ? path.startsWith(`${home}.`) : path.startsWith('/tmp/');
}
