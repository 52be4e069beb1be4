// The entry of dist/library.js.

import type { NewSession, SessionView } from '@tabhold/protocol/api/sessions';
import { type Api, sessionPath } from '../api.ts';
import { connect as locate } from '../daemon/connect.ts';
import { absolutePath, endpointFor, shellOf } from '../paths.ts';
import { createSession, withReachableUrl } from '../sessions.ts';
import { readStateFile } from '../state-file.ts';
import { openSession } from './session.ts';
import type { ConnectOptions, Session, SessionOptions, Tabhold } from './types.d.ts';

export { TabholdError } from '@tabhold/protocol/errors';
export { withTabhold } from './playwright-test.ts';

export async function connect(options: ConnectOptions = {}): Promise<Tabhold> {
  const api = locate(options, 'start');
  await api.get('/v1/daemon');
  return {
    sessions: {
      create: (wanted = {}) => create(api, wanted),
      get: async (id) => openSession(api, withReachableUrl(api, await api.get<SessionView>(sessionPath(id)))),
      list: () => api.get<SessionView[]>('/v1/sessions'),
    },
    request: (method, path, body) => api.call({ method, path, body }),
  };
}

async function create(
  api: Api,
  { attach, profile, extensions, uploadDirs, commands, state, ...options }: SessionOptions,
): Promise<Session> {
  const place = (path: string): string => (api.local ? absolutePath(path) : path);
  const created = await createSession(api, {
    ...options,
    attach: attach && endpointFor(api, attach),
    profile: profile && place(profile),
    extensions: extensions?.map(place),
    uploadDirs: uploadDirs?.map(place),
    commands: commands && { ...commands, ...shellOf(api) },
    state: typeof state === 'string' ? await readStateFile(state) : (state as NewSession['state']),
  });
  return openSession(api, created);
}
