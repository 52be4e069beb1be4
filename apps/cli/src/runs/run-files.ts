import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Run, RunFile, StartRun } from '@tabhold/protocol/api/runs';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Api } from '../api/client.ts';
import { fileError } from '../file-error.ts';
import { patienceOf, runPath } from './follow-run.ts';

/** By this the daemon knows whether a script's files can be written straight into our folder. */
export function caller(): NonNullable<StartRun['caller']> {
  return { hostname: hostname(), cwd: process.cwd() };
}

export async function fetchFile(api: Api, run: Run, file: RunFile): Promise<Buffer> {
  const path = runPath(run.id, `/files/${run.files.indexOf(file)}`);
  const waitingFor = `Fetching ${file.name}`;
  return (await api.download({ method: 'GET', path, waitingFor, patienceMs: patienceOf(api) })).body;
}

/**
 * Brings a run's files to this machine, and gives the run as if they had always been here. What the script wrote goes
 * where it would have gone; what it returned, or what overflowed, goes to a temporary folder.
 */
export async function landFiles(api: Api, run: Run): Promise<Run> {
  const moves = new Map<string, string>();
  let spare: string | undefined;
  for (const file of run.files) {
    if (api.local && file.kind !== 'written') continue;
    if (file.kind !== 'written') spare ??= mkdtempSync(join(tmpdir(), `tabhold-${run.id}-`));
    const path = within(file.kind === 'written' || !spare ? process.cwd() : spare, file.name);
    const bytes = await fetchFile(api, run, file);
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, bytes);
    } catch (error) {
      throw fileError(
        'write',
        path,
        error,
        `The script did run. Try \`tabhold run wait ${run.id}\` in another folder.`,
      );
    }
    moves.set(file.path, path);
  }
  return moves.size === 0 ? run : relocate(run, moves);
}

export function within(folder: string, name: string): string {
  const path = resolve(folder, name);
  const inner = relative(folder, path);
  if (inner === '' || inner.split(sep)[0] === '..' || isAbsolute(inner)) {
    throw new TabholdError('storage_error', `The daemon named a file outside this folder, ${name}. It was not saved.`);
  }
  return path;
}

function relocate(run: Run, moves: Map<string, string>): Run {
  const moved = (text: string): string => [...moves].reduce((done, [from, to]) => done.split(from).join(to), text);
  return JSON.parse(JSON.stringify(run), (_key, value) => (typeof value === 'string' ? moved(value) : value));
}
