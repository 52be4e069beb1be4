import { dirname } from 'node:path';
import { parseDuration } from '@tabhold/protocol/duration';
import { TabholdError } from '@tabhold/protocol/errors';
import { readConfigFile } from './config-file.ts';
import * as kinds from './setting-kinds.ts';

/** Durations are in milliseconds. docs/configuration.md says what each one means. */
export interface Settings {
  host: string;
  /** Null: the remembered port, or at the first start 9339 if it is free. 0: the same, but any free port. */
  port: number | null;
  allowedHosts: string[];
  tlsCert: string | null;
  tlsKey: string | null;
  privateNetwork: boolean;
  /** An absolute path, or a name to find on PATH. Null: look in the usual places. */
  chromium: string | null;
  pingAfter: number;
  deadAfter: number;
  grace: number;
  waitForBrowser: number;
  waitForExtension: number;
  heartbeatTimeout: number;
  clientDeadAfter: number;
  /** Null: off. */
  idleExit: number | null;
  /** Null: off. */
  sessionTtl: number | null;
  reapEvery: number;
  logLevel: 'debug' | 'info' | 'warn' | 'error';
  /** In bytes. */
  logSize: number;
}

const TABLE: { [Name in keyof Settings]: [kind: kinds.Kind<Settings[Name]>, fallback: Settings[Name]] } = {
  host: [kinds.host, '127.0.0.1'],
  port: [kinds.port, null],
  allowedHosts: [kinds.hosts, []],
  tlsCert: [kinds.file, null],
  tlsKey: [kinds.file, null],
  privateNetwork: [kinds.flag, false],
  chromium: [kinds.program, null],
  pingAfter: [kinds.interval, parseDuration('5s')],
  deadAfter: [kinds.interval, parseDuration('20s')],
  grace: [kinds.wait, parseDuration('10m')],
  waitForBrowser: [kinds.wait, parseDuration('10s')],
  waitForExtension: [kinds.wait, parseDuration('35s')],
  heartbeatTimeout: [kinds.interval, parseDuration('60s')],
  clientDeadAfter: [kinds.interval, parseDuration('5m')],
  idleExit: [kinds.lifetime, parseDuration('10m')],
  sessionTtl: [kinds.lifetime, parseDuration('7d')],
  reapEvery: [kinds.interval, parseDuration('15s')],
  logLevel: [kinds.oneOf('debug', 'info', 'warn', 'error'), 'info'],
  logSize: [kinds.size, 10 * 2 ** 20],
};
const NAMES = Object.keys(TABLE) as (keyof Settings)[];

export const DEFAULT_SETTINGS = settingsFrom((name) => TABLE[name][1]);

export function loadSettings(configPath: string, env: NodeJS.ProcessEnv): Settings {
  const config = readConfigFile(configPath);
  for (const key of config.keys()) {
    if (!Object.hasOwn(TABLE, key)) throw unknownKey(key, configPath);
  }
  const read = (name: keyof Settings, value: unknown, source: string, folder: string): unknown => {
    const [kind] = TABLE[name];
    const result = kind.read(value, folder);
    if (result !== undefined) return result;
    throw new TabholdError('bad_config', `${source} cannot be ${show(value)}.`, {
      fix: `It must be ${kind.expected}.`,
    });
  };
  return settingsFrom((name) => {
    // The file's value is checked even when the environment hides it, so that it is no surprise on a later start.
    const inFile = config.get(name) ?? null;
    const configured =
      inFile === null ? TABLE[name][1] : read(name, inFile, `"${name}" in ${configPath}`, dirname(configPath));
    const variable = `TABHOLD_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
    return env[variable]?.trim() ? read(name, env[variable], variable, '.') : configured;
  });
}

function settingsFrom(valueFor: (name: keyof Settings) => unknown): Settings {
  return Object.fromEntries(NAMES.map((name) => [name, valueFor(name)])) as unknown as Settings;
}

function unknownKey(key: string, configPath: string): TabholdError {
  const letters = (text: string): string => text.toLowerCase().replace(/^tabhold|[^a-z]/g, '');
  const meant = NAMES.find((name) => letters(name) === letters(key));
  return new TabholdError('bad_config', `${show(key)} in ${configPath} is not a setting.`, {
    fix: meant ? `Write it as "${meant}".` : `The settings are ${NAMES.join(', ')}.`,
  });
}

/** A URL pasted into the wrong place may hold credentials. */
function show(value: unknown): string {
  const text = JSON.stringify(value);
  if (/:\/\/|@/.test(text)) return 'a URL';
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}
