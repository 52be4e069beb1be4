import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { TabholdError } from '@tabhold/protocol/errors';
import { NETWORK_VARIABLES } from '@tabhold/protocol/network-variables';
import { z } from 'zod';
import { readConfigFile } from './config-file.ts';
import * as kinds from './setting-kinds.ts';

/** docs/configuration.md says what each one means. Durations come out in milliseconds, and sizes in bytes. */
const SETTINGS = {
  host: kinds.host.default('127.0.0.1'),
  /** Null: the remembered port, or at the first start 9339 if it is free. 0: the same, but any free port. */
  port: kinds.port.default(null),
  allowedHosts: kinds.hosts.default([]),
  tlsCert: kinds.file.default(null),
  tlsKey: kinds.file.default(null),
  privateNetwork: kinds.flag.default(false),
  /** An absolute path, or a name to find on PATH. Null: look in the usual places. */
  chromium: kinds.program.default(null),
  /** Null, for these five: the variable that each stands for is left as it is. */
  httpProxy: kinds.proxy.default(null),
  httpsProxy: kinds.proxy.default(null),
  allProxy: kinds.proxy.default(null),
  noProxy: kinds.hostPatterns.default(null),
  extraCaCerts: kinds.file.default(null),
  pingAfter: kinds.interval.prefault('5s'),
  deadAfter: kinds.interval.prefault('20s'),
  grace: kinds.wait.prefault('10m'),
  waitForDaemon: kinds.wait.prefault('12h'),
  waitForBrowser: kinds.wait.prefault('10s'),
  waitForExtension: kinds.wait.prefault('35s'),
  heartbeatTimeout: kinds.interval.prefault('60s'),
  clientDeadAfter: kinds.interval.prefault('5m'),
  idleExit: kinds.lifetime.prefault('10m'),
  sessionTtl: kinds.lifetime.prefault('7d'),
  reapEvery: kinds.interval.prefault('15s'),
  logLevel: kinds.logLevel.default('info'),
  logSize: kinds.size.prefault('10MB'),
};
const Settings = z.object(SETTINGS);
export type Settings = z.output<typeof Settings>;
export const SETTING_NAMES = Settings.keyof().options;

export const DEFAULT_SETTINGS = Settings.parse({});

export function loadSettings(configPath: string, env: NodeJS.ProcessEnv, workingFolder = '.'): Settings {
  const config = readConfigFile(configPath);
  for (const key of config.keys()) {
    if (!Object.hasOwn(SETTINGS, key)) throw unknownKey(key, configPath);
  }
  const settings = { ...DEFAULT_SETTINGS };
  for (const name of SETTING_NAMES) {
    const kind = SETTINGS[name].unwrap();
    const set = (value: unknown, source: string, folder: string): void => {
      const { success, data } = kind.safeParse(value);
      const fix = `It must be ${kind.description}.`;
      // A proxy may hold a password in any form.
      const problem = kind === kinds.proxy ? 'is not a proxy' : `cannot be ${show(value)}`;
      if (!success) throw new TabholdError('bad_config', `${source} ${problem}.`, { fix });
      const isPath = kind === kinds.file || (kind === kinds.program && /[/\\]/.test(String(data)));
      Object.assign(settings, { [name]: isPath ? resolve(folder, String(data)) : data });
    };
    // The file's value is checked even when the environment hides it, so that it is no surprise on a later start.
    if ((config.get(name) ?? null) !== null) set(config.get(name), `"${name}" in ${configPath}`, dirname(configPath));
    const variable = variableOf(name);
    if (env[variable]?.trim()) set(env[variable], variable, workingFolder);
  }
  if (settings.extraCaCerts !== null) checkAuthorities(settings.extraCaCerts);
  return settings;
}

export function variableOf(name: keyof Settings): string {
  return `TABHOLD_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}

/** Node would pass over a file that it cannot use, and the user would be left with an untrusted certificate. */
function checkAuthorities(path: string): void {
  let problem = 'holds no PEM certificate';
  try {
    if (/^(\ufeff)?-----BEGIN (TRUSTED )?CERTIFICATE-----/m.test(readFileSync(path, 'utf8'))) return;
  } catch (thrown) {
    problem = `cannot be read (${(thrown as NodeJS.ErrnoException).code})`;
  }
  throw new TabholdError('bad_config', `The extraCaCerts setting names ${path}, which ${problem}.`, {
    fix: 'Name a PEM file in UTF-8. `openssl x509 -inform der -in ca.cer -out ca.pem` converts a binary one.',
  });
}

function unknownKey(key: string, configPath: string): TabholdError {
  const letters = (text: string): string => text.toLowerCase().replace(/^tabhold|[^a-z]/g, '');
  const meant =
    SETTING_NAMES.find((name) => letters(name) === letters(key)) ??
    Object.entries(NETWORK_VARIABLES).find(([, variable]) => letters(variable) === letters(key))?.[0];
  return new TabholdError('bad_config', `${show(key)} in ${configPath} is not a setting.`, {
    fix: meant ? `Write it as "${meant}".` : `The settings are ${SETTING_NAMES.join(', ')}.`,
  });
}

/** A URL pasted into the wrong place may hold credentials. */
function show(value: unknown): string {
  const text = JSON.stringify(value);
  if (/:\/\/|@/.test(text)) return 'a URL';
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}
