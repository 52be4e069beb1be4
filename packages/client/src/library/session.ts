import type { LoadRequest } from '@tabhold/protocol/api/logins';
import type { SessionView } from '@tabhold/protocol/api/sessions';
import { TabholdError } from '@tabhold/protocol/errors';
import { type Api, sessionPath } from '../api.ts';
import { absolutePath } from '../paths.ts';
import { executeRun } from '../runs/follow-run.ts';
import { caller, landFiles, sendFiles } from '../runs/run-files.ts';
import { loadSession, playwrightUrlOf, saveSession } from '../sessions.ts';
import { readStateFile } from '../state-file.ts';
import { fetchTimeline } from '../timeline.ts';
import type { ExecOptions, Run, Session } from './types.d.ts';

export async function openSession(api: Api, view: SessionView & { notices?: string[] }): Promise<Session> {
  const { id, name, cdpUrl, notices = [] } = view;
  const end = (): Promise<void> =>
    api.call({ method: 'DELETE', path: sessionPath(id), repeatable: true }).then(
      () => {},
      (error: TabholdError) => (error.code === 'session_not_found' ? undefined : Promise.reject(error)),
    );
  // A Playwright that cannot be hosted is told so when it connects, and must not keep other clients out.
  const { url } = await playwrightUrlOf(api, id).catch(() => playwrightUrlOf(api, id, null));
  return {
    id,
    name,
    cdpUrl,
    playwrightUrl: url,
    notices,
    exec: (code, options = {}) => exec(api, id, code, options),
    timeline: (options = {}) => fetchTimeline(api, id, options),
    save: async (file, options = {}) => (await saveSession(api, id, file, options)).state,
    load: async (state) =>
      loadSession(api, id, typeof state === 'string' ? await readStateFile(state) : (state as LoadRequest['state'])),
    set: async ({ uploadDirs, ...change }) =>
      api.call({
        method: 'PATCH',
        path: sessionPath(id, '/settings'),
        body: { ...change, uploadDirs: api.local && uploadDirs ? uploadDirs.map(absolutePath) : uploadDirs },
        repeatable: true,
      }),
    show: () => api.get<SessionView>(sessionPath(id)),
    end,
    [Symbol.asyncDispose]: end,
  };
}

async function exec<Value>(api: Api, session: string, code: string, options: ExecOptions): Promise<Run<Value>> {
  const { send = [], signal: cancel, onOutput, ...start } = options;
  await sendFiles(api, session, send);
  const run = await landFiles(
    api,
    await executeRun(api, session, { ...start, code, caller: caller() }, { cancel, onOutput }),
  );
  if (run.error) throw Object.assign(TabholdError.fromBody(run.error), { run });
  return { ...run, value: run.value as Value };
}
