// Builds dist/ from source. It needs only the root package's dependencies, so it also runs in an installed copy.

import { createHash } from 'node:crypto';
import { chmod, cp, mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build, transform } from 'esbuild';

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const readJson = async (/** @type {string} */ file) => JSON.parse(await readFile(join(root, file), 'utf8'));
const { version } = await readJson('package.json');
const playwright = dirname(createRequire(import.meta.url).resolve('playwright-core/package.json'));
const packages = await readdir(join(root, 'packages'));

/** @type {import('esbuild').BuildOptions} */
const shared = {
  absWorkingDir: root,
  bundle: true,
  logLevel: 'warning',
  tsconfig: 'tsconfig.base.json',
  define: { TABHOLD_VERSION: JSON.stringify(version), TABHOLD_BUILD: JSON.stringify(await hashOfSource()) },
  // An installed copy has no workspace links.
  alias: Object.fromEntries(packages.map((name) => [`@tabhold/${name}`, `./packages/${name}/src`])),
};
/** @type {import('esbuild').BuildOptions} */
const forNode = {
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  // One comment that is not ASCII makes V8 hold the whole source at two bytes a character. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'external',
  external: await readJson('bin/unbundled.json'),
};
/** @type {import('esbuild').BuildOptions} */
const forBrowser = { target: 'chrome116', format: 'iife', jsx: 'automatic', jsxImportSource: 'preact' };

/** A script that the daemon carries as text, and runs in the browser. @param {string} entry */
async function embedded(entry) {
  const script = { entryPoints: [entry], minify: true, globalName: 'tabhold', write: false };
  return JSON.stringify((await build({ ...shared, ...forBrowser, ...script })).outputFiles?.[0]?.text);
}
const scripts = {
  KEEPER_SOURCE: await embedded('apps/keeper/src/main.ts'),
  EXPOSURE_SOURCE: await embedded('apps/exposure/src/main.ts'),
};

/** @type {[output: string, entry: string, options: import('esbuild').BuildOptions][]} */
const bundles = [
  // The command runs this one as a script, which has no `import()`.
  ['cli.js', 'apps/cli/src/main.ts', { ...forNode, supported: { 'dynamic-import': false } }],
  ['library.js', 'packages/client/src/library/main.ts', forNode],
  ['mcp.js', 'apps/cli/src/mcp/main.ts', forNode],
  ['daemon.js', 'apps/daemon/src/main.ts', { ...forNode, define: { ...shared.define, ...scripts } }],
  ['executor.js', 'apps/executor/src/main.ts', forNode],
  ['engine/engine.js', 'apps/engine/src/main.ts', { ...forBrowser, minify: true, legalComments: 'external' }],
  ['dashboard/app.js', 'apps/dashboard/src/main.tsx', { ...forBrowser, minify: true }],
  ['extension/worker.js', 'apps/extension/src/worker.ts', forBrowser],
  ['extension/popup.js', 'apps/extension/src/popup.ts', forBrowser],
  ['extension/pair.js', 'apps/extension/src/pair.ts', forBrowser],
];
/** @type {[output: string, from: string][]} */
const assets = [
  ['dashboard', 'apps/dashboard/public'],
  ['extension', 'apps/extension/public'],
  ['engine/playwright-core/package.json', join(playwright, 'package.json')],
  ['engine/playwright-core/browsers.json', join(playwright, 'browsers.json')],
  ['engine/playwright-core/lib/webp_codec.wasm', join(playwright, 'lib/webp_codec.wasm')],
];

