import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { defer } from '../support/cleanup.ts';
import { repoPath } from '../support/repo.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold } from '../support/tabhold.ts';
import { installCopy, packedFiles } from './installed-copy.ts';

const manifest = JSON.parse(readFileSync(repoPath('package.json'), 'utf8'));
const BOUND_BY_MODES = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-all'] : [];

test('the package ships no build that could be stale, no tests, and no script that breaks an install from git', () => {
  expect(packedFiles().filter((path) => /^dist\b|\.test\.ts$/.test(path))).toEqual([]);
  const traps = ['build', 'prepare', 'prepack', 'preinstall', 'install', 'postinstall'];
  expect(traps.filter((name) => name in manifest.scripts)).toEqual([]);
  expect(manifest).not.toHaveProperty('workspaces');
});

// esbuild escapes such a character everywhere but in a regular expression.
test.each(['daemon', 'executor', 'cli', 'mcp', 'library'])(
  '%s.js has no character that would double its size in memory',
  (name) => {
    expect(readFileSync(repoPath(`dist/${name}.js`), 'utf8').match(/.{0,40}[^\0-\xff]/)?.[0]).toBeUndefined();
  },
);

test('several first runs at once all succeed, and leave a build that every user can read', async () => {
  const root = installCopy();
  const tabhold = await createTabhold();
  tabhold.command = ['sh', '-c', 'umask 077; exec "$0" "$@"', join(root, 'bin/tabhold.js')];

  const printed = await Promise.all([1, 2, 3, 4].map(() => tabhold.text('--version')));

  expect(printed).toEqual(printed.map(() => manifest.version));
  expect(readdirSync(root).filter((name) => name.startsWith('dist'))).toEqual(['dist']);
  const built = ['.', ...readdirSync(join(root, 'dist'), { recursive: true })];
  expect(built.filter((path) => (statSync(join(root, 'dist', path)).mode & 0o004) === 0)).toEqual([]);
}, 60_000);

test.runIf(SOAK)(
  "a read-only install builds in the user's cache, and again after an upgrade",
  async () => {
    const root = installCopy();
    chmodSync(root, 0o555);
    defer(() => chmodSync(root, 0o755));
    const tabhold = await createTabhold();
    tabhold.env.XDG_CACHE_HOME = join(tabhold.folder, 'cache');
    tabhold.command = [...BOUND_BY_MODES, join(root, 'bin/tabhold.js')];

    await tabhold.text('daemon', 'start');
    expect((await tabhold.status()).daemon.version).toBe(manifest.version);
    expect(existsSync(join(root, 'dist'))).toBe(false);

    writeFileSync(join(root, 'package.json'), JSON.stringify({ ...manifest, version: '9.9.9' }));
    expect(await tabhold.text('--version')).toBe('9.9.9');
  },
  60_000,
);
