import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { playwrightsAt, playwrightsOfCaller } from './find.ts';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'tabhold find ü ')));
const at = (path: string) => join(root, path);
const DRIVER = 'site-packages/playwright/driver/package';

function write(path: string, content = ''): void {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), content, { mode: 0o755 });
}

beforeAll(() => {
  const cores = {
    'node/node_modules/playwright-core': '1.66.0',
    'node/node_modules/@playwright/cli/node_modules/playwright-core': '1.64.0-alpha-1',
    [`python/.venv/lib/python3.13/${DRIVER}`]: '1.62.0',
    [`windows/Lib/${DRIVER}`]: '1.63.0',
    [`pyenv/${DRIVER}`]: '1.61.0',
    'conda/lib/node_modules/playwright/node_modules/playwright-core': '1.67.0',
    'conda-windows/Library/share/playwright/node_modules/playwright-core': '1.68.0',
    'dotnet/bin/Debug/net8.0/.playwright/package': '1.65.0',
  };
  for (const [folder, version] of Object.entries(cores)) {
    write(`${folder}/package.json`, JSON.stringify({ name: 'playwright-core', version }));
  }
  write('node/node_modules/@playwright/cli/package.json', '{ "name": "@playwright/cli" }');
  write('broken/node_modules/playwright-core/package.json', '{');
  const files = ['node/node_modules/@playwright/cli/cli.js', 'node/empty-venv/pyvenv.cfg', 'python/tests/test_a.py'];
  for (const file of [...files, 'python/.venv/bin/pytest', 'windows/Scripts/python.exe']) write(file);
  write('path/python', `#!/bin/sh\nprintf '\\n/nowhere\\n%s' '${at('pyenv/site-packages')}'`);
  write('conda/bin/python3', `#!/bin/sh\nprintf '/nowhere\\n%s' '${at('conda')}'`);
  symlinkSync(at('path/python'), at('python/.venv/bin/python'));
  symlinkSync(at('node/node_modules/@playwright/cli/cli.js'), at('path/playwright-cli'));
});

afterEach(() => void vi.unstubAllEnvs().restoreAllMocks());
afterAll(() => rmSync(root, { recursive: true }));

test.each([
  ['node', '1.66.0 1.64.0-alpha-1'],
  ['node/node_modules/', '1.66.0 1.64.0-alpha-1'],
  ['node/node_modules/playwright-core', '1.66.0'],
  ['node/node_modules/playwright-core/package.json', '1.66.0'],
  ['node/node_modules/@playwright/cli', '1.64.0-alpha-1'],
  ['path/playwright-cli', '1.64.0-alpha-1'],
  ['python', '1.62.0'],
  ['python/.venv/', '1.62.0'],
  ['python/.venv/bin/python', '1.62.0'],
  ['python/.venv/bin/pytest', '1.62.0'],
  ...['', '/playwright', '/playwright/driver', '/playwright/driver/package'].map((rest) => [
    `pyenv/site-packages${rest}`,
    '1.61.0',
  ]),
  ['windows/Scripts/python.exe', '1.63.0'],
  ...['', '/bin/Debug/net8.0', '/bin/Debug/net8.0/.playwright'].map((rest) => [`dotnet${rest}`, '1.65.0']),
  ['conda', '1.67.0'],
  ['conda-windows', '1.68.0'],
  ['node/empty-venv', ''],
  ['broken', ''],
])('the path %s names "%s"', (path, versions) => {
  const found = playwrightsAt(at(path));
  expect(found.map(({ version }) => version).join(' ')).toBe(versions);
});

test.each([
  { folder: 'python/tests', env: {}, versions: '1.62.0' },
  { folder: 'node', env: { VIRTUAL_ENV: at('python/.venv') }, versions: '1.66.0 1.64.0-alpha-1 1.62.0' },
  { folder: 'broken', env: { CONDA_PREFIX: at('windows') }, versions: '1.63.0' },
  { folder: 'broken', env: { PATH: at('path') }, versions: '1.61.0' },
  { folder: 'broken', env: { CONDA_PREFIX: at('conda') }, versions: '1.67.0' },
  { folder: 'broken', env: { PATH: at('conda/bin') }, versions: '1.67.0' },
  { folder: 'broken', env: {}, versions: '' },
])('a caller in $folder with $env has "$versions"', async ({ folder, env, versions }) => {
  vi.spyOn(process, 'cwd').mockReturnValue(at(folder));
  for (const [name, value] of Object.entries({ VIRTUAL_ENV: '', CONDA_PREFIX: '', PATH: root, ...env })) {
    vi.stubEnv(name, value);
  }
  expect((await playwrightsOfCaller()).map(({ version }) => version).join(' ')).toBe(versions);
});
