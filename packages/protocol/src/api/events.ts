import { z } from 'zod';

const CloseFrame = z.object({ code: z.number(), reason: z.string() });
export type CloseFrame = z.infer<typeof CloseFrame>;

/** How a websocket ended. `bridge.closed` and `link.closed` both carry these fields. */
export const CloseReport = z.object({
  initiator: z.enum(['client', 'daemon', 'browser', 'network']),
  received: CloseFrame.nullable(),
  sent: CloseFrame.nullable(),
  cause: z.string(),
  durationMs: z.number(),
  bytesIn: z.number(),
  bytesOut: z.number(),
});
export type CloseReport = z.infer<typeof CloseReport>;

/** Each type of event adds fields of its own. */
export const StoredEvent = z.looseObject({
  at: z.string(),
  type: z.string(),
  sessionId: z.string().nullable(),
  browserId: z.string().nullable(),
});
export type StoredEvent = z.infer<typeof StoredEvent>;

export const EventQuery = z.object({
  session: z.string().optional(),
  limit: z.coerce.number().int().min(0).max(10_000).default(200),
  follow: z.stringbool().default(false),
});
export type EventQuery = z.infer<typeof EventQuery>;
