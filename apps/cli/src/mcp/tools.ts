import { type Api, sessionPath } from '@tabhold/client/api';
import { takeScreenshot, takeSnapshot, whyEmpty } from '@tabhold/client/runs/capture';
import { awaitRun, cancelRun, executeRun, limitsOf } from '@tabhold/client/runs/follow-run';
import { caller, fetchFile, landFiles } from '@tabhold/client/runs/run-files';
import { fetchTimeline } from '@tabhold/client/timeline';
import { type Run, StartRun, TakeSnapshot } from '@tabhold/protocol/api/runs';
import type { TimelineEntry } from '@tabhold/protocol/api/timeline';
import { TabholdError } from '@tabhold/protocol/errors';
import { z } from 'zod';
import { timeout } from '../option-values.ts';
import { safeLine } from '../terminal/text.ts';
import { SNAPSHOT_CHARS, scriptOf, VERBS, type Verb, withoutScript } from '../verbs.ts';
import { localTime } from '../views/events.ts';
import { detailsOf, kindOf, wordsOf } from '../views/timeline.ts';
import type { AgentSession } from './agent-session.ts';
import type { Reply } from './reply.ts';
import type { ToolCall } from './tool-call.ts';
import { type Tool, tool } from './tool-table.ts';

const MOST_SNAPSHOT_CHARS = 1_000_000;

const EXECUTE = `Run JavaScript or TypeScript with Playwright in the current tab. Top-level await and return work, and \
a single expression returns its value. In scope: page, context, browser, state (an object that lasts between calls; \
variables do not), snapshot(), batch(), handoff('Please log in') to ask the person, human.click/fill/type, console, require. Act on a snapshot's refs with \
page.locator('aria-ref=e5'). Return page.screenshot() to see a picture. On a slow or unreliable link, put several \
steps in batch(async ({ page, context }, arg) => { … }, arg): it runs inside the browser, costs one round trip, and goes \
on while the link is down. It sees only arg, not the script's variables, state or files. Example: \
await page.goto('https://example.com'); return page.title()`;

const MAX_ENTRIES = 60;
const MAX_ENTRY_LENGTH = 400;

const TIMEOUT = z
  .string()
  .optional()
  .describe('Such as 30s or 5m. Without it the limit is 60s, and an action waits 5s for its element.');

/** A text in the schema, though an object is taken too. */
const ARGS = z
  .preprocess((given) => (typeof given === 'object' ? JSON.stringify(given) : given), z.string())
  .optional()
  .describe("The script's `args`, as the text of a JSON object.");

