import { sessionPath } from '@tabhold/client/api';
import { formatBytes } from '@tabhold/protocol/amounts';
import type { SettingsChange, SettingsView } from '@tabhold/protocol/api/settings';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Command } from 'commander';
import { repeated } from '../option-values.ts';
import { hint, print, warn } from '../terminal/output.ts';
import { safeLine } from '../terminal/text.ts';
import { action, command, type Invocation, sessionOption } from './define.ts';
import { fieldsByFlag, type SettingFlags, withSettingOptions, withSettings } from './setting-options.ts';

type Options = SettingFlags & { unset?: string[] };

export function addSessionSet(session: Command): void {
  const setting = command(session, 'set [session]', "change what holds in all of a session's tabs, or show it", [
    "session set shop --viewport 1280x720 --page-header 'Accept-Language: de'",
    'session set shop --allow-domain example.com --block-domain ads.example.com',
    'session set shop --expose 5173 --upload-dir ./fixtures',
    'session set shop --unset viewport',
  ]).addOption(sessionOption());
  withSettingOptions(setting)
    .option('--unset <setting>', 'remove a setting, named as its flag is', repeated)
    .addHelpText('after', '\nA setting that is given replaces its old value.')
    .action(action(set));
}

async function set(call: Invocation<Options>): Promise<void> {
  const path = sessionPath(call.session(call.args[0]), '/settings');
  const body = changeOf(call);
  const { notices, ...settings } = await (Object.values(body).every((value) => value === undefined)
    ? call.api.get<SettingsView>(path)
    : call.api.call<SettingsView>({
        method: 'PATCH',
        path,
        body,
        repeatable: true,
        waitingFor: 'Waiting for the tabs',
      }));
  notices.forEach(warn);
  await call.show(settings, () => {
    const lines = Object.entries({
      viewport: settings.viewport ? [`${settings.viewport.width}x${settings.viewport.height}`] : [],
      'page-header': settings.pageHeaders,
      'init-script': settings.initScripts.map(({ bytes }) => formatBytes(bytes)),
      'allow-domain': settings.allowDomains,
      'block-domain': settings.blockDomains,
      expose: settings.expose ?? [],
      'upload-dir': settings.uploadDirs ?? [],
      engine: settings.engine ? [settings.engine] : [],
      restore: settings.restore ? [settings.restore] : [],
      timeline: settings.timeline ? [settings.timeline] : [],
      record: settings.record ? ['on'] : [],
    }).flatMap(([flag, values]) => (values.length === 0 ? [] : safeLine(`${flag.padEnd(12)}  ${values.join(', ')}`)));
    if (lines.length === 0) hint('Nothing is set.');
    else print(...lines);
  });
}

function changeOf({
  api,
  options: { json, daemon, session, unset = [], ...flags },
}: Invocation<Options>): SettingsChange {
  const change: SettingsChange = withSettings(api, flags);
  const fields = fieldsByFlag();
  for (const flag of unset) {
    const field = fields.get(flag.replace(/^--|s$/g, ''));
    if (field === undefined) {
      const fix = `Name one of ${[...fields.keys()].join(', ')}.`;
      throw new TabholdError('usage', `There is no setting called ${JSON.stringify(flag)}.`, { fix });
    }
    if (change[field]) throw new TabholdError('usage', `${flag} cannot be both set and unset.`);
    change[field] = null;
  }
  return change;
}
