import { accessSync, constants, readdirSync, statSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { thisSystem } from '@tabhold/client/system';
import { GROUPS, type Variables, variablesIn } from '@tabhold/protocol/caller';
import { TabholdError } from '@tabhold/protocol/errors';
import { snapCommandOf } from './snap.ts';

export const NAMES = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'chrome',
  'microsoft-edge',
  'brave-browser',
];

/** The browser to launch: the `chromium` setting, or else the first on PATH, in the usual places, or from Playwright. */
export function findChromium(setting: string | null | undefined, env: Variables = process.env): string {
  if (setting) {
    const found = programNamed(setting, env);
    if (found) return found;
    throw new TabholdError('no_chromium', `The chromium setting names ${setting}, which is not a program.`, {
      fix: 'Correct `chromium` in config.json or TABHOLD_CHROMIUM, or remove it to have one found.',
    });
  }
  const places = [
    ...NAMES.flatMap((name) => onPath(name, env)),
    ...thisSystem().browsers.programs,
    ...playwrightDownloads(),
  ];
  // Ubuntu's chromium-browser is there also when the snap that it runs is not.
  const found = places.find((place) => isProgram(place) && isProgram(snapCommandOf(place) ?? place));
  if (found) return found;
  throw new TabholdError(
    'no_chromium',
    'No Chromium, Chrome, Edge or Brave was found on PATH or in the usual places.',
    {
      fix: 'Install one (`npx playwright-core install chromium` needs no root), or set TABHOLD_CHROMIUM to its path.',
    },
  );
}

/** The browser that a session asked for. */
export function chosenChromium(name: string, env: Variables): string {
  const found = programNamed(name, env);
  if (found) return found;
  throw new TabholdError('no_chromium', `--chromium names ${name}, which is not a program on the daemon's machine.`, {
    fix: name.endsWith('.app')
      ? 'Name the program inside it, in Contents/MacOS.'
      : "Give the path of the browser's program, or leave out --chromium to have one found.",
  });
}

function programNamed(name: string, env: Variables): string | undefined {
  return (basename(name) === name ? onPath(name, env) : [name]).find(isProgram);
}

export function onPath(name: string, env: Variables = process.env): string[] {
  const { programSuffix } = thisSystem();
  const file = name.toLowerCase().endsWith(programSuffix) ? name : name + programSuffix;
  const [path = ''] = Object.values(variablesIn(GROUPS.path, env));
  const folders = path.split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, file));
}

/** Where `playwright install` puts browsers and ffmpeg. */
export function playwrightCache(): string {
  return process.env.PLAYWRIGHT_BROWSERS_PATH || join(thisSystem().cacheRoot, 'ms-playwright');
}

/** Newest first. */
function playwrightDownloads(): string[] {
  const root = playwrightCache();
  const programs = [
    'chrome',
    'chrome.exe',
    ...['Google Chrome for Testing', 'Chromium'].map((name) => `${name}.app/Contents/MacOS/${name}`),
  ];
  return entriesOf(root)
    .filter((name) => /^chromium-\d+$/.test(name))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .flatMap((build) => entriesOf(join(root, build)).map((platform) => join(root, build, platform)))
    .flatMap((folder) => programs.map((program) => join(folder, program)));
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