export function toolsOf(api: Api, session: AgentSession): Tool[] {
  const execute = (start: StartRun, limit: string | undefined, call: ToolCall, verb?: Verb): Promise<void> => {
    const limited = { ...start, ...limitsOf(limit === undefined ? undefined : timeout(limit)) };
    return session.use(async (id) => {
      const run = await executeRun(api, id, limited, call.watcher({ startsIt: true }));
      await tellOutcome(api, verb ? withoutScript(verb, run) : run, call.reply);
    });
  };

  return [
    ...VERBS.map((verb) =>
      tool({
        name: verb.name,
        description: verb.summary,
        input: {
          ...Object.fromEntries(Object.entries(verb.inputs).map(([input, what]) => [input, z.string().describe(what)])),
          timeout: TIMEOUT,
        },
        run: ({ timeout: limit, ...given }, call) => execute(scriptOf(verb, given), limit, call, verb),
      }),
    ),
    tool({
      name: 'execute',
      description: EXECUTE,
      input: { code: z.string(), args: ARGS, timeout: TIMEOUT },
      run: ({ code, args, timeout: limit }, call) =>
        execute({ code, args: argsOf(args), caller: caller() }, limit, call),
    }),
    tool({
      name: 'wait',
      description: 'Wait for a run that an earlier call left going, and get its result.',
      input: { run: z.string(), cancel: z.boolean().optional().describe('Stop it first.') },
      run: ({ run, cancel }, call) =>
        session.use(async (id) => {
          if (cancel) await cancelRun(api, id, run);
          // Giving up a wait leaves its run alone.
          const watcher = { ...call.watcher({ startsIt: false }), cancel: undefined };
          await tellOutcome(api, await awaitRun(api, id, run, watcher), call.reply);
        }),
    }),
    tool({
      name: 'snapshot',
      description:
        "The current tab as an aria tree. Each [ref=e5] is a target for click and fill, and in execute is page.locator('aria-ref=e5'). Cheaper and more exact than a screenshot.",
      input: {
        ...TakeSnapshot.omit({ timeoutMs: true }).shape,
        maxChars: z
          .int()
          .min(1)
          .max(MOST_SNAPSHOT_CHARS)
          .default(SNAPSHOT_CHARS)
          .describe(`${SNAPSHOT_CHARS} by default.`),
      },
      readOnly: true,
      run: (input, { reply, signal }) =>
        session.use(async (id) => {
          const { snapshot, warnings } = await takeSnapshot(api, id, input, signal);
          reply.text(snapshot || whyEmpty(input), snapshot.length || undefined);
          reply.warnings(warnings);
        }),
    }),
    tool({
      name: 'screenshot',
      description: 'A picture of the current tab.',
      input: { fullPage: z.boolean().optional().describe('The whole page, not just what is in view.') },
      readOnly: true,
      run: (input, { reply, signal }) =>
        session.use(async (id) => {
          const { bytes, mediaType, warnings } = await takeScreenshot(api, id, { ...input, type: 'auto' }, signal);
          await reply.picture(bytes, mediaType);
          reply.warnings(warnings);
        }),
    }),
    tool({
      name: 'tabs',
      description:
        "List the session's tabs, after opening, selecting or closing one if asked. The other tools work on the current tab. After tab_gone, go on with new or select, or with restore for its last URL.",
      input: {
        action: z.enum(['list', 'new', 'select', 'close', 'restore']).default('list'),
        url: z.string().optional().describe('For new.'),
        tab: z
          .string()
          .optional()
          .describe('For select and close: a target id or part of a URL. Close defaults to the current tab.'),
      },
      run: ({ action, url, tab }, { reply }) =>
        session.use(async (id) => {
          const path = sessionPath(id, '/tabs');
          if (action === 'new') await api.call({ method: 'POST', path, body: { url } });
          else if (action !== 'list') await api.call({ method: 'POST', path: `${path}/${action}`, body: { tab } });
          reply.json(await api.get(path));
        }),
    }),
    tool({
      name: 'timeline',
      description:
        'What happened lately, in order: navigations, actions, page errors, failed requests, outages. Use it when a page misbehaves.',
      input: {
        list: z.enum(['timeline', 'console', 'requests', 'failed']).optional().describe('failed: failed requests.'),
        since: z.string().optional().describe('Such as 30s.'),
      },
      readOnly: true,
      run: (input, { reply }) =>
        session.use(async (id) => {
          const entries = await fetchTimeline(api, id, input);
          const lines = entries.slice(-MAX_ENTRIES).map(timelineLine);
          if (entries.length > MAX_ENTRIES)
            lines.unshift(`(${entries.length - MAX_ENTRIES} earlier ones are left out)`);
          reply.text(lines.join('\n') || 'None.');
        }),
    }),
    tool({
      name: 'status',
      description: 'The state of each browser, its link and its sessions. Use it when calls are slow or fail.',
      input: {},
      readOnly: true,
      run: async (_, { reply }) => reply.json(await api.get('/v1/status')),
    }),
  ];
}

function argsOf(text = ''): StartRun['args'] {
  try {
    return StartRun.shape.args.parse(JSON.parse(text || '{}'));
  } catch {
    throw new TabholdError(
      'usage',
      '`args` is the text of a JSON object, such as {"name": "Ada"}. The script did not run.',
    );
  }
}

async function tellOutcome(api: Api, finished: Run, reply: Reply): Promise<void> {
  const run = await landFiles(api, finished);
  if (run.output) reply.text(run.output);
  if (run.hasValue) reply.text(typeof run.value === 'string' ? run.value : JSON.stringify(run.value));
  for (const file of run.files) {
    const isPicture = file.kind === 'returned' && /^image\/(png|jpeg|gif|webp)$/.test(file.mediaType);
    if (isPicture) await reply.picture(await fetchFile(api, run, file), file.mediaType);
  }
  if (reply.content.length === 0 && !run.error) reply.text('Done. The script returned nothing.');
  if (run.notes?.length) reply.text(run.notes.join('\n'));
  reply.warnings(run.warnings);
  if (run.error) throw TabholdError.fromBody(run.error);
}

function timelineLine(entry: TimelineEntry): string {
  const line = [localTime(entry.at), kindOf(entry), wordsOf(entry).slice(0, MAX_ENTRY_LENGTH), detailsOf(entry)];
  return safeLine(line.join(' ').trimEnd());
}
