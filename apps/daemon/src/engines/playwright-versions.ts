import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { playwrightsOfProject } from '@tabhold/client/playwright/find';
import { PLAYWRIGHT_VERSION } from '@tabhold/protocol/api/playwright';
import { TabholdError } from '@tabhold/protocol/errors';
import { filesIn, type HostedPlaywright, readPlaywright } from './engine-code.ts';
import { tryLoading } from './engine-process.ts';

/** The first whose `connectOverCDP` takes a transport. */
const OLDEST = '1.61';
const UPGRADE = `Upgrade to Playwright ${OLDEST} or later`;
const MAX_COPIES = 8;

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
  async adopt(projectFolder: string | undefined, sessionId: string): Promise<string> {
    const own = await this.#ownVersion();
    const [found] = projectFolder === undefined ? [] : playwrightsOfProject(projectFolder);
    if (!found) return own;
    const { version, folder } = found;
    if (version === own || (await this.#copied()).includes(version)) return version;
    const refusal = (why: string, advice: string): TabholdError =>
      new TabholdError('unsupported', `tabhold cannot host the Playwright ${version} in ${folder}: ${why}.`, {
        fix: `${advice}, or ${overCdp(sessionId)}`,
      });
    if (!PLAYWRIGHT_VERSION.test(version) || isTooOld(version)) throw refusal(`it hosts ${OLDEST} and later`, UPGRADE);
    try {
      await tryLoading((await readPlaywright(folder)).code);
    } catch {
      throw refusal('it does not load in an engine', `Install Playwright ${minorOf(own)}, which is tabhold's own`);
    }
    await this.#copy(folder, version);
    return version;
  }

  /** The version that serves a client of this one. For a client that does not say its version, ours. */
  async serving(wanted: string | undefined, sessionId: string): Promise<string> {
    const own = await this.#ownVersion();
    if (wanted === undefined) return own;
    const fitting = [own, ...(await this.#copied())].filter((version) => minorOf(version) === minorOf(wanted));
    const chosen = fitting.includes(wanted) ? wanted : fitting[0];
    if (chosen) return chosen;
    throw new TabholdError(
      'version_mismatch',
      `The client is Playwright ${wanted} and tabhold has ${own}, but \`connect\` needs the same minor version at both ends.`,
      { fix: isTooOld(wanted) ? `${UPGRADE}, or ${overCdp(sessionId)}` : howToAdd(wanted, sessionId) },
    );
  }

  /** Takes a version that `serving` gave. With none, ours. */
  async hosting(version?: string): Promise<HostedPlaywright> {
    if (version && version !== (await this.#ownVersion())) return readPlaywright(join(this.#copies, version));
    this.#ownRead ??= readPlaywright(this.#own);
    this.#ownRead.catch(() => (this.#ownRead = undefined));
    return this.#ownRead;
  }

  async #ownVersion(): Promise<string> {
    return JSON.parse(await readFile(join(this.#own, 'package.json'), 'utf8')).version;
  }

  async #copied(): Promise<string[]> {
    return (await readdir(this.#copies).catch(() => [])).filter((name) => PLAYWRIGHT_VERSION.test(name));
  }

  async #copy(from: string, version: string): Promise<void> {
    await mkdir(this.#copies, { recursive: true, mode: 0o700 });
    const draft = await mkdtemp(join(this.#copies, 'draft-'));
    try {
      for (const name of filesIn(from)) await cp(join(from, name), join(draft, name), { dereference: true });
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

/** npm has the core of every language's Playwright, so the second way also serves a jar, `npx` or another machine. */
function howToAdd(version: string, sessionId: string): string {
  const command = `tabhold session url ${sessionId} --playwright`;
  const folder = `playwright-${minorOf(version)}`;
  const install = `npm install --prefix ${folder} playwright-core@${version}`;
  return `On the daemon's machine, run \`${command}\` in the client's project or Python environment, or else \`${install} && ${command} ./${folder}\`.`;
}

function overCdp(sessionId: string): string {
  return `use \`chromium.connectOverCDP\` with the URL from \`tabhold session url ${sessionId}\`, which takes any version.`;
}

function minorOf(version: string): string {
  return version.split('.', 2).join('.');
}

function isTooOld(version: string): boolean {
  return version.localeCompare(OLDEST, 'en', { numeric: true }) < 0;
}
