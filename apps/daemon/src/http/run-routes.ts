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
import type { AddOperation, Call } from './operations.ts';
import { streamRun } from './run-stream.ts';

/** From here on a large PNG costs several round trips more than a JPEG. */
const FAR_RTT_MS = 50;

/** JSON may spell one byte of a script in six. */
const START_BODY_BYTES = 6 * MAX_SCRIPT_BYTES + 2 ** 16;
const BYTES = { schema: { type: 'string', format: 'binary' } };
const WARNINGS_HEADER_CHARS = 8000;

export function addRunRoutes(add: AddOperation, runs: Runs): void {
  const find = ({ params, query }: Call<unknown, { session?: string }>): LiveRun | Run =>
    runs.find(params.run, query.session);
  /** A look at the page has no effect to protect, so it is given up when its caller goes. */
  const look = async ({ params, signal }: Call, request: StartRun): Promise<Run> => {
    const started = runs.submit(params.session, request).run;
    signal.addEventListener('abort', () => void runs.cancel(started));
    const run = started instanceof LiveRun ? await started.finished : started;
    if (run.error) throw TabholdError.fromBody(run.error);
    return run;
  };

  const description = 'Answers with the events of the run, one JSON object a line, or with `detach` with the run.';
  const start = { body: StartRun, lines: RunEvent, answer: Run, description, bodyLimit: START_BODY_BYTES };
  add('startRun', 'POST /v1/sessions/:session/runs', 'Run a script', start, ({ params, body, reply }) => {
    const { run, repeat } = runs.submit(params.session, body);
    return body.detach ? current(run) : void streamRun(reply, run, repeat ? (body.offset ?? 0) : 0, repeat);
  });

  const bodyLimit = Math.ceil((MAX_SENT_FILE_BYTES * 4) / 3) + 2 ** 16;
  const send = { body: SentFile, answer: z.object({ path: z.string() }), bodyLimit };
  add('sendFile', 'POST /v1/sessions/:session/files', "Send a file for the session's scripts", send, (call) => ({
    path: runs.queueOf(call.session).receive(call.body),
  }));

  const list = { query: RunListQuery, answer: z.array(RunSummary) };
  add('listRuns', 'GET /v1/runs', 'List runs, newest first', list, ({ query }) =>
    runs.list(query.session, query.limit),
  );

  const one = { query: RunQuery, answer: Run };
  add('getRun', 'GET /v1/runs/:run', 'Show a run as it stands', one, (call) => current(find(call)));
  add('cancelRun', 'POST /v1/runs/:run/cancel', 'Cancel a run', one, (call) => runs.cancel(find(call)));

  const order = 'One JSON object a line: `accepted`, any `output`, `notice` and `alive`, and last `finished`.';
  const follow = { query: RunEventQuery, lines: RunEvent, description: order };
  add('followRun', 'GET /v1/runs/:run/events', 'Wait for a run', follow, (call) =>
    streamRun(call.reply, find(call), call.query.offset, true),
  );

  const file = { query: RunQuery, raw: { '*/*': BYTES } };
  add('getRunFile', 'GET /v1/runs/:run/files/:index', "Get the bytes of one of a run's files", file, (call) =>
    sendFile(call.reply, current(find(call)).files[call.params.index]),
  );

  const tree = 'Get the current tab as an aria tree with refs';
  const snapshot = { body: TakeSnapshot, answer: Snapshot };
  add('takeSnapshot', 'POST /v1/sessions/:session/snapshot', tree, snapshot, async (call) => {
    const { timeoutMs, ...options } = call.body;
    const code = `snapshot(${JSON.stringify(options)})`;
    const { value, warnings, files } = await look(call, { code, filename: 'snapshot', timeoutMs });
    const whole = files.find(({ name }) => name === 'value.txt');
    if (!whole) return { snapshot: String(value), warnings };
    return { snapshot: await readFile(whole.path, 'utf8'), warnings: warnings.filter((w) => !w.includes(whole.path)) };
  });

  const picture = 'Get a picture of the current tab';
  const screenshot = { body: TakeScreenshot, raw: { 'image/png': BYTES, 'image/jpeg': BYTES } };
  add('takeScreenshot', 'POST /v1/sessions/:session/screenshot', picture, screenshot, async (call) => {
    const { timeoutMs, ...options } = call.body;
    const isFar = (call.session.browser.link.traffic().rttMs ?? 0) >= FAR_RTT_MS;
    if (options.type === 'auto') options.type = isFar ? 'jpeg' : 'png';
    const code = `page.screenshot(${JSON.stringify(options)})`;
    const { warnings, files } = await look(call, { code, filename: 'screenshot', timeoutMs });
    if (warnings.length > 0) call.reply.header('tabhold-warnings', asHeader(warnings));
    const returned = files.find(({ kind }) => kind === 'returned');
    return sendFile(call.reply, returned);
  });

  const reset = 'Give a session a fresh executor';
  add('resetSession', 'POST /v1/sessions/:session/reset', reset, { answer: ResetSession }, async ({ session }) => ({
    id: session.id,
    ...(await runs.queueOf(session).reset()),
  }));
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
