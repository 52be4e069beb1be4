import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { thisSystem } from '@tabhold/client/system';
import { DialError } from './dial-error.ts';

export const ACTIVE_PORT_FILE = 'DevToolsActivePort';
export const TURN_ON_DEBUGGING =
  'Open chrome://inspect/#remote-debugging in the browser and turn it on, or start it with --remote-debugging-port=0.';

/** Where the browser with this profile listens, or listened: the file stays when the browser is killed. */
export async function readActivePort(folder: string): Promise<URL | null> {
  const text = await readFile(join(folder, ACTIVE_PORT_FILE), 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return '';
    throw unreadable(folder, error.code);
  });
  const [, port, path] = /^(\d{1,5})\r?\n(\/devtools\/browser\S*)/.exec(text) ?? [];
  return path && Number(port) > 0 && Number(port) <= 65_535 ? new URL(`ws://localhost:${port}${path}`) : null;
}

/** The error for a folder in which `readActivePort` found nothing. */
export async function noActivePort(folder: string): Promise<DialError> {
  if (!(await stat(folder).catch(() => null))?.isDirectory()) {
    return new DialError('endpoint', 'bad_endpoint', `There is no folder ${folder}.`, {
      fix: "Give the browser's --user-data-dir. If you meant a host, add its port, as in gpu-box:9222.",
    });
  }
  const message = `No browser with the profile ${folder} has debugging on: it holds no usable ${ACTIVE_PORT_FILE}.`;
  return new DialError('endpoint', 'endpoint_unreachable', message, { fix: TURN_ON_DEBUGGING });
}

export function staleActivePort(folder: string, url: URL): DialError {
  const message = `${ACTIVE_PORT_FILE} in ${folder} is stale: the browser that wrote it is no longer on port ${url.port}.`;
  return new DialError('tcp', 'endpoint_unreachable', message, { fix: TURN_ON_DEBUGGING });
}

function unreadable(folder: string, code: string | undefined): DialError {
  const allow = code === 'EPERM' && thisSystem().permissions.EPERM;
  return new DialError('endpoint', 'bad_endpoint', `${ACTIVE_PORT_FILE} in ${folder} cannot be read (${code}).`, {
    fix: allow
      ? `${allow} Or attach to the browser's port, as in --attach localhost:9222, which needs no permission.`
      : 'Run tabhold as the user who runs that browser, or attach to its port.',
  });
}
