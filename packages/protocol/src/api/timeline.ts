import { z } from 'zod';

export const Switch = z.enum(['on', 'off']);

/** Types that this release lacks may be added. */
export const TimelineEntry = z.object({
  id: z.number().describe('While following, an entry is sent again under its id when it has been repeated.'),
  at: z.string(),
  type: z.string(),
  text: z.string(),
  level: z.enum(['info', 'warning', 'error']),
  count: z.number().optional().describe('How often it happened, if more than once.'),
  lastAt: z.string().optional(),
  client: z.string().optional().describe('Its name and number, such as "Playwright #2".'),
  targetId: z.string().optional(),
  url: z.string().optional(),
  status: z.number().optional(),
  durationMs: z.number().optional(),
  source: z.string().optional().describe("The URL and line of the page's script."),
  jpeg: z.string().optional().describe('Of a picture, in base64.'),
});
export type TimelineEntry = z.infer<typeof TimelineEntry>;

export const TimelineList = z.enum(['timeline', 'console', 'requests', 'failed', 'pictures']);
export type TimelineList = z.infer<typeof TimelineList>;

export const TimelineQuery = z.object({
  list: TimelineList.default('timeline').describe('`failed` is the requests that failed or got a 4xx or 5xx.'),
  since: z.string().max(100).optional().describe('A duration such as 10m, or an ISO 8601 time.'),
  limit: z.coerce.number().int().min(0).max(10_000).default(10_000).describe('The newest so many.'),
  follow: z.stringbool().default(false).describe('Goes on until a last entry, `session.ended`.'),
});
export type TimelineQuery = z.infer<typeof TimelineQuery>;

const Cause = z.object({
  kind: z.string().describe("`link`, `takeover`, `handoff`, `element`, or a stuck tab's kind."),
  message: z.string(),
  fix: z.string(),
  targetId: z.string().optional(),
});
export type Cause = z.infer<typeof Cause>;

/** GET /v1/sessions/:session/why */
export const Why = z.object({
  clients: z.array(
    z.object({
      client: z.string(),
      waitingFor: z.array(z.object({ what: z.string(), forMs: z.number() })).describe('The ten oldest.'),
      cause: Cause.nullable(),
    }),
  ),
  causes: z
    .array(Cause)
    .describe('A person who holds the session or is awaited, and all that is wrong with its link and tabs.'),
});
export type Why = z.infer<typeof Why>;
