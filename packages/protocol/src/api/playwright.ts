import { z } from 'zod';

export const PLAYWRIGHT_VERSION = /^\d+\.\d+\.\d+[\w.-]{0,40}$/;

export const PlaywrightUrlRequest = z.strictObject({
  /** An absolute path on the daemon's machine. The playwright-core that resolves from there is hosted too. */
  folder: z.string().max(4096).optional(),
  /** In place of `folder`, from a caller on another machine. The request fails unless this version can connect. */
  version: z.string().regex(PLAYWRIGHT_VERSION).optional(),
});
export type PlaywrightUrlRequest = z.infer<typeof PlaywrightUrlRequest>;

export const PlaywrightUrl = z.object({
  /** For `chromium.connect`. */
  url: z.string(),
  /** The version of Playwright that was found in the folder, or that serves `version`, or else tabhold's own. */
  playwrightVersion: z.string(),
});
export type PlaywrightUrl = z.infer<typeof PlaywrightUrl>;
