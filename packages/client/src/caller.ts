import { resolve } from 'node:path';
import { encodeCaller, GROUPS, variablesIn } from '@tabhold/protocol/caller';
import type { ApiRequest } from './exchange.ts';

/** For a daemon on this machine, which may have been started by a program with another environment, or with hardly any. */
export function withCaller(request: ApiRequest): ApiRequest {
  if (request.method === 'GET') return request;
  const env = { ...process.env };
  // The daemon runs in another folder.
  for (const [name, file] of Object.entries(variablesIn(GROUPS.authorities, env))) env[name] = file && resolve(file);
  const { attach } = (request.body ?? {}) as { attach?: unknown };
  return { ...request, caller: encodeCaller(env, { whole: /^\s*ssh:/i.test(String(attach)) }) };
}
