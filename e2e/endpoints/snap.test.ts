import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chromiumPath } from '../support/chromium.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { createTabhold } from '../support/tabhold.ts';

/** Ubuntu's programs, around a real Chromium. AppArmor is played by a refusal of the home's hidden folders. */
function installSnap(root: string): string {
  mkdirSync(join(root, 'snap/bin'), { recursive: true });
  mkdirSync(join(root, 'bin'));
  const script = (name: string, text: string) => writeFileSync(join(root, name), `#!/bin/sh\n${text}`, { mode: 0o755 });
  script(
    'bin/snap',
    `case "$*" in *"--user-data-dir=$HOME/."*) echo 'SingletonLock: Permission denied (13)' >&2; exit 21 ;; esac
    exec '${chromiumPath()}' "$@"`,
  );
  symlinkSync(join(root, 'bin/snap'), join(root, 'snap/bin/chromium'));
  script('bin/chromium-browser', `exec ${root}/snap/bin/chromium "$@"`);
  return join(root, 'bin/chromium-browser');
}

test("a snap's Chromium is launched with a profile that it may write, which a later daemon removes", async () => {
  const home = scratchFolder();
  const env = { HOME: home, TABHOLD_HOME: join(home, '.local/state/tabhold') };
  const tabhold = await createTabhold({ chromium: installSnap(scratchFolder()) }, env);
  const kept = () => readdirSync(join(home, 'snap/chromium/common'));

  const { id, browserId } = await tabhold.newSession();
  expect(kept()).toContain(`tabhold-${browserId}`);
  for (const profile of [join(home, '.profile-of-mine'), '/tmp/profile-that-a-snap-cannot-see']) {
    expect((await tabhold.error('session', 'new', '--profile', profile)).fix).toContain('A snap can use only');
  }

  await tabhold.text('daemon', 'restart');
  await tabhold.text('session', 'end', id);
  await expect.poll(kept).toEqual([]);
});
