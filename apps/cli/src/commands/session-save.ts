import { absolutePath } from '@tabhold/client/paths';
import { saveSession } from '@tabhold/client/sessions';
import { plural } from '@tabhold/protocol/amounts';
import type { SaveRequest } from '@tabhold/protocol/api/logins';
import { TabholdError } from '@tabhold/protocol/errors';
import { type Command, Option } from 'commander';
import { repeated } from '../option-values.ts';
import { print, warn } from '../terminal/output.ts';
import { action, command, type Invocation, sessionOption } from './define.ts';

export function addSessionSave(session: Command): void {
  const allSites = new Option('--all-sites', 'in a shared profile, also the sites that the session has not visited');
  command(session, 'save [session] [file]', "write a session's logins and tabs to a file, for --state", [
    'session save login.json',
    'session save shop login.json --domain example.com',
  ])
    .usage('[options] [session] <file>')
    .addOption(sessionOption())
    .option('--domain <domain>', 'only this domain and its subdomains; repeatable', repeated)
    .addOption(allSites.conflicts('domain'))
    .action(action(save));
}

async function save(call: Invocation<{ domain?: string[]; allSites?: boolean }>): Promise<void> {
  const { api, args, options } = call;
  const given = args.at(-1);
  if (given === undefined || given === '-') {
    throw new TabholdError('usage', 'Say which file to write.', { fix: 'Run `tabhold session save login.json`.' });
  }
  const file = absolutePath(given);
  const session = call.session(args.at(-2));
  const body: SaveRequest = { domains: options.domain, allSites: options.allSites };
  const { state, notices, lost } = await saveSession(api, session, file, body);
  notices.forEach(warn);
  const [cookies, origins, tabs] = [state.cookies.length, state.origins.length, state.tabs.length];
  await call.show({ file, cookies, origins, tabs, notices, lost }, () =>
    print(
      `Saved ${plural(cookies, 'cookie')}, the storage of ${plural(origins, 'origin')} and ${plural(tabs, 'tab')} to ${given}.`,
    ),
  );
}
