import { z } from 'zod';
import { SessionView } from './sessions.ts';
import { Switch } from './timeline.ts';

export const BrowserState = z.enum(['idle', 'connecting', 'ready', 'reconnecting', 'failed', 'gone']);
export type BrowserState = z.infer<typeof BrowserState>;

export const LinkMode = z.enum(['direct', 'keeper', 'extension']);
export type LinkMode = z.infer<typeof LinkMode>;

export const BrowserView = z.object({
  id: z.string(),
  endpoint: z.string(),
  product: z.string().nullable(),
  /** `stalled`: its socket lives, but nothing is answered. */
  state: z.enum([...BrowserState.options, 'stalled']),
  /** What a connection attempt waits for, why the last one failed, or what has stalled. */
  detail: z.string().nullable(),
  link: z.object({
    mode: LinkMode,
    /** Why the link is not of the mode that `auto` prefers. */
    notice: z.string().nullable(),
    rttMs: z.number().nullable(),
    lastByteAgoMs: z.number().nullable(),
    bytesIn: z.number(),
    bytesOut: z.number(),
    drops: z.number(),
    resumes: z.number(),
  }),
});
export type BrowserView = z.infer<typeof BrowserView>;

/** A browser that tabhold made and no longer uses, and that may still be running. */
export const Unreleased = z.object({
  id: z.string(),
  endpoint: z.string(),
  /** How long ago its release was due. */
  overdueMs: z.number(),
  /** Why the last try failed. Null during the first. */
  cause: z.string().nullable(),
  /** Null during a try. */
  nextTryMs: z.number().nullable(),
});
export type Unreleased = z.infer<typeof Unreleased>;

/** POST /v1/browsers/release. Without `id` it is about every unreleased browser. */
export const ReleaseRequest = z.strictObject({
  id: z.string().max(64).optional(),
  /** Stop trying, and leave that browser as it is. It needs `id`. */
  forget: z.boolean().optional(),
});
export type ReleaseRequest = z.infer<typeof ReleaseRequest>;

/** The ids of those that are now off the list, and a notice for each of the others. */
export const ReleaseResult = z.object({ settled: z.array(z.string()), notices: z.array(z.string()) });
export type ReleaseResult = z.infer<typeof ReleaseResult>;

/** Since the daemon started: the results that were read ahead and given to a client, and those that were discarded. */
export const ReadAheadView = z.object({ state: Switch, hits: z.number(), wasted: z.number() });
export type ReadAheadView = z.infer<typeof ReadAheadView>;

/** Safe to paste: no facade URL, and no URL with credentials, a query or a fragment. */
export const Status = z.object({
  daemon: z.object({ pid: z.number(), version: z.string(), url: z.string(), uptimeMs: z.number() }),
  browsers: z.array(BrowserView),
  unreleased: z.array(Unreleased),
  sessions: z.array(SessionView.omit({ cdpUrl: true }).extend({ readAhead: ReadAheadView })),
});
export type Status = z.infer<typeof Status>;
