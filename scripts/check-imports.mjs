// Part of the lint: imports point down the table in docs/architecture.md, and never in a circle. Types count too.

import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';

/** @type {Record<string, string[]>} What each folder may import beside itself and libraries. `node` is Node's built-ins. */
const MAY_IMPORT = {
  'apps/daemon': ['node', 'broker', 'channel', 'client', 'liveness', 'protocol', 'read-ahead'],
  'apps/cli': ['node', 'client', 'protocol'],
  'apps/executor': ['node', 'playwright', 'protocol'],
  'apps/keeper': ['broker', 'channel', 'protocol', 'read-ahead'],
  'apps/engine': ['playwright', 'protocol'],
  'apps/exposure': ['protocol'],
  'apps/dashboard': ['protocol'],
  'apps/extension': ['liveness', 'protocol'],
  'packages/broker': ['protocol'],
  'packages/channel': ['liveness', 'protocol'],
  'packages/client': ['node', 'protocol'],
  'packages/liveness': ['protocol'],
  'packages/playwright': ['protocol'],
  'packages/protocol': [],
  'packages/read-ahead': ['channel', 'protocol'],
};
/** The daemon's folders, from top to bottom. */
const DAEMON_ORDER =
  'process http dashboard metrics doctor timeline runs facade engines extension restore logins read-ahead raw proxy interception settings exposure attached sessions files browsers link dial server websocket store host'.split(
    ' ',
  );

const root = process.argv[2] ?? '.';
/** @type {string[]} */
const problems = [];
/** @type {Map<string, Map<string, string>>} From a file or folder to its siblings, each with one import that leads there. */
const edges = new Map();

for (const path of ['apps', 'packages'].flatMap(sourcesIn)) {
  const text = readFileSync(`${root}/${path}`, 'utf8');
  for (const [, specifier = ''] of text.matchAll(/(?:^(?:import|export|\}).* from |^import |\bimport\()'([^']+)'/gm)) {
    check(path, specifier);
  }
}
for (const start of edges.keys()) {
  const cycle = findWay(start, start, new Set());
  if (cycle) problems.push(`${start} imports itself in a circle:\n  ${cycle.join('\n  ')}`);
}
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;

/** @param {string} group */
function sourcesIn(group) {
  return readdirSync(`${root}/${group}`).flatMap((name) =>
    readdirSync(`${root}/${group}/${name}/src`, { recursive: true, encoding: 'utf8' })
      .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
      .map((file) => `${group}/${name}/src/${file.replaceAll('\\', '/')}`),
  );
}

/** @param {string} path @param {string} specifier */
function check(path, specifier) {
  const what = `${path} imports ${specifier}`;
  const from = path.split('/');
  if (!specifier.startsWith('.')) {
    const needed = isBuiltin(specifier) ? 'node' : /^@tabhold\/([^/]+)/.exec(specifier)?.[1];
    if (needed && !MAY_IMPORT[`${from[0]}/${from[1]}`]?.includes(needed)) problems.push(`${what}, against the table`);
    return;
  }
  const to = posix.join(path, '..', specifier).split('/');
  const depth = from.findIndex((name, at) => name !== to[at]);
  if (depth < 3) return void problems.push(`${what}, which is outside its own source`);
  if (from[1] === 'daemon' && depth === 3 && from.length > 4) {
    const [own = -1, other = -1] = [from, to].map((parts) => DAEMON_ORDER.indexOf(parts[3] ?? ''));
    if (own === -1 || other < own) problems.push(`${what}, against the order of the daemon's folders`);
  }
  // Between siblings, so that the one rule finds circles of files and of folders.
  const [importer = '', imported = ''] = [from, to].map((parts) => parts.slice(0, depth + 1).join('/'));
  edges.set(importer, (edges.get(importer) ?? new Map()).set(imported, what));
}

/** @param {string} from @param {string} goal @param {Set<string>} seen @returns {string[] | undefined} */
function findWay(from, goal, seen) {
  for (const [next, what] of edges.get(from) ?? []) {
    if (next === goal) return [what];
    const rest = seen.has(next) ? undefined : findWay(next, goal, seen.add(next));
    if (rest) return [what, ...rest];
  }
  return undefined;
}
