import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { type Api, sessionPath } from '@tabhold/client/api';
import { takeScreenshot, takeSnapshot, whyEmpty } from '@tabhold/client/runs/capture';
import { awaitRun, cancelRun, executeRun } from '@tabhold/client/runs/follow-run';
import { caller, fetchFile, landFiles } from '@tabhold/client/runs/run-files';
import { fetchTimeline } from '@tabhold/client/timeline';
import { type Run, TakeSnapshot } from '@tabhold/protocol/api/runs';
import type { TimelineEntry } from '@tabhold/protocol/api/timeline';
import { TabholdError } from '@tabhold/protocol/errors';
import { z } from 'zod';
import { timeout } from '../option-values.ts';
import { safeLine } from '../terminal/text.ts';
import { SNAPSHOT_CHARS, scriptOf, VERBS, withoutScript } from '../verbs.ts';
import { localTime } from '../views/events.ts';
import { detailsOf, kindOf, wordsOf } from '../views/timeline.ts';
import type { AgentSession } from './agent-session.ts';
import type { Reply } from './reply.ts';
import { ToolCall, type ToolRequest } from './tool-call.ts';

const FIND_TIMEOUT_MS = 5000;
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

export function addTools(server: McpServer, api: Api, session: AgentSession, answerWithinMs: number): void {
  function answer(request: ToolRequest, work: (call: ToolCall) => Promise<unknown>): Promise<CallToolResult> {
    const call = new ToolCall(request);
    return call.answer(work(call), answerWithinMs);
  }
  const inSession = (
    request: ToolRequest,
    work: (id: string, call: ToolCall) => Promise<unknown>,
  ): Promise<CallToolResult> => answer(request, (call) => session.use((id) => work(id, call)));

  for (const verb of VERBS) {
    const inputs = Object.entries(verb.inputs).map(([input, what]) => [input, z.string().describe(what)] as const);
    server.registerTool(
      verb.name,
      { description: verb.summary, inputSchema: Object.fromEntries(inputs) },
      (given, request) =>
        inSession(request, async (id, call) => {
          const start = { ...scriptOf(verb, given), findTimeoutMs: FIND_TIMEOUT_MS };
          const run = await executeRun(api, id, start, call.watcher({ startsIt: true }));
          await tellOutcome(api, withoutScript(verb, run), call.reply);
        }),
    );
  }

  server.registerTool(
    'execute',
    {
      description: EXECUTE,
      inputSchema: {
        code: z.string(),
        args: z.record(z.string(), z.unknown()).optional().describe("The script's `args`."),
        timeout: z.string().optional().describe('Such as 30s or 5m. The default is 60s.'),
      },
    },
    ({ code, args, timeout: limit }, request) =>
      inSession(request, async (id, call) => {
        const timeoutMs = limit === undefined ? undefined : timeout(limit);
        const start = { code, args, caller: caller(), timeoutMs, findTimeoutMs: FIND_TIMEOUT_MS };
        await tellOutcome(api, await executeRun(api, id, start, call.watcher({ startsIt: true })), call.reply);
      }),
  );

  server.registerTool(
    'wait',
    {
      description: 'Wait for a run that execute left going, and get its result.',
      inputSchema: { run: z.string(), cancel: z.boolean().optional().describe('Stop it first.') },
    },
    ({ run, cancel }, request) =>
      inSession(request, async (id, call) => {
        if (cancel) await cancelRun(api, id, run);
        // Giving up a wait leaves its run alone.
        const watcher = { ...call.watcher({ startsIt: false }), cancel: undefined };
        await tellOutcome(api, await awaitRun(api, id, run, watcher), call.reply);
      }),
  );

  server.registerTool(
    'snapshot',
    {
      description:
        "The current tab as an aria tree. Each [ref=e5] works in execute as page.locator('aria-ref=e5'). Cheaper and more exact than a screenshot.",
      inputSchema: {
        ...TakeSnapshot.omit({ timeoutMs: true }).shape,
        maxChars: z.int().min(1).max(MOST_SNAPSHOT_CHARS).default(SNAPSHOT_CHARS),
      },
      annotations: { readOnlyHint: true },
    },
    (input, request) =>
      inSession(request, async (id, { reply, signal }) => {
        const { snapshot, warnings } = await takeSnapshot(api, id, input, signal);
        reply.text(snapshot || whyEmpty(input), snapshot.length || undefined);
        reply.warnings(warnings);
      }),
  );

  server.registerTool(
    'screenshot',
    {
      description: 'A picture of the current tab.',
      inputSchema: { fullPage: z.boolean().optional().describe('The whole page, not just what is in view.') },
      annotations: { readOnlyHint: true },
    },
    (input, request) =>
      inSession(request, async (id, { reply, signal }) => {
        const { bytes, mediaType, warnings } = await takeScreenshot(api, id, { ...input, type: 'auto' }, signal);
        await reply.picture(bytes, mediaType);
        reply.warnings(warnings);
      }),
  );

  server.registerTool(
    'tabs',
    {
      description:
        "List the session's tabs, after opening, selecting or closing one if asked. The current tab is execute's `page`. After tab_gone, go on with new or select.",
      inputSchema: {
        action: z.enum(['list', 'new', 'select', 'close']).default('list'),
        url: z.string().optional().describe('For new.'),
        tab: z
          .string()
          .optional()
          .describe('For select and close: a target id or part of a URL. Close defaults to the current tab.'),
      },
    },
    ({ action, url, tab }, request) =>
      inSession(request, async (id, { reply }) => {
        const path = sessionPath(id, '/tabs');
        if (action === 'new') await api.call({ method: 'POST', path, body: { url } });
        else if (action !== 'list') await api.call({ method: 'POST', path: `${path}/${action}`, body: { tab } });
        reply.json(await api.get(path));
      }),
  );

  server.registerTool(
    'timeline',
    {
      description:
        'What happened lately, in order: navigations, actions, page errors, failed requests, outages. Use it when a page misbehaves.',
      inputSchema: {
        list: z.enum(['timeline', 'console', 'requests', 'failed']).optional().describe('failed: failed requests.'),
        since: z.string().optional().describe('Such as 30s.'),
      },
      annotations: { readOnlyHint: true },
    },
    (input, request) =>
      inSession(request, async (id, { reply }) => {
        const entries = await fetchTimeline(api, id, input);
        const lines = entries.slice(-MAX_ENTRIES).map(timelineLine);
        if (entries.length > MAX_ENTRIES) lines.unshift(`(${entries.length - MAX_ENTRIES} earlier ones are left out)`);
        reply.text(lines.join('\n') || 'None.');
      }),
  );

  server.registerTool(
    'status',
    {
      description: 'The state of each browser, its link and its sessions. Use it when calls are slow or fail.',
      annotations: { readOnlyHint: true },
    },
    (request) => answer(request, async ({ reply }) => reply.json(await api.get('/v1/status'))),
  );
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
