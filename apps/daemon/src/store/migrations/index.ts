import { sessions } from './001-sessions.ts';
import { runs } from './002-runs.ts';
import { pairings } from './003-pairings.ts';
import { settings } from './004-settings.ts';
import { restore } from './005-restore.ts';
import { timelines } from './006-timelines.ts';
import { leftovers } from './007-leftovers.ts';

/** A database's `user_version` is how many of these it has had. A released one never changes: add another. */
export const MIGRATIONS: readonly string[] = [sessions, runs, pairings, settings, restore, timelines, leftovers];
