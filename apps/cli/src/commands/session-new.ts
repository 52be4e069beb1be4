import { absolutePath, endpointFor } from '@tabhold/client/paths';
import { createSession } from '@tabhold/client/sessions';
import { readStateFile } from '@tabhold/client/state-file';
import type { NewSession, Settings } from '@tabhold/protocol/api/sessions';
import { type Command, Option } from 'commander';
import { header, wholeNumber } from '../option-values.ts';
import { hint, print, warn } from '../terminal/output.ts';
import { action, command, type Invocation } from './define.ts';
import { launchOption, launchRequest } from './launch-options.ts';
import { type CommandOptions, ttlMsOf, withCommands } from './provider-options.ts';
import { type SettingFlags, withSettingOptions, withSettings } from './setting-options.ts';

type Options = Omit<NewSession, 'headers' | keyof Settings> &
  SettingFlags &
  CommandOptions & { cdp?: string; header?: Record<string, string>; ttl?: string };

export function addSessionNew(session: Command): void {
  const making = command(session, 'new', 'make a session with one blank tab, and print its id', [
    'id=$(tabhold session new)',
    'session new --attach http://gpu-box:9222 --name shop --reuse',
    'session new --attach ssh://me@gpu-box --launch --expose 5173',
    'session new --attach chrome --tab github.com',
    'session new --headed --profile ~/.work-profile',
    'session new --backend extension',
  ])
    .optionsGroup('Which browser (default: launch a headless Chromium):')
    .option('--attach <endpoint>', 'a running one: port, URL, ssh://host, profile folder or `chrome`')
    .option('--launch', 'with ssh://, start a headless Chromium there if none answers')
    .addOption(new Option('--cdp <endpoint>', 'the same as --attach').conflicts('attach'))
    .option('--header <header>', "'Name: value', sent to that endpoint only; repeatable", header('--header'))
    .option('--attach-command <command>', 'a shell command that makes one, and prints its endpoint')
    .option('--refresh-command <command>', 'prints fresh credentials when a redial is refused')
    .option('--release-command <command>', 'ends that browser after its last session')
    .addOption(new Option('--backend <backend>', 'cdp by default').choices(['cdp', 'extension']))
    .option('--browser <id>', 'which paired browser, with the extension backend')
    .option('--headed', 'launch it with a window')
    .option('--profile <dir>', 'launch it with this profile, whose logins are kept')
    .addOption(launchOption.chromium())
    .addOption(launchOption.arg())
    .addOption(launchOption.extension())
    .optionsGroup('The session:')
    .addOption(launchOption.proxy())
    .option('--name <name>', 'a name that works wherever its id does')
    .option('--reuse', 'return the session of that name, restored if its browser is gone')
    .option('--ttl <duration>', 'end it after this long unused, or `off` (7d; 30m with --release-command)')
    .option('--tab <tab>', 'adopt an existing tab, by target id or part of its URL')
    .option('--all-tabs', 'also see every web tab that no other session owns')
    .option('--isolated', 'have its own cookies and storage')
    .option('--state <file>', 'start with saved logins: storage state, JSON cookies or cookies.txt')
    .option('--from <session>', 'start as a clone of a live session')
    .option('--capture-downloads', "let clients redirect downloads in a person's own profile")
    .option('--port <n>', 'also serve it on this port, with no secret (0: any)', wholeNumber('--port', 65_535))
    .optionsGroup('The link:')
    .addOption(new Option('--link <mode>', 'auto by default').choices(['auto', 'keeper', 'direct']))
    .option('--pipeline-input', 'answer key and mouse commands at once, and play them in order')
    .addOption(
      new Option('--read-ahead <state>', "run a CDP client's next reads early; on by default").choices(['on', 'off']),
    );
  withSettingOptions(making).action(action(sessionNew));
}

async function sessionNew(call: Invocation<Options>): Promise<void> {
  const { json, daemon, cdp, attach = cdp, header: headers, profile, ttl, ...plain } = call.options;
  const { api } = call;
  const { notices, ...session } = await createSession(api, {
    ...launchRequest(api, withCommands(api, withSettings(api, plain))),
    ttlMs: ttlMsOf(ttl),
    state: typeof plain.state === 'string' ? await readStateFile(plain.state) : undefined,
    headers,
    attach: attach === undefined ? undefined : endpointFor(api, attach),
    profile: profile !== undefined && api.local ? absolutePath(profile) : profile,
  });
  notices.forEach(warn);
  await call.show(session, () => {
    print(session.id);
    if (session.port !== null) hint(`Also served on http://127.0.0.1:${session.port}`);
    if (process.stdout.isTTY)
      hint(`Try: tabhold exec -s ${session.id} -e "page.url()"\n or: tabhold session url ${session.id}`);
  });
}
