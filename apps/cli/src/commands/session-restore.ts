import { sessionPath } from '@tabhold/client/api';
import { endpointFor } from '@tabhold/client/paths';
import { withReachableUrl } from '@tabhold/client/sessions';
import { readStateFile } from '@tabhold/client/state-file';
import { plural } from '@tabhold/protocol/amounts';
import type { MoveSession, RestoredSession, RestoreSession } from '@tabhold/protocol/api/restore';
import { type Command, Option } from 'commander';
import { header } from '../option-values.ts';
import { print, warn } from '../terminal/output.ts';
import { action, command, type Invocation, sessionOption } from './define.ts';
import { type CommandOptions, withCommands } from './provider-options.ts';

type MoveOptions = Pick<MoveSession, 'attach' | 'launch' | 'headed' | 'link' | 'force'> &
  CommandOptions & { header?: Record<string, string> };

export function addSessionRestore(session: Command): void {
  command(session, 'restore [session]', 'put a session whose browser is gone on the next one', [
    'session restore shop',
    'session restore shop --state shop.json',
  ])
    .addOption(sessionOption())
    .option('--state <file>', "bring it back with these saved logins, in place of its checkpoint's")
    .action(action(restore));
  command(session, 'move [session]', 'move a session, with its tabs and logins, to another browser', [
    'session move shop --headed',
    'session move shop --attach gpu-box:9222',
    'session move shop',
  ])
    .addOption(sessionOption())
    .option('--force', 'move it although something that it stores cannot be taken along')
    .optionsGroup('Where to (default: launch a headless Chromium):')
    .option('--attach <endpoint>', 'a running one: port, URL, ssh://host, profile folder or `chrome`')
    .option('--launch', 'with ssh://, start a headless Chromium there if none answers')
    .option('--header <header>', "'Name: value', sent to that endpoint only; repeatable", header('--header'))
    .option('--attach-command <command>', 'a shell command that makes one, and prints its endpoint')
    .option('--refresh-command <command>', 'prints fresh credentials when a redial is refused')
    .option('--release-command <command>', 'ends that browser after its last session')
    .option('--headed', 'launch it with a window')
    .addOption(new Option('--link <mode>', 'auto by default').choices(['auto', 'keeper', 'direct']))
    .action(action(move));
}

async function restore(call: Invocation<{ state?: string }>): Promise<void> {
  const { state } = call.options;
  return relocate(call, 'restore', { state: state === undefined ? undefined : await readStateFile(state) });
}

function move(call: Invocation<MoveOptions>): Promise<void> {
  const { attach, launch, commands, header: headers, headed, link, force } = withCommands(call.api, call.options);
  const endpoint = attach === undefined ? undefined : endpointFor(call.api, attach);
  return relocate(call, 'move', { attach: endpoint, launch, commands, headers, headed, link, force });
}

async function relocate(call: Invocation, verb: 'restore' | 'move', body: MoveSession | RestoreSession): Promise<void> {
  const { notices, ...session } = withReachableUrl(
    call.api,
    await call.api.call<RestoredSession>({
      method: 'POST',
      path: sessionPath(call.session(call.args[0]), `/${verb}`),
      body,
      repeatable: true,
      waitingFor: 'Waiting for the browser and the tabs',
    }),
  );
  notices.forEach(warn);
  const { id, restoration, tabs, browserId } = session;
  const done = `${verb === 'move' ? 'Moved' : 'Restored'} session ${id}, with ${plural(tabs.length, 'new tab')}.`;
  await call.show(session, () => print(restoration ? done : `Session ${id} stays on browser ${browserId}.`));
}
