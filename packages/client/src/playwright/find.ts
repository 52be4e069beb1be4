// Every Playwright, in whatever language, brings a copy of the npm package playwright-core. This finds those copies.

import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { promisify } from 'node:util';

export interface FoundPlaywright {
  version: string;
  /** Of its playwright-core. */
  folder: string;
}

/** Under pnpm a project sees only what it depends on itself, so each package is looked for from the one before. */
const WAYS_TO_LIBRARY = [
  ['@playwright/test', 'playwright', 'playwright-core'],
  ['playwright', 'playwright-core'],
  ['playwright-core'],
];
const WAYS_TO_TOOLS = ['@playwright/mcp', '@playwright/cli'].map((tool) => [tool, 'playwright-core']);

const IN_SITE_PACKAGES = 'playwright/driver/package';
/** conda-forge's Python package has no driver of its own, and uses the npm package beside it. */
const IN_CONDA = ['lib/node_modules', 'Library/share'].map((at) => `${at}/playwright/node_modules/playwright-core`);
const IN_ENVIRONMENT = [...['lib/*', 'Lib'].map((lib) => `${lib}/site-packages/${IN_SITE_PACKAGES}`), ...IN_CONDA];
/** Python's environments, and .NET's builds. */
const IN_PROJECT = [
  ...['.venv', 'venv'].flatMap((name) => IN_ENVIRONMENT.map((rest) => `${name}/${rest}`)),
  'bin/*/*/.playwright/package',
];
/** Each folder on the way to one may be named too. */
const IN_NAMED_FOLDER = ['package', 'driver/package', '.playwright/package', IN_SITE_PACKAGES, ...IN_ENVIRONMENT];
const PROGRAM_FOLDERS = ['bin', 'Scripts', '.bin', 'node_modules'];

const PRINT_FOLDERS = 'import sys; sys.stdout.buffer.write("\\n".join(sys.path + [sys.prefix]).encode())';
const PYTHON_PATIENCE_MS = 10_000;

/** Those that a program in this folder would use. Node's library comes first. */
export function playwrightsOfProject(folder: string): FoundPlaywright[] {
  if (versionIn(folder)) return described([folder]);
  const follow = (way: string[]): string | undefined => way.reduce(findPackage, folder);
  const others = ancestorsOf(folder).map((each) => matching(each, IN_PROJECT));
  return described([
    WAYS_TO_LIBRARY.map(follow).find(Boolean),
    ...WAYS_TO_TOOLS.map(follow),
    ...(others.find(({ length }) => length > 0) ?? []),
  ]);
}

/** The path is that of a playwright-core, or of a project, environment, package or program that has one. It must exist. */
export function playwrightsAt(path: string): FoundPlaywright[] {
  // A tool's program is a link into its package, but an environment's Python is a link out of it.
  const real = /^python/.test(basename(path)) ? path : realpathSync(path);
  let folder = statSync(real).isDirectory() ? real : dirname(real);
  while (PROGRAM_FOLDERS.includes(basename(folder))) folder = dirname(folder);
  const inside = described([folder, ...matching(folder, IN_NAMED_FOLDER)]);
  if (inside.length > 0) return inside;
  const has = (name: string): boolean => existsSync(join(folder, name));
  if (has('package.json') && folder.split(sep).includes('node_modules')) {
    return described([findPackage(findPackage(folder, 'playwright') ?? folder, 'playwright-core')]);
  }
  // What lies above any other folder is not what was named.
  const isNodeProject = has('package.json') || has('node_modules');
  return isNodeProject ? playwrightsOfProject(folder) : described(matching(folder, IN_PROJECT));
}

/** Those of the working folder's project, and of the active Python environment. */
export async function playwrightsOfCaller(): Promise<FoundPlaywright[]> {
  const active = process.env.VIRTUAL_ENV || process.env.CONDA_PREFIX;
  const found = described([
    ...playwrightsOfProject(process.cwd()).map(({ folder }) => folder),
    ...(active ? matching(active, IN_ENVIRONMENT) : []),
  ]);
  return found.length > 0 ? found : playwrightOfPython();
}

/** Only Python itself knows where pyenv, `pip install --user` or a distribution has put its packages. */
async function playwrightOfPython(): Promise<FoundPlaywright[]> {
  for (const python of ['python3', 'python']) {
    const options = { timeout: PYTHON_PATIENCE_MS, windowsHide: true };
    const said = await promisify(execFile)(python, ['-c', PRINT_FOLDERS], options).catch(() => undefined);
    const cores = said?.stdout.split('\n').flatMap((folder) => matching(folder, [IN_SITE_PACKAGES, ...IN_CONDA]));
    if (cores) return described(cores).slice(0, 1);
  }
  return [];
}

/** Keeps the folders that hold a playwright-core, one for each version. */
function described(folders: (string | undefined)[]): FoundPlaywright[] {
  const found = folders.flatMap((folder) => {
    const version = folder && versionIn(folder);
    return version ? [{ version, folder: realpathSync(folder) }] : [];
  });
  return found.filter(({ version }, at) => found.findIndex((each) => each.version === version) === at);
}

/** Undefined if the folder holds no playwright-core. */
function versionIn(folder: string): string | undefined {
  try {
    const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    return name === 'playwright-core' ? String(version) : undefined;
  } catch {
    return undefined;
  }
}

/** As Node does, but without `NODE_PATH`, which in the daemon says nothing of the caller's project. */
function findPackage(from: string | undefined, name: string): string | undefined {
  const places = from === undefined ? [] : ancestorsOf(from).map((each) => join(each, 'node_modules', name));
  const folder = places.find((place) => existsSync(join(place, 'package.json')));
  return folder && realpathSync(folder);
}

/** Nearest first, starting with itself. */
function ancestorsOf(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestorsOf(dirname(folder))];
}

/** The paths under a folder that fit a pattern, in which `*` is any one name. */
function matching(folder: string, patterns: string[]): string[] {
  const step = (paths: string[], name: string): string[] =>
    paths.flatMap((path) => (name === '*' ? namesIn(path) : [name]).map((each) => join(path, each)));
  return patterns.flatMap((pattern) => pattern.split('/').reduce(step, [folder])).filter((path) => existsSync(path));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