const dist = resolve(process.argv[2] ?? join(root, 'dist'));
await mkdir(dirname(dist), { recursive: true });
const draft = await mkdtemp(`${dist}-`);
try {
  // First and in turn: `cp` fails if a build makes the same folder at the same moment.
  for (const [output, from] of assets) await cp(resolve(root, from), join(draft, output), { recursive: true });
  // Every build has to end before the draft can be removed.
  const builds = await Promise.allSettled(
    bundles.map(([output, entry, options]) =>
      build({ ...shared, ...options, entryPoints: [entry], outfile: join(draft, output) }),
    ),
  );
  for (const outcome of builds) if (outcome.status === 'rejected') throw outcome.reason;
  await writeEngineCore();
  await writeCliImage();
  await publish();
} finally {
  await rm(draft, { recursive: true, force: true });
}

/**
 * Playwright as an engine runs it. This crosses the link before a first run, so the modules for other jobs go. Each name
 * that the rest takes from them is left to the engine's `require`, whose stand-ins throw when used. A browser type's own
 * module stays, as every server makes one of each.
 */
async function writeEngineCore() {
  const unused =
    /^\/\/ packages\/playwright-core\/src\/(tools\/|cli\/|remote\/|server\/(registry\/nativeDeps|(webkit|firefox|bidi)\/(?!(webkit|firefox|bidiChromium|bidiFirefox)\.ts)))/;
  const modules = (await readFile(join(playwright, 'lib/coreBundle.js'), 'utf8')).split(/^(?=\/\/ packages\/)/m);
  const standInsFor = (/** @type {string} */ text) =>
    [...text.matchAll(/^(?:var ([\w$, ]+)|(?:async )?function\*? ([\w$]+))/gm)]
      .flatMap(([, variables, name]) => (variables ?? name)?.match(/[\w$]+/g) ?? [])
      .map((name) => `var ${name} = /* @__PURE__ */ require("Playwright's ${name}");\n`)
      .join('');
  const source = modules.map((text) => (unused.test(text) ? standInsFor(text) : text)).join('');
  // Only the white space goes: Playwright sends the text of its own functions to pages, and goes by its classes' names.
  const { code } = await transform(source, { minifyWhitespace: true, treeShaking: true, legalComments: 'eof' });
  await writeFile(join(draft, 'engine/playwright-core/lib/coreBundle.js'), code);
}

/** Of what is published, so that a checkout and an installed copy agree. */
async function hashOfSource() {
  const hash = createHash('sha256');
  for (const group of ['apps', 'packages']) {
    for (const name of (await readdir(join(root, group))).sort()) {
      const folder = join(root, group, name, 'src');
      const paths = await readdir(folder, { recursive: true }).catch(() => []);
      const sources = paths.filter((path) => /(?<!\.test)\.tsx?$/.test(path)).sort();
      for (const bytes of await Promise.all(sources.map((path) => readFile(join(folder, path))))) hash.update(bytes);
    }
  }
  return hash.digest('hex').slice(0, 12);
}

/**
 * Spares each command the compiling. Source and bytecode share a file because V8 matches them by length alone, and would
 * run the bytecode of an older build.
 */
async function writeCliImage() {
  const source = `(function (require, __filename, __dirname) {${await readFile(join(draft, 'cli.js'), 'utf8')}\n})`;
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename: join(dist, 'cli.js') });
  // V8 refuses bytecode that was saved under other flags.
  setFlagsFromString('--lazy');
  await writeFile(join(draft, 'cli.image'), [`${source}\0`, script.createCachedData()]);
}

/**
 * Moves the draft into place file by file, so that a running daemon or a build beside this one never finds a file missing
 * or half written. The image goes last: its presence says that the rest is there. Modes ignore the umask, since root may
 * build what others will run.
 */
async function publish() {
  const paths = (await readdir(draft, { recursive: true })).filter((path) => path !== 'cli.image').sort();
  for (const path of ['.', ...paths, 'cli.image']) {
    const isFolder = (await stat(join(draft, path))).isDirectory();
    if (isFolder) {
      if (await mkdir(join(dist, path), { recursive: true })) await chmod(join(dist, path), 0o755);
    } else {
      await chmod(join(draft, path), 0o644);
      await rename(join(draft, path), join(dist, path));
    }
  }
}
