import { z } from 'zod';
import { EngineChoice, RestoreChoice, Settings, Viewport } from './sessions.ts';

type Removable<Shape extends z.ZodRawShape> = { [Name in keyof Shape]: z.ZodNullable<Shape[Name]> };

/** PATCH /v1/sessions/:session/settings. A value replaces that setting, null removes it, and the rest are kept. */
export const SettingsChange = z.strictObject(
  Object.fromEntries(Object.entries(Settings.shape).map(([name, value]) => [name, value.nullable()])) as Removable<
    typeof Settings.shape
  >,
);
export type SettingsChange = z.infer<typeof SettingsChange>;

/** GET /v1/sessions/:session/settings, and the answer to a change. Header values and script text may be secrets. */
export const SettingsView = z.object({
  viewport: Viewport.nullable(),
  pageHeaders: z.array(z.string()).describe('Their names'),
  initScripts: z.array(z.object({ bytes: z.number() })),
  allowDomains: z.array(z.string()),
  blockDomains: z.array(z.string()),
  expose: z.array(z.number()).optional().describe('Left out while there are none'),
  uploadDirs: z.array(z.string()).optional().describe('Left out while there are none'),
  engine: EngineChoice.optional().describe('Left out while it is auto'),
  restore: RestoreChoice.optional().describe('Left out while it is off'),
  timeline: z.literal('off').optional().describe('Left out while it is on'),
  record: z.literal(true).optional(),
  /** For the person: where the settings are not in force yet. */
  notices: z.array(z.string()),
});
export type SettingsView = z.infer<typeof SettingsView>;
