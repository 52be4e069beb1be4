import { createReadStream, existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import {
  ResetSession,
  Run,
  RunEvent,
  RunEventQuery,
  type RunFile,
  RunListQuery,
  RunQuery,
  RunSummary,
  SentFile,
  Snapshot,
  StartRun,
  TakeScreenshot,
  TakeSnapshot,
} from '@tabhold/protocol/api/runs';
import { TabholdError } from '@tabhold/protocol/errors';
import { MAX_SCRIPT_BYTES, MAX_SENT_FILE_BYTES } from '@tabhold/protocol/executor/limits';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { LiveRun } from '../runs/live-run.ts';
import type { Runs } from '../runs/runs.ts';
import type { App } from '../server/server.ts';
import { abortOnDisconnect, jsonLinesOf } from '../server/streaming.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { described } from './described.ts';
import { streamRun } from './run-stream.ts';
import { SessionParams } from './session-routes.ts';

const RunParams = z.object({ run: z.string() });
/** JSON may spell one byte of a script in six. */
const START_BODY_BYTES = 6 * MAX_SCRIPT_BYTES + 2 ** 16;
const WARNINGS_HEADER_CHARS = 8000;

export function addRunRoutes(app: App, sessions: Sessions, runs: Runs): void {
  /** A look at the page has no effect to protect, so it is given up when its caller goes. */
  const look = async (session: string, request: StartRun, reply: FastifyReply): Promise<Run> => {
    const started = runs.submit(session, request).run;
    abortOnDisconnect(reply).addEventListener('abort', () => void runs.cancel(started));
    const run = started instanceof LiveRun ? await started.finished : started;
    if (run.error) throw TabholdError.fromBody(run.error);
    return run;
  };

  app.post(
    '/v1/sessions/:session/runs',
    {
      bodyLimit: START_BODY_BYTES,
      schema: {
        summary: 'Run a script',
        description: 'Answers with the events of the run, one JSON object a line, or with `detach` with the run.',
        params: SessionParams,
        body: StartRun,
        response: {
          200: {
            description: 'The events, or the run',
            content: { ...jsonLinesOf(RunEvent)[200].content, 'application/json': { schema: Run } },
          },
        },
      },
    },
    ({ params, body }, reply) => {
      const { run, repeat } = runs.submit(params.session, body);
      if (body.detach) reply.send(current(run));
      else streamRun(reply, run, repeat ? (body.offset ?? 0) : 0, repeat);
    },
  );

  app.post(
    '/v1/sessions/:session/files',
    {
      ...described("Send a file for the session's scripts", z.object({ path: z.string() }), {
        params: SessionParams,
        body: SentFile,
      }),
      bodyLimit: Math.ceil((MAX_SENT_FILE_BYTES * 4) / 3) + 2 ** 16,
    },
    async ({ params, body }) => ({ path: runs.queueOf(sessions.find(params.session)).receive(body) }),
  );

  app.get(
    '/v1/runs',
    {
      schema: { summary: 'List runs, newest first', querystring: RunListQuery, response: { 200: z.array(RunSummary) } },
    },
    async ({ query }) => runs.list(query.session, query.limit),
  );

  app.get(
    '/v1/runs/:run',
    {
      schema: { summary: 'Show a run as it stands', params: RunParams, querystring: RunQuery, response: { 200: Run } },
    },
    async ({ params, query }) => current(runs.find(params.run, query.session)),
  );

  app.get(
    '/v1/runs/:run/events',
    {
      schema: {
        summary: 'Wait for a run',
        description: 'One JSON object a line: `accepted`, any `output`, `notice` and `alive`, and last `finished`.',
        params: RunParams,
        querystring: RunEventQuery,
        response: jsonLinesOf(RunEvent),
      },
    },
    ({ params, query }, reply) => streamRun(reply, runs.find(params.run, query.session), query.offset, true),
  );

  app.post(
    '/v1/runs/:run/cancel',
    { schema: { summary: 'Cancel a run', params: RunParams, querystring: RunQuery, response: { 200: Run } } },
    ({ params, query }) => runs.cancel(runs.find(params.run, query.session)),
  );

  app.get(
    '/v1/runs/:run/files/:index',
    {
      schema: {
        summary: "Get the bytes of one of a run's files",
        params: RunParams.extend({ index: z.coerce.number().int().min(0) }),
        querystring: RunQuery,
      },
    },
    ({ params, query }, reply) => sendFile(reply, current(runs.find(params.run, query.session)).files[params.index]),
  );

  app.post(
    '/v1/sessions/:session/snapshot',
    {
      schema: {
        summary: 'Get the current tab as an aria tree with refs',
        params: SessionParams,
        body: TakeSnapshot,
        response: { 200: Snapshot },
      },
    },
    async ({ params, body: { timeoutMs, ...options } }, reply) => {
      const code = `snapshot(${JSON.stringify(options)})`;
      const { value, warnings, files } = await look(params.session, { code, filename: 'snapshot', timeoutMs }, reply);
      const whole = files.find(({ name }) => name === 'value.txt');
      if (!whole) return { snapshot: String(value), warnings };
      return {
        snapshot: await readFile(whole.path, 'utf8'),
        warnings: warnings.filter((w) => !w.includes(whole.path)),
      };
    },
  );

  app.post(
    '/v1/sessions/:session/screenshot',
    { schema: { summary: 'Get a picture of the current tab', params: SessionParams, body: TakeScreenshot } },
    async ({ params, body: { timeoutMs, ...options } }, reply) => {
      const code = `page.screenshot(${JSON.stringify(options)})`;
      const { warnings, files } = await look(params.session, { code, filename: 'screenshot', timeoutMs }, reply);
      if (warnings.length > 0) reply.header('tabhold-warnings', asHeader(warnings));
      return sendFile(
        reply,
        files.find(({ kind }) => kind === 'returned'),
      );
    },
  );

  app.post(
    '/v1/sessions/:session/reset',
    { schema: { summary: 'Give a session a fresh executor', params: SessionParams, response: { 200: ResetSession } } },
    async ({ params }) => {
      const session = sessions.find(params.session);
      return { id: session.id, ...(await runs.queueOf(session).reset()) };
    },
  );
}

function current(run: LiveRun | Run): Run {
  return run instanceof LiveRun ? run.view() : run;
}

function sendFile(reply: FastifyReply, file: RunFile | undefined): FastifyReply {
  if (!file || !existsSync(file.path)) {
    throw new TabholdError('run_not_found', 'The run has no such file.', {
      fix: '`tabhold run show` lists its files.',
    });
  }
  return reply.type(file.mediaType).header('content-length', file.size).send(createReadStream(file.path));
}

/** As many as fit: clients refuse a response whose headers are too long. */
function asHeader(warnings: string[]): string {
  const encoded = encodeURIComponent(JSON.stringify(warnings));
  return encoded.length <= WARNINGS_HEADER_CHARS ? encoded : asHeader(warnings.slice(0, -1));
}
