// Builds dist/ from source. It needs only the root package's dependencies, so it also runs in an installed copy.

import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const { version } = JSON.parse(await readFile(join(root, 'package.json'), 'utf8'));

/** @type {import('esbuild').BuildOptions} */
const shared = {
  absWorkingDir: root,
  bundle: true,
  logLevel: 'warning',
  tsconfig: 'tsconfig.base.json',
  define: { TABHOLD_VERSION: JSON.stringify(version) },
  // An installed copy has no workspace links.
  alias: { '@tabhold/protocol': './packages/protocol/src', '@tabhold/liveness': './packages/liveness/src' },
};
/** @type {import('esbuild').BuildOptions} */
const forNode = {
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  external: ['better-sqlite3', 'playwright-core', 'esbuild'],
};
/** @type {import('esbuild').BuildOptions} */
const forBrowser = { target: 'chrome116', format: 'iife', jsx: 'automatic', jsxImportSource: 'preact' };

/** @type {[output: string, entry: string, options: import('esbuild').BuildOptions][]} */
const bundles = [
  ['cli.js', 'apps/cli/src/main.ts', forNode],
  ['mcp.js', 'apps/cli/src/mcp/main.ts', forNode],
  ['daemon.js', 'apps/daemon/src/main.ts', forNode],
  ['executor.js', 'apps/daemon/src/executor/child/main.ts', forNode],
  ['keeper.js', 'apps/daemon/src/keeper/main.ts', { ...forBrowser, minify: true, globalName: 'tabhold' }],
  ['dashboard/app.js', 'apps/daemon/src/dashboard/page/main.tsx', { ...forBrowser, minify: true }],
  ['extension/worker.js', 'apps/extension/src/worker.ts', forBrowser],
  ['extension/popup.js', 'apps/extension/src/popup.ts', forBrowser],
  ['extension/pair.js', 'apps/extension/src/pair.ts', forBrowser],
].filter(([, entry]) => existsSync(join(root, entry)));
const assets = [
  ['dashboard', 'apps/daemon/public'],
  ['extension', 'apps/extension/public'],
].filter(([, from]) => existsSync(join(root, from)));

const dist = resolve(process.argv[2] ?? join(root, 'dist'));
await mkdir(dirname(dist), { recursive: true });
const draft = await mkdtemp(`${dist}-`);
try {
  await Promise.all([
    ...bundles.map(([output, entry, options]) =>
      build({ ...shared, ...options, entryPoints: [entry], outfile: join(draft, output) }),
    ),
    ...assets.map(([output, from]) => cp(join(root, from), join(draft, output), { recursive: true })),
  ]);
  await rm(dist, { recursive: true, force: true });
  await rename(draft, dist);
} finally {
  await rm(draft, { recursive: true, force: true });
}
