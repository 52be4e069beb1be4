import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { SavedCookie, SavedOrigin, SavedTab } from '@tabhold/protocol/api/logins';
import { replaceFile } from '../host/replace-file.ts';
import { onDisk } from '../host/storage-error.ts';
import type { Covered } from './coverage.ts';
import type { TabStorage } from './reading.ts';
import type { PlacedTab } from './saved-tabs.ts';

/** A checkpoint has two files, so that a new cookie waits for no tab and rewrites no database. */
export interface Contents {
  /** The origins that the session's tabs have shown, oldest first. */
  visited: string[];
  /** `storageAt` is when the other file was last known to be up to date. The first release wrote no optional field. */
  cookies: {
    takenAt: number;
    storageAt?: number;
    sites?: string[];
    profile?: string | null;
    cookies: SavedCookie[];
    tabs: SavedTab[];
  };
  storage: {
    takenAt?: number;
    origins: SavedOrigin[];
    tabs: [targetId: string, TabStorage][];
    /** The origins that were read, empty ones too, and whether with all of their databases and files. */
    read?: [origin: string, whole: boolean][];
  };
  given: { browserIds: string[]; identities: string[] };
  /** What is left to do of a load. Logins that are in are taken out, as a page may renew them from then on. */
  loading: { state: Covered; placed?: PlacedTab[] };
}

/** A folder for each session, in the state folder. SQLite would keep deleted secrets in its free pages. */
export class LoginFiles {
  readonly #folder: string;

  constructor(stateFolder: string) {
    this.#folder = join(stateFolder, 'logins');
  }

  /** A file that a power cut has damaged counts as none. */
  read<Name extends keyof Contents>(sessionId: string, name: Name): Contents[Name] | undefined {
    try {
      return JSON.parse(readFileSync(this.#pathOf(sessionId, name), 'utf8'));
    } catch {
      return undefined;
    }
  }

  has(sessionId: string, name: keyof Contents): boolean {
    return existsSync(this.#pathOf(sessionId, name));
  }

  write<Name extends keyof Contents>(sessionId: string, name: Name, content: Contents[Name]): void {
    const folder = join(this.#folder, sessionId);
    onDisk(`make ${folder}`, () => mkdirSync(folder, { recursive: true, mode: 0o700 }));
    replaceFile(this.#pathOf(sessionId, name), JSON.stringify(content));
  }

  /** Without a name, all of the session's. */
  remove(sessionId: string, name?: keyof Contents): void {
    const path = name ? this.#pathOf(sessionId, name) : join(this.#folder, sessionId);
    onDisk(`remove ${path}`, () => rmSync(path, { recursive: true, force: true }));
  }

  sessionIds(): string[] {
    return existsSync(this.#folder) ? readdirSync(this.#folder) : [];
  }

  #pathOf(sessionId: string, name: keyof Contents): string {
    return join(this.#folder, sessionId, `${name}.json`);
  }
}
