/** Joins the files of a checkpoint. */

import type { Covered } from './coverage.ts';
import type { Contents, LoginFiles } from './login-files.ts';
import { withStorage } from './saved-state.ts';

export interface Checkpoint {
  state: Covered;
  /** Of its oldest part. */
  takenAt: number;
}

export function readCheckpoint(files: LoginFiles, sessionId: string): Checkpoint | undefined {
  const taken = files.read(sessionId, 'cookies');
  if (!taken) return undefined;
  const storage = files.read(sessionId, 'storage');
  const storages = new Map(storage?.tabs);
  const tabs = taken.tabs.map((tab) => withStorage(tab, storages.get(tab.targetId ?? '')));
  const origins = storage?.origins ?? [];
  const read = storage?.read ?? [];
  const coverage = taken.sites && {
    sites: taken.sites,
    items: read.map(([origin]) => origin),
    databases: read.filter(([, whole]) => whole).map(([origin]) => origin),
    profile: taken.profile ?? null,
  };
  return { takenAt: takenAtOf(taken, storage), state: { cookies: taken.cookies, origins, tabs, coverage } };
}

export function takenAtOf(
  { takenAt, storageAt = takenAt }: Contents['cookies'],
  storage?: Contents['storage'],
): number {
  return Math.min(takenAt, Math.max(storageAt, storage?.takenAt ?? 0));
}
