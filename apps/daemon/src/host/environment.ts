import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { GROUPS, type Variables, variablesIn } from '@tabhold/protocol/caller';
import { IN_PASSING_FLAG } from '@tabhold/protocol/handshake';
import { NETWORK_VARIABLES, spellingsOf } from '@tabhold/protocol/network-variables';
import type { Settings } from './settings.ts';

type NetworkSettings = Partial<Pick<Settings, keyof typeof NETWORK_VARIABLES>>;

/**
 * What a caller's dials and programs go by. The settings win. What the caller lacks, as one that an MCP client started
 * lacks nearly all, comes from `base`.
 */
export function environmentOf(
  caller: Variables | undefined,
  settings: NetworkSettings,
  base: Variables = ownFor(caller),
): Variables {
  const own = caller && hasLostAgent(caller) ? without(GROUPS.agent, caller) : caller;
  const env = overlay(base, own);
  const folders = [own, base].flatMap((one) => pathOf(one)?.split(delimiter) ?? []);
  if (pathOf(own)) env[Object.keys(variablesIn(GROUPS.path, env))[0] as string] = [...new Set(folders)].join(delimiter);
  for (const [name, variable] of Object.entries(NETWORK_VARIABLES)) {
    const value = settings[name as keyof NetworkSettings];
    if (typeof value === 'string') for (const spelling of spellingsOf(variable)) env[spelling] = value;
  }
  return env;
}

/** Each group of which `upper` has a variable is taken from it alone. */
export function overlay(lower: Variables = {}, upper: Variables = {}): Variables {
  const replaced = Object.values(GROUPS).filter((group) => Object.keys(upper).some((name) => group.test(name)));
  return { ...replaced.reduce((rest, group) => without(group, rest), lower), ...upper };
}

/** An agent's socket ends with the login that it belongs to. Windows has a pipe, which cannot be looked at. */
export function hasLostAgent({ SSH_AUTH_SOCK: socket }: Variables): boolean {
  return socket?.startsWith('/') === true && !existsSync(socket);
}

export function without(group: RegExp, variables: Variables = {}): Variables {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !group.test(name)));
}

/** Having no proxy is a choice too. So that of a command which only happened to start the daemon is not lent to others. */
function ownFor(caller: Variables | undefined): Variables {
  return caller && process.argv.includes(IN_PASSING_FLAG) ? without(GROUPS.proxy, process.env) : process.env;
}

function pathOf(variables: Variables = {}): string | undefined {
  return Object.values(variablesIn(GROUPS.path, variables))[0];
}
