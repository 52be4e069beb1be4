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
import { abortOnDisconnect, jsonLinesOf, streamJsonLines } from '../server/streaming.ts';
import { described } from './described.ts';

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

export function addDaemonRoutes({ app, routes }: ApiServer, parts: DaemonRouteParts): void {
  const { daemon, liveSettings, log, logFile, doctor } = parts;
  app.get('/v1/openapi.json', { schema: { summary: 'This description' } }, () => describeApi(routes));

  app.get('/v1/daemon', described('Check that the daemon is up', DaemonInfo), () => daemon.info());

  app.post(
    '/v1/daemon/stop',
    described('Stop the daemon', StopResult, { body: StopRequest }),
    async ({ body: { endSessions, restarting, ifIdle } }) => {
      const work = daemon.work();
      if (ifIdle && work.clients + work.runs > 0) return { ...daemon.info(), stopped: false, work, notices: [] };
      const cause = restarting ? 'a restart was asked for' : 'a stop was asked for';
      const notices = await daemon.stop({ endSessions, holdGuards: restarting, cause });
      return { ...daemon.info(), stopped: true, work, notices };
    },
  );

  app.post('/v1/daemon/reload', described('Apply the settings that need no restart', ReloadResult), () => {
    const result = liveSettings.reload();
    log.level = liveSettings.values.logLevel;
    log.info(result, 'settings reloaded');
    return result;
  });

  app.get(
    '/v1/logs',
    { schema: { summary: 'Read or follow the log', querystring: LogQuery, response: jsonLinesOf(LogLine) } },
    ({ query }, reply) => {
      const past = logFile.tail(query.limit);
      const lines = streamJsonLines(reply);
      const send = (line: string): void => lines.send(JSON.parse(line));
      past.forEach(send);
      if (!query.follow) return lines.end();
      logFile.on('line', send);
      lines.signal.addEventListener('abort', () => logFile.off('line', send));
    },
  );

  app.post(
    '/v1/doctor',
    described('Check the daemon and its links, or the path to an endpoint', DoctorReport, { body: DoctorRequest }),
    ({ body }, reply) => doctor.examine(body, abortOnDisconnect(reply)),
  );
}
