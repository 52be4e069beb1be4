import {
  DaemonInfo,
  LogLine,
  LogQuery,
  ReloadResult,
  StopRequest,
  StopResult,
  type Work,
} from '@tabhold/protocol/api/daemon';
import { DoctorReport, DoctorRequest } from '@tabhold/protocol/api/doctor';
import type { Logger } from 'pino';
import type { Doctor } from '../doctor/doctor.ts';
import type { LiveSettings } from '../host/live-settings.ts';
import type { LogFile } from '../host/log-file.ts';
import { describeApi } from '../server/openapi.ts';
import type { ApiServer } from '../server/server.ts';
import { streamJsonLines } from '../server/streaming.ts';
import type { AddOperation } from './operations.ts';

interface DaemonRouteParts {
  daemon: {
    info(): DaemonInfo;
    work(): Work;
    stop(options: { endSessions: boolean; holdGuards: boolean; cause: string }): Promise<string[]>;
  };
  liveSettings: LiveSettings;
  log: Logger;
  logFile: LogFile;
  doctor: Doctor;
}

export function addDaemonRoutes(add: AddOperation, { routes }: ApiServer, parts: DaemonRouteParts): void {
  const { daemon, liveSettings, log, logFile, doctor } = parts;
  const raw = { 'application/json': { schema: { type: 'object' } } };
  add('getOpenApi', 'GET /v1/openapi.json', 'This description', { raw }, () => describeApi(routes));

  add('getDaemon', 'GET /v1/daemon', 'Check that the daemon is up', { answer: DaemonInfo }, () => daemon.info());

  const stop = { body: StopRequest, answer: StopResult };
  add('stopDaemon', 'POST /v1/daemon/stop', 'Stop the daemon', stop, async ({ body }) => {
    const { endSessions, restarting, ifIdle } = body;
    const work = daemon.work();
    if (ifIdle && work.clients + work.runs > 0) return { ...daemon.info(), stopped: false, work, notices: [] };
    const cause = restarting ? 'a restart was asked for' : 'a stop was asked for';
    const notices = await daemon.stop({ endSessions, holdGuards: restarting, cause });
    return { ...daemon.info(), stopped: true, work, notices };
  });

  const reload = 'Apply the settings that need no restart';
  add('reloadDaemon', 'POST /v1/daemon/reload', reload, { answer: ReloadResult }, () => {
    const result = liveSettings.reload();
    log.level = liveSettings.values.logLevel;
    log.info(result, 'settings reloaded');
    return result;
  });

  add(
    'streamLogs',
    'GET /v1/logs',
    'Read or follow the log',
    { query: LogQuery, lines: LogLine },
    ({ query, reply }) => {
      const past = logFile.tail(query.limit);
      const lines = streamJsonLines(reply);
      const send = (line: string): void => lines.send(JSON.parse(line));
      past.forEach(send);
      if (!query.follow) return lines.end();
      logFile.on('line', send);
      lines.signal.addEventListener('abort', () => logFile.off('line', send));
    },
  );

  const examine = 'Check the daemon and its links, or the path to an endpoint';
  add('runDoctor', 'POST /v1/doctor', examine, { body: DoctorRequest, answer: DoctorReport }, (call) =>
    doctor.examine({ ...call.body, caller: call.caller }, call.signal),
  );
}
