import { z } from 'zod';

/** `skipped` is not checked, because an earlier step failed or the check does not apply. `name` is stable. */
export const Check = z.object({
  name: z.string(),
  status: z.enum(['ok', 'warn', 'fail', 'skipped']),
  message: z.string(),
  fix: z.string().nullable(),
});
export type Check = z.infer<typeof Check>;

/** POST /v1/doctor. With `attach` it walks the path to that endpoint; without, it checks the daemon and its links. */
export const DoctorRequest = z.strictObject({
  /** Any endpoint form. A profile folder must be an absolute path. */
  attach: z.string().optional(),
  headers: z.record(z.string(), z.string()).optional(),
});
export type DoctorRequest = z.infer<typeof DoctorRequest>;

/** `ok` is false if any check failed. */
export const DoctorReport = z.object({ ok: z.boolean(), checks: z.array(Check) });
export type DoctorReport = z.infer<typeof DoctorReport>;
