import { z } from 'zod';
import { CheckedTab, CreatedSession, NewSession } from './sessions.ts';

/** Where to. With none of these, a headless browser that tabhold launches. */
export const MoveSession = NewSession.pick({
  attach: true,
  launch: true,
  commands: true,
  headers: true,
  headed: true,
  link: true,
}).extend({ force: z.boolean().optional().describe('Move it although something cannot be taken along') });
export type MoveSession = z.infer<typeof MoveSession>;

/** With `state`, the session comes back with these logins in place of its checkpoint's. */
export const RestoreSession = NewSession.pick({ state: true });
export type RestoreSession = z.infer<typeof RestoreSession>;

/** What a restore or a move brought back. The `session.restored` event has the same fields. */
export const Restoration = z.object({
  cause: z.string(),
  fromBrowserId: z.string(),
  isolated: z.boolean(),
  /** `trouble` says why a tab does not show its URL. */
  tabs: z.array(
    z.object({ targetId: z.string(), formerTargetId: z.string(), url: z.string(), trouble: z.string().nullable() }),
  ),
  /** How many were written. Null if it brought none. */
  logins: z.object({ cookies: z.number(), origins: z.number() }).nullable(),
  checkpointAgeMs: z.number().nullable(),
  lost: z.array(z.string()),
});
export type Restoration = z.infer<typeof Restoration>;

export const RestoredSession = CreatedSession.extend({
  restoration: Restoration.nullable().describe('Null if the session stayed where it was'),
});
export type RestoredSession = z.infer<typeof RestoredSession>;

export const RestoredTab = CheckedTab.extend({ notices: z.array(z.string()) });
export type RestoredTab = z.infer<typeof RestoredTab>;
