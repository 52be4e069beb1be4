import { z } from 'zod';

/** POST /v1/sessions/:session/cdp */
export const RawCommand = z.strictObject({
  method: z.string().regex(/^\w+\.\w+$/, 'must be written like Page.navigate'),
  params: z.record(z.string(), z.unknown()).optional(),
  browser: z.boolean().optional().describe('At browser level, instead of on the current tab'),
  timeoutMs: z
    .number()
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional()
    .describe('60 s unless given. Its clock stops while the link is down'),
});
export type RawCommand = z.infer<typeof RawCommand>;

/** `warnings` say what was restored on a new CDP session, and what went with the old one. */
export const RawReply = z.object({ result: z.record(z.string(), z.unknown()), warnings: z.array(z.string()) });
export type RawReply = z.infer<typeof RawReply>;
