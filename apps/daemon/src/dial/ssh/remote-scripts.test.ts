import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { NAMES } from '../launch/find-chromium.ts';
import { flagsFor } from '../launch/flags.ts';
import { joinScript, leaveScript, readOutcome, startScript } from './remote-scripts.ts';

const BROWSER = `#!/bin/sh
[ "$1" = --version ] && exit
printf '%s\\n' "$@" >> "$TMPDIR/arguments"
echo 'DevTools listening on ws://127.0.0.1/devtools/browser/x'
for second in 1 2 3 4 5 6 7 8 9; do sleep 1; done`;

/** A host whose `curl` lists the tabs in a file. */
function createHost() {
  const folder = mkdtempSync(join(tmpdir(), 'a host '));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'chromium'), '#!/bin/sh\necho Install the snap; exit 1', { mode: 0o755 });
  writeFileSync(join(folder, 'chromium-browser'), BROWSER, { mode: 0o755 });
  writeFileSync(join(folder, 'curl'), '#!/bin/sh\necho "$TABS"', { mode: 0o755 });
  const env = { PATH: `${folder}:${process.env.PATH}`, TMPDIR: folder, HOME: folder, TABS: '' };
  const run = (input) => readOutcome(execFileSync('sh', { input, env, encoding: 'utf8' }))?.word;
  const name = `tabhold-${randomUUID()}`;
  const [first, second] = ['one', 'two'].map((instanceId) => ({ name, port: 9333, instanceId, browserId: 'b' }));
  return { folder, env, run, name, first, second };
}

test('the first browser on PATH that runs is started once however often it is asked for, and leaves nothing', () => {
  const { folder, run, name, first } = createHost();
  const outcomes = [startScript, startScript, leaveScript, leaveScript].map((script) => run(script(first)));
  expect(outcomes).toEqual(['listening', 'listening', 'ended', 'ended']);
  expect(readFileSync(join(folder, 'arguments'), 'utf8').trim().split('\n')).toEqual([
    ...flagsFor({ headed: false }),
    '--enable-automation',
    '--remote-debugging-port=9333',
    `--user-data-dir=${folder}/${name}/profile`,
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ]);
  expect(readdirSync(folder).sort()).toEqual(['arguments', 'chromium', 'chromium-browser', 'curl']);
});

test.each([
  'Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge',
  'Applications/Brave Browser.app/Contents/MacOS/Brave Browser',
  'Library/Caches/ms-playwright/chromium-1200/chrome-mac-arm64/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing',
])('a Mac with no other browser than ~/%s has one', (path) => {
  const { folder, run, first } = createHost();
  for (const name of NAMES) writeFileSync(join(folder, name), '#!/bin/sh\nexit 1', { mode: 0o755 });
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), BROWSER, { mode: 0o755 });
  // What this machine has in its own folders does not count.
  const script = startScript(first).replace(/ '\/(opt|snap|Applications)\/[^']*'/g, '');
  expect([script, leaveScript(first)].map(run)).toEqual(['listening', 'ended']);
});

test.each(['itself', 'by a wrapper'])('a snap that is run %s has its profile where it can be removed', (how) => {
  const { folder, env, run, name, first } = createHost();
  const command = join(folder, 'snap/bin/chromium');
  mkdirSync(dirname(command), { recursive: true });
  writeFileSync(join(folder, 'snap/snap'), BROWSER, { mode: 0o755 });
  symlinkSync('../snap', command);
  if (how === 'itself') env.PATH = `${dirname(command)}:${env.PATH}`;
  else writeFileSync(join(folder, 'chromium'), `#!/bin/sh\nexec '${command}' "$@"`);
  const common = join(folder, 'snap/chromium/common');

  expect([startScript(first), startScript(first)].map(run)).toEqual(['listening', 'listening']);
  expect(readFileSync(join(folder, 'arguments'), 'utf8')).toContain(`--user-data-dir=${common}/${name}/profile\n`);
  expect(run(leaveScript(first))).toBe('ended');
  expect([...readdirSync(common), ...readdirSync(folder)]).not.toContain(name);
});

test("the last user to leave ends it, and waits for another daemon's keeper but not for its own", () => {
  const { env, run, first, second } = createHost();
  const outcomes = [startScript(first), joinScript(second), leaveScript(first), leaveScript(first)].map(run);
  expect(outcomes).toEqual(['listening', 'joined', 'shared', 'shared']);
  env.TABS = '   "url": "about:blank#tabhold-keeper-three-1a2b",';
  expect([leaveScript(second), leaveScript(first)].map(run)).toEqual(['visited', 'shared']);
  env.TABS = '   "url": "about:blank#tabhold-keeper-two-1a2b",';
  expect([leaveScript(second), joinScript(first)].map(run)).toEqual(['ended', 'absent']);
});
