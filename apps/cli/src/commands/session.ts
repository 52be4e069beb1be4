import { existsSync } from 'node:fs';
import { sessionPath } from '@tabhold/client/api';
import { withReachableUrl } from '@tabhold/client/sessions';
import { plural } from '@tabhold/protocol/amounts';
import type { ResetSession } from '@tabhold/protocol/api/runs';
import type { EndedSession, SessionView } from '@tabhold/protocol/api/sessions';
import { TabholdError } from '@tabhold/protocol/errors';
import { type Command, Option } from 'commander';
import { hint, print, warn } from '../terminal/output.ts';
import { action, command, type Invocation, sessionOption } from './define.ts';
import { addSessionLoad } from './session-load.ts';
import { addSessionNew } from './session-new.ts';
import { addSessionRestore } from './session-restore.ts';
import { addSessionSave } from './session-save.ts';
import { addSessionSet } from './session-set.ts';

export function addSessionCommands(program: Command): void {
  const session = command(program, 'session', 'make, inspect and end sessions', [
    'session new --attach 9222',
    'session list',
    'session end k3f9',
  ]);
  addSessionNew(session);
  command(session, 'list', 'list the sessions', ['session list', "tabhold session list --json | jq -r '.[].id'"])
    .alias('ls')
    .action(action(list));
  command(session, 'show [session]', 'show a session and its tabs', ['session show k3f9'])
    .addOption(sessionOption())
    .action(action(show));
  command(session, 'url [session]', 'print the URL that Playwright and Puppeteer connect to', [
    'session url k3f9',
    'npx @playwright/mcp --cdp-endpoint "$(tabhold session url k3f9)"',
    'PW_TEST_CONNECT_WS_ENDPOINT="$(tabhold session url k3f9 --playwright)" npx playwright test',
    'session url k3f9 --playwright ~/shop/.venv',
  ])
    .addOption(sessionOption())
    .option('--http', 'the discovery form, for tools that ask for /json/version')
    .addOption(
      new Option(
        '--playwright [path]',
        "the URL for chromium.connect, with the Playwright at that path (default: your project's)",
      ).conflicts('http'),
    )
    .addOption(
      new Option('--query', 'with the secret in the query, for chromedp and pydoll').conflicts(['http', 'playwright']),
    )
    .action(action(url));
  addSessionSet(session);
  addSessionRestore(session);
  addSessionSave(session);
  addSessionLoad(session);
  command(session, 'reset [session]', 'start a fresh executor; the tabs stay', ['session reset k3f9'])
    .addOption(sessionOption())
    .action(action(reset));
  command(session, 'end [session]', 'end a session, and close the tabs that it opened', [
    'session end k3f9',
    'session end shop --keep-tabs',
  ])
    .addOption(sessionOption('its id or name (default: TABHOLD_SESSION)'))
    .option('--keep-tabs', 'leave its tabs open')
    .action(action(end));
  command(session, 'prune', 'end the sessions whose browser or tabs are gone', ['session prune'])
    .option('--keep-tabs', 'leave any tabs of theirs open')
    .action(action(prune));
}

async function list(call: Invocation): Promise<void> {
  const sessions = (await call.api.get<SessionView[]>('/v1/sessions')).map((each) => withReachableUrl(call.api, each));
  await call.show(sessions, async () => {
    if (sessions.length === 0) hint('No sessions. Make one with `tabhold session new`.');
    else print(...(await import('../views/sessions.ts')).sessionTable(sessions));
  });
}

async function show(call: Invocation): Promise<void> {
  const session = await named(call);
  await call.show(session, async () => print(...(await import('../views/sessions.ts')).sessionDetail(session)));
}

async function url(call: Invocation<{ http?: boolean; playwright?: true | string; query?: boolean }>): Promise<void> {
  const { playwright } = call.options;
  if (playwright !== undefined) return playwrightUrl(call, playwright === true ? undefined : playwright);
  const { id, cdpUrl } = await named(call);
  let url = cdpUrl;
  if (call.options.http) url = cdpUrl.replace(/^ws/, 'http');
  if (call.options.query) url = cdpUrl.replace(/\/cdp\/([^/]+)$/, `/devtools/browser/${id}?secret=$1`);
  await call.show({ url }, () => print(url));
}

async function playwrightUrl(call: Invocation, value: string | undefined): Promise<void> {
  const { hostPlaywrights } = await import('@tabhold/client/playwright/host');
  const [session, path] = (await namesSession(call, value)) ? [value, undefined] : [call.args[0], value];
  const hosted = await hostPlaywrights(call.api, call.session(session), path);
  await call.show(hosted, () => {
    for (const { version, folder } of hosted.found) hint(`For Playwright ${version}, found in ${folder}.`);
    hosted.notices.forEach(warn);
    print(hosted.url);
  });
}

/** In `session url --playwright shop`, the word is a session's, unless only a folder has that name. */
async function namesSession(call: Invocation, word: string | undefined): Promise<boolean> {
  if (word === undefined || /^([.~]|$)|[\\/]/.test(word) || (call.args[0] ?? call.options.session) !== undefined)
    return false;
  if (!existsSync(word)) return true;
  return call.api.get(sessionPath(word)).then(
    () => true,
    (error) => (error.code === 'session_not_found' ? false : Promise.reject(error)),
  );
}

async function reset(call: Invocation): Promise<void> {
  const path = sessionPath(call.session(call.args[0]), '/reset');
  const done = await call.api.call<ResetSession>({
    method: 'POST',
    path,
    waitingFor: 'Waiting for the executor to stop',
  });
  const cancelled = done.cancelled.length === 0 ? '' : `, and cancelled ${plural(done.cancelled.length, 'run')}`;
  await call.show(done, () => {
    print(`Reset session ${done.id}${cancelled}.`);
    done.notices.forEach(warn);
  });
}

async function end(call: Invocation<{ keepTabs?: boolean }>): Promise<void> {
  const session = call.session(call.args[0]);
  if (session === undefined) {
    throw new TabholdError('usage', 'Say which session to end.', { fix: 'Find its id with `tabhold session list`.' });
  }
  const ended = await call.api.call<EndedSession>({
    method: 'DELETE',
    path: sessionPath(session),
    query: { keepTabs: call.options.keepTabs },
    waitingFor: 'Waiting for its tabs to close',
  });
  ended.notices.forEach(warn);
  await call.show(ended, () => print(endedLine(ended)));
}

async function prune(call: Invocation<{ keepTabs?: boolean }>): Promise<void> {
  const query = { keepTabs: call.options.keepTabs };
  const ended = await call.api.call<EndedSession[]>({ method: 'POST', path: '/v1/sessions/prune', query });
  ended.flatMap(({ notices }) => notices).forEach(warn);
  await call.show(ended, () => (ended.length === 0 ? hint('Nothing to prune.') : print(...ended.map(endedLine))));
}

async function named(call: Invocation): Promise<SessionView> {
  return withReachableUrl(call.api, await call.api.get<SessionView>(sessionPath(call.session(call.args[0]))));
}

function endedLine({ id }: EndedSession): string {
  return `Ended session ${id}.`;
}
