/** The flags of a session's settings, for each command that makes or changes a session. */
import { absolutePath } from '@tabhold/client/paths';
import type { Settings, Viewport } from '@tabhold/protocol/api/sessions';
import { TabholdError } from '@tabhold/protocol/errors';
import { type Command, Option } from 'commander';
import { header, repeated } from '../option-values.ts';
import { readScriptFile } from '../script-source.ts';

export interface SettingFlags extends Pick<Settings, 'viewport' | 'engine' | 'restore' | 'timeline' | 'record'> {
  pageHeader?: Record<string, string>;
  initScript?: string[];
  allowDomain?: string[];
  blockDomain?: string[];
  expose?: string[];
  uploadDir?: string[];
}

function optionsByField(): Record<keyof Settings, Option> {
  const list = (flags: string, help: string): Option => new Option(flags, help).argParser(repeated);
  return {
    viewport: new Option('--viewport <WxH>', 'the size of the page').argParser(viewport),
    pageHeaders: new Option('--page-header <header>', "'Name: value', sent with every request").argParser(
      header('--page-header'),
    ),
    initScripts: list('--init-script <file>', 'runs first in every document'),
    allowDomains: list('--allow-domain <domain>', 'allow only this domain and its subdomains'),
    blockDomains: list('--block-domain <domain>', 'block this domain and its subdomains; wins over allow'),
    expose: list('--expose <port>', "tabs reach this port of the daemon's machine as localhost"),
    uploadDirs: list('--upload-dir <folder>', 'uploads by path may send its files to a browser with another disk'),
    engine: new Option('--engine <place>', 'where Playwright runs for scripts; auto by default').choices([
      'auto',
      'browser',
      'local',
    ]),
    restore: new Option(
      '--restore <when>',
      'auto: keep a checkpoint of its logins, and restore it when its browser is gone',
    ).choices(['auto', 'off']),
    timeline: new Option('--timeline <state>', 'on by default').choices(['on', 'off']),
    record: new Option('--record', 'also keep pictures of the tabs in use, for `tabhold replay`'),
  };
}

export function withSettingOptions(command: Command): Command {
  command.optionsGroup('Settings for all its tabs (repeat a flag for several values):');
  for (const option of Object.values(optionsByField())) command.addOption(option);
  return command;
}

/** The API's field for each flag, which is named without its dashes. */
export function fieldsByFlag(): Map<string, keyof Settings> {
  return new Map(Object.entries(optionsByField()).map(([field, option]) => [option.name(), field as keyof Settings]));
}

/** Turns these flags into the API's fields, and keeps the rest. Paths are made absolute for a daemon on this machine. */
export function withSettings<Options extends SettingFlags>(
  daemon: { local: boolean },
  { pageHeader, initScript, allowDomain, blockDomain, expose, uploadDir, ...rest }: Options,
): Omit<Options, keyof SettingFlags> & Settings {
  const settings: Settings = {
    pageHeaders: pageHeader,
    initScripts: initScript?.map(readScriptFile),
    allowDomains: allowDomain,
    blockDomains: blockDomain,
    expose: expose?.flatMap((list) => list.split(',')).map(port),
    uploadDirs: daemon.local ? uploadDir?.map(absolutePath) : uploadDir,
  };
  return { ...(rest as Omit<Options, keyof SettingFlags>), ...settings };
}

/** Also as a dev server prints it, such as `http://localhost:5173/`. */
function port(text: string): number {
  const [, digits] = /^(?:(?:https?:\/\/)?(?:localhost|127\.0\.0\.1|\[::1\])?:)?(\d+)\/?$/i.exec(text.trim()) ?? [];
  if (digits !== undefined) return Number(digits);
  throw new TabholdError('usage', `${JSON.stringify(text)} is not a port on localhost.`, {
    fix: 'Write it like --expose 5173.',
  });
}

function viewport(text: string): Viewport {
  const [, width, height] = /^(\d+) ?[x×] ?(\d+)$/i.exec(text.trim()) ?? [];
  if (height !== undefined) return { width: Number(width), height: Number(height) };
  throw new TabholdError('usage', `${JSON.stringify(text)} is not a viewport.`, { fix: 'Write it like 1280x720.' });
}
