// Runs: one execution of a script each. `:run` is a run's id, or with `?session=` the key that it was started with.

import { z } from 'zod';
import { type ErrorCode, EXIT_CODES } from '../errors.ts';

const TimeoutMs = z
  .number()
  .int()
  .min(1)
  .max(24 * 86_400_000)
  .describe('The deadline, 60 s by default. Its clock runs only while the script does and the link is up.');

/**
 * `POST /v1/sessions/:session/runs` answers with `RunEvent`s, one a line, or with `detach` at once with a `Run`.
 * A refusal (`session_not_found`, `conflict`, `too_large`, `limit_reached`) is an `{error}`, and nothing ran.
 */
export const StartRun = z.strictObject({
  code: z.string().describe('JavaScript or TypeScript.'),
  filename: z.string().min(1).max(4096).optional().describe('What error locations call the script.'),
  caller: z
    .strictObject({ hostname: z.string(), cwd: z.string() })
    .optional()
    .describe("The script runs in this folder if it is on the daemon's machine."),
  args: z.record(z.string(), z.unknown()).optional().describe("The script's `args`. They count towards its size."),
  timeoutMs: TimeoutMs.optional(),
  findTimeoutMs: TimeoutMs.optional().describe(
    'An action with no timeout of its own fails once its element has been missing, hidden, covered or disabled for this long, unless the page is loading.',
  ),
  key: z.string().min(1).max(200).optional().describe('The same key never runs twice in a session.'),
  requestId: z
    .string()
    .min(8)
    .max(200)
    .optional()
    .describe('Random, and kept when a request is sent again: a repeat follows the run that the first one started.'),
  offset: z.number().int().min(0).optional().describe('With a repeat: the last `offset` that was received.'),
  detach: z.boolean().optional(),
});
export type StartRun = z.infer<typeof StartRun>;

export const RunStatus = z.enum(['queued', 'running', 'ok', 'error', 'timeout', 'cancelled', 'interrupted']);
export type RunStatus = z.infer<typeof RunStatus>;

/** `GET /v1/runs/:run/files/:index` gives the bytes of `files[index]`. */
export const RunFile = z.object({
  kind: z
    .enum(['returned', 'written', 'overflow'])
    .describe(
      'returned: bytes in the value, where `path` stands in for them. written: left in the working folder by the ' +
        'script of a caller on another machine. overflow: the whole of an output or a value that was cut for size.',
    ),
  name: z.string().describe('A relative path, with forward slashes.'),
  path: z.string().describe("Where it is on the daemon's machine."),
  mediaType: z.string(),
  size: z.number(),
});
export type RunFile = z.infer<typeof RunFile>;

/** `POST /v1/sessions/:session/files` puts it in the folder in which the scripts of a caller on another machine run. */
export const SentFile = z.strictObject({
  name: z
    .string()
    .max(1024)
    .refine(
      (name) => name.split('/').every((part) => /^(?!\.\.?$)[^\\\0]+$/.test(part)),
      'must be a path within the folder',
    )
    .describe('A relative path, with forward slashes.'),
  base64: z.string(),
});
export type SentFile = z.infer<typeof SentFile>;

const RunError = z.object({
  code: z.enum(Object.keys(EXIT_CODES) as [ErrorCode, ...ErrorCode[]]),
  message: z.string(),
  fix: z.string().nullable(),
  retryable: z.boolean(),
});

/** `GET /v1/runs?session&limit` gives these, newest first. */
export const RunSummary = z.object({
  id: z.string(),
  sessionId: z.string(),
  key: z.string().nullable(),
  status: RunStatus,
  error: RunError.nullable(),
  createdAt: z.string(),
  durationMs: z.number().nullable(),
});
export type RunSummary = z.infer<typeof RunSummary>;

/**
 * `GET /v1/runs/:run` gives the run as it stands. `POST /v1/runs/:run/cancel` gives it once it has stopped; a run that
 * had already finished stays as it was.
 */
export const Run = RunSummary.extend({
  value: z.unknown(),
  hasValue: z.boolean().describe('False if the script returned nothing, in which case `value` is null.'),
  output: z.string(),
  warnings: z.array(z.string()),
  notes: z.array(z.string()).describe('What it caused: navigations, new tabs, dialogs, downloads, errors of the page.'),
  files: z.array(RunFile),
});
export type Run = z.infer<typeof Run>;

/**
 * `GET /v1/runs/:run/events?offset` waits for a run, with the same lines as starting it gives: `accepted` first and
 * `finished` last. A stream that ends without `finished` was cut; ask again with the last `offset`.
 */
export const RunEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('accepted'), id: z.string(), sessionId: z.string(), repeat: z.boolean() }),
  z.object({ type: z.literal('output'), text: z.string(), offset: z.number() }),
  /** For the person: what the run waits for. An empty one takes back the last. */
  z.object({ type: z.literal('notice'), message: z.string() }),
  /** Sent after five quiet seconds, so that silence means a dead connection. */
  z.object({ type: z.literal('alive') }),
  /** The run's `output` is the `text` of all its `output` events, and is not sent twice. */
  z.object({ type: z.literal('finished'), run: Run.omit({ output: true }) }),
]);
export type RunEvent = z.infer<typeof RunEvent>;

export const RunQuery = z.object({ session: z.string().optional() });
export const RunListQuery = RunQuery.extend({ limit: z.coerce.number().int().min(1).max(1000).default(50) });
export const RunEventQuery = RunQuery.extend({ offset: z.coerce.number().int().min(0).default(0) });

/** `POST /v1/sessions/:session/snapshot` gives a `Snapshot`. It queues like a run. */
export const TakeSnapshot = z.strictObject({
  interactive: z.boolean().optional().describe('Only what can be clicked or typed in.'),
  find: z.string().min(1).max(1000).optional().describe('Only the lines with this text, and their ancestors.'),
  diff: z.boolean().optional().describe('Only what changed since the last snapshot.'),
  root: z.string().min(1).max(1000).optional().describe('Only this element: a ref or a selector.'),
  depth: z.int().min(1).max(1000).optional().describe('Only this many levels.'),
  maxChars: z
    .int()
    .min(1)
    .max(2 ** 30)
    .optional()
    .describe('Cut it after this many characters.'),
  timeoutMs: TimeoutMs.optional(),
});
export type TakeSnapshot = z.infer<typeof TakeSnapshot>;

export const Snapshot = z.object({ snapshot: z.string(), warnings: z.array(z.string()) });
export type Snapshot = z.infer<typeof Snapshot>;

/**
 * `POST /v1/sessions/:session/screenshot` gives the picture's bytes. It queues like a run. Any warnings are in the
 * `tabhold-warnings` header, as a URI-encoded JSON array.
 */
export const TakeScreenshot = z.strictObject({
  type: z.enum(['png', 'jpeg', 'auto']).optional().describe('`auto` is JPEG from a far browser, and otherwise PNG.'),
  fullPage: z.boolean().optional(),
  timeoutMs: TimeoutMs.optional(),
});
export type TakeScreenshot = z.infer<typeof TakeScreenshot>;

/** `POST /v1/sessions/:session/reset` gives this. `cancelled` holds the ids of the runs that were unfinished, and `notices` say what of them may still run. */
export const ResetSession = z.object({ id: z.string(), cancelled: z.array(z.string()), notices: z.array(z.string()) });
export type ResetSession = z.infer<typeof ResetSession>;
