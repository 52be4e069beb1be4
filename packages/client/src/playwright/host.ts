import { existsSync } from 'node:fs';
import type { PlaywrightUrl } from '@tabhold/protocol/api/playwright';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Api } from '../api.ts';
import { absolutePath } from '../paths.ts';
import { askPlaywrightUrl } from '../sessions.ts';
import { type FoundPlaywright, playwrightsAt, playwrightsOfCaller } from './find.ts';

const NAME_ONE =
  'Give --playwright the path of your project, Python environment or playwright-core. `npm install --prefix <folder> playwright-core@<version>` makes such a folder for any version.';

export interface HostedPlaywrights extends PlaywrightUrl {
  /** Each of these can connect. */
  found: FoundPlaywright[];
  notices: string[];
}

/**
 * Has the daemon take in each Playwright at the path or, with none, of the caller's project. One URL serves them all,
 * since a client says its version as it connects. It fails only if none of them could.
 */
export async function hostPlaywrights(
  api: Api,
  session: string | undefined,
  path: string | undefined,
): Promise<HostedPlaywrights> {
  const candidates = path === undefined ? await playwrightsOfCaller() : namedBy(absolutePath(path.trim()));
  if (candidates.length === 0) {
    const own = await askPlaywrightUrl(api, session, {});
    const notice = `This folder and its Python have no Playwright, so the URL is for tabhold's own, ${own.playwrightVersion}. If yours is another, give its path after --playwright.`;
    return { ...own, found: [], notices: [notice] };
  }
  const found: FoundPlaywright[] = [];
  const refusals: TabholdError[] = [];
  const answers = await Promise.allSettled(
    // A daemon on another machine cannot read the folder, and can only say whether it has that version.
    candidates.map(({ folder, version }) => askPlaywrightUrl(api, session, api.local ? { folder } : { version })),
  );
  for (const [at, answer] of answers.entries()) {
    if (answer.status === 'fulfilled') found.push(candidates[at] as FoundPlaywright);
    else refusals.push(answer.reason);
  }
  const first = answers.find((answer) => answer.status === 'fulfilled');
  if (!first) throw refusals[0];
  return { ...first.value, found, notices: refusals.map(({ message, fix }) => `${message} ${fix ?? ''}`.trim()) };
}

function namedBy(path: string): FoundPlaywright[] {
  if (!existsSync(path)) throw new TabholdError('usage', `There is nothing at ${path}.`, { fix: NAME_ONE });
  const found = playwrightsAt(path);
  if (found.length === 0) throw new TabholdError('usage', `There is no Playwright at ${path}.`, { fix: NAME_ONE });
  return found;
}
