import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { freePort } from '../support/ports.ts';
import { Program } from '../support/program.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';

let tabhold: Tabhold;

beforeAll(async () => {
  tabhold = await createTabhold();
  writeFileSync(join(tabhold.folder, 'legacy.js'), Buffer.from('1;\n"caf\xe9"', 'latin1'));
});

test.each([
  ['sesion list', /Unknown command 'sesion'/, /Did you mean session\?/],
  ['stop', /Unknown command 'stop'/, /`tabhold daemon stop`/],
  ['session new --isolate', /Unknown option '--isolate'/, /--isolated/],
  ['session new --atach=http://me:marker@host', /^Unknown option '--atach'\.$/, /./],
  ['session new --header marker', /^--header takes a name/, /Authorization/],
  ['session end', /Say which session/, /session list/],
  ['exec -e 1 --timeout 30', /"30" is not a duration/, /500ms, 30s/],
  ['exec -e 1 --session=', /empty string/, /session list/],
  ['exec -f missing.js', /missing\.js: no such file/, /path/],
  ['exec -f legacy.js', /legacy\.js is not valid UTF-8 on line 2/, /UTF-8/],
  ['exec', /The script is empty/, /-e "code"/],
  ['cdp Page.navigate {url:marker}', /not a JSON object/, /single quotes/],
  ['session set --viewport big', /not a viewport/, /1280x720/],
  ['screenshot page.gif', /cannot be a \.gif/, /\.png/],
  ['status --daemon http://me:marker@127.0.0.1:PORT', /no credentials/, /TABHOLD_TOKEN/],
])('`%s` is refused with its cause and a fix, and starts nothing', async (line, message, fix) => {
  const error = await tabhold.error(...line.replace('PORT', String(tabhold.port)).split(' '));
  expect(error).toEqual({
    exit: 2,
    code: 'usage',
    message: expect.stringMatching(message),
    fix: expect.stringMatching(fix),
    retryable: false,
  });
  expect(JSON.stringify(error)).not.toContain('marker');
  expect(existsSync(tabhold.home)).toBe(false);
});

test('status never starts the daemon, and without --json says so on stderr', async () => {
  expect(await tabhold.run('status')).toMatchObject({
    code: 3,
    stdout: '',
    stderr: expect.stringMatching(/^error \(daemon_unreachable\): The daemon is not running\.\nfix: /),
  });
  expect(existsSync(tabhold.home)).toBe(false);
});

test('a daemon elsewhere that is down, or has no token, is not replaced by a local one', async () => {
  const env = { TABHOLD_DAEMON: `http://127.0.0.1:${await freePort()}` };
  expect(await tabhold.error('session', 'new', { env })).toMatchObject({ exit: 3, code: 'unauthorized' });
  expect(await tabhold.error('exec', '-e', '1', { env: { ...env, TABHOLD_TOKEN: 'token' } })).toMatchObject({
    exit: 3,
    code: 'daemon_unreachable',
    retryable: true,
  });
  expect(existsSync(tabhold.home)).toBe(false);
});

test('bash completes commands, options and their choices', async () => {
  const script = `
    tabhold() { "$NODE" "$BIN" "$@"; }
    eval "$(tabhold completion bash)"
    try() { COMP_WORDS=(tabhold "$@"); COMP_CWORD=$#; _tabhold; echo "\${COMPREPLY[*]}"; }
    try sess; try session new --pi; try session new --link ''`;
  const [NODE, BIN] = tabhold.command;
  const { stdout } = await new Program(['bash', '-c', script], { env: { ...tabhold.env, NODE, BIN } }).done;
  expect(stdout).toBe('session\n--pipeline-input\nauto keeper direct\n');
});
