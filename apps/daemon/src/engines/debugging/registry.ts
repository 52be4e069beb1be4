// The list of bound browsers that Playwright keeps for each user, in which its CLI and its dashboard look up a name.

import { randomBytes } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { thisSystem } from '@tabhold/client/system';

export interface Listing {
  title: string;
  endpoint: string;
  workspaceDir?: string | undefined;
  playwrightVersion: string | undefined;
}

/** Returns the function that takes it off the list. */
export async function listBrowser(listing: Listing): Promise<() => Promise<void>> {
  const onPort = `browser@tabhold-${new URL(listing.endpoint).port}-`;
  const ours = `${onPort}${process.pid}-`;
  const browser = { guid: ours + randomBytes(16).toString('hex'), browserName: 'chromium', launchOptions: {} };
  // A tool runs the code that this names, so it must not come from the client. The bare name is the tool's own copy.
  const playwrightLib = 'playwright-core';
  const folder = join(thisSystem().cacheRoot, 'ms-playwright', 'b');
  const file = join(folder, browser.guid);
  await mkdir(folder, { recursive: true });
  // Playwright drops an entry once its port is closed, so it would keep those of a daemon that was killed before us.
  const stale = (await readdir(folder)).filter((name) => name.startsWith(onPort) && !name.startsWith(ours));
  await Promise.all(stale.map((name) => rm(join(folder, name), { force: true })));
  await writeFile(file, JSON.stringify({ ...listing, playwrightLib, browser }), { mode: 0o600 });
  return () => rm(file, { force: true }).catch(() => {});
}
