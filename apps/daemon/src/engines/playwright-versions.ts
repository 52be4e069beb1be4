import { existsSync, realpathSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { TabholdError } from '@tabhold/protocol/errors';
import { type HostedPlaywright, PACKAGE_FILES, readPlaywright } from './engine-code.ts';
import { tryLoading } from './engine-process.ts';

const VERSION = /^\d+\.\d+\.\d+[\w.-]{0,40}$/;
/** The first whose `connectOverCDP` takes a transport. */
const OLDEST = '1.61';
const MAX_COPIES = 8;
const OTHER_WAY = 'use `chromium.connectOverCDP` with the URL from `tabhold session url`, which takes any version.';

/** Under pnpm a project sees only what it depends on itself, so each package is looked for from the one before. */
const WAYS_TO_CORE = [
  ['@playwright/test', 'playwright', 'playwright-core'],
  ['playwright', 'playwright-core'],
  ['playwright-core'],
];

/**
 * The versions of Playwright that engines can be made of: our own, and copies of those that callers of the API have.
 * Playwright's protocol needs the same minor version at both ends.
 */
export class PlaywrightVersions {
  readonly #own = join(__dirname, 'engine/playwright-core');
  readonly #copies: string;
  #ownRead: Promise<HostedPlaywright> | undefined;

  /** Copies are kept there, so that a URL outlives the daemon and the project's `node_modules`. */
  constructor(copiesFolder: string) {
    this.#copies = copiesFolder;
  }

  /** Takes in the version that a project's folder has, and returns it; or ours, if it has none. */
  async adopt(projectFolder: string | undefined): Promise<string> {
    const own = await versionIn(this.#own);
    const found = projectFolder === undefined ? undefined : findCore(projectFolder);
    if (!found) return own;
    const version = await versionIn(found);
    if (version === own || (VERSION.test(version) && existsSync(join(this.#copies, version)))) return version;
    const refusal = (why: string): TabholdError =>
      new TabholdError(
        'unsupported',
        `tabhold cannot host this folder's Playwright ${version}: ${why}. Its own is ${own}.`,
        {
          fix: `Install Playwright ${minorOf(own)}, or ${OTHER_WAY}`,
        },
      );
    if (!VERSION.test(version) || byAge(version, OLDEST) < 0) throw refusal(`it hosts ${OLDEST} and later`);
    try {
      await tryLoading((await readPlaywright(found)).code);
    } catch {
      throw refusal('it does not load in an engine');
    }
    await this.#copy(found, version);
    return version;
  }

  /** For a client that does not say its version, ours. */
  async hosting(clientVersion?: string): Promise<HostedPlaywright> {
    const own = await versionIn(this.#own);
    const wanted = clientVersion ?? own;
    const fitting = [own, ...(await this.#copied())].filter((version) => minorOf(version) === minorOf(wanted));
    const chosen = fitting.includes(wanted) ? wanted : fitting[0];
    if (chosen === own) {
      this.#ownRead ??= readPlaywright(this.#own);
      this.#ownRead.catch(() => (this.#ownRead = undefined));
      return this.#ownRead;
    }
    if (chosen) return readPlaywright(join(this.#copies, chosen));
    const isHostable = byAge(wanted, OLDEST) >= 0;
    throw new TabholdError(
      'version_mismatch',
      `The client is Playwright ${wanted} and tabhold has ${own}, but \`connect\` needs the same minor version at both ends.`,
      {
        fix: isHostable
          ? `Run \`tabhold session url --playwright\` on the daemon's machine, in a folder that has Playwright ${minorOf(wanted)} for Node, or ${OTHER_WAY}`
          : `Install Playwright ${minorOf(own)}, or ${OTHER_WAY}`,
      },
    );
  }

  async #copied(): Promise<string[]> {
    return (await readdir(this.#copies).catch(() => [])).filter((name) => VERSION.test(name));
  }

  async #copy(from: string, version: string): Promise<void> {
    await mkdir(this.#copies, { recursive: true, mode: 0o700 });
    const draft = await mkdtemp(join(this.#copies, 'draft-'));
    try {
      for (const name of PACKAGE_FILES) await cp(join(from, name), join(draft, name), { dereference: true });
      await rename(draft, join(this.#copies, version));
    } catch (error) {
      await rm(draft, { recursive: true, force: true });
      // Another call may have been quicker.
      if (!existsSync(join(this.#copies, version))) throw error;
    }
    const folders = (await this.#copied()).map((name) => join(this.#copies, name));
    const dated = await Promise.all(folders.map(async (folder) => ({ folder, at: (await stat(folder)).mtimeMs })));
    for (const { folder } of dated.sort((a, b) => b.at - a.at).slice(MAX_COPIES)) {
      await rm(folder, { recursive: true, force: true });
    }
  }
}

function findCore(projectFolder: string): string | undefined {
  return WAYS_TO_CORE.map((way) => way.reduce(findPackage, projectFolder)).find(Boolean);
}

/** As Node does, but without the daemon's own `NODE_PATH`, which says nothing of the caller's project. */
function findPackage(from: string | undefined, name: string): string | undefined {
  if (from === undefined) return undefined;
  const folder = join(from, 'node_modules', name);
  if (existsSync(join(folder, 'package.json'))) return realpathSync(folder);
  return dirname(from) === from ? undefined : findPackage(dirname(from), name);
}

async function versionIn(packageFolder: string): Promise<string> {
  return String(JSON.parse(await readFile(join(packageFolder, 'package.json'), 'utf8')).version);
}

function minorOf(version: string): string {
  return version.split('.', 2).join('.');
}

function byAge(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}
