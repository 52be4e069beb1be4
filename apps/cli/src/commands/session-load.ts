import { loadSession } from '@tabhold/client/sessions';
import { readStateFile } from '@tabhold/client/state-file';
import { plural } from '@tabhold/protocol/amounts';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Command } from 'commander';
import { print, warn } from '../terminal/output.ts';
import { action, command, type Invocation, sessionOption } from './define.ts';

export function addSessionLoad(session: Command): void {
  command(session, 'load [session] [file]', "put a file's logins and tabs into a session that is there", [
    'session load login.json',
    'session load shop cookies.txt',
  ])
    .usage('[options] [session] <file>')
    .addOption(sessionOption())
    .action(action(load));
}

async function load(call: Invocation<object>): Promise<void> {
  const { api, args } = call;
  const file = args.at(-1);
  if (file === undefined || file === '-') {
    throw new TabholdError('usage', 'Say which file to load.', { fix: 'Run `tabhold session load login.json`.' });
  }
  const outcome = await loadSession(api, call.session(args.at(-2)), await readStateFile(file));
  const { cookies, origins, tabs } = outcome.loaded;
  outcome.notices.forEach(warn);
  await call.show(outcome, () =>
    print(
      `Loaded ${plural(cookies, 'cookie')}, the storage of ${plural(origins, 'origin')} and ${plural(tabs, 'tab')} from ${file}.`,
    ),
  );
}
