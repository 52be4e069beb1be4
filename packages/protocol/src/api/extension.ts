import { z } from 'zod';

export const PairedBrowser = z.object({
  /** What `--browser` and `extension unpair` take, and the browser's id in `status`. */
  id: z.string(),
  product: z.string(),
  extensionVersion: z.string(),
  pairedAt: z.string(),
  connected: z.boolean(),
  /** Null if this daemon has not heard from it since it started. */
  lastSeenAgoMs: z.number().nullable(),
  /** Why its last connection ended or was refused. Null while it is connected. */
  detail: z.string().nullable(),
});
export type PairedBrowser = z.infer<typeof PairedBrowser>;

/** GET /v1/extension. `path` is the folder to load unpacked, on the daemon's machine. */
export const ExtensionInfo = z.object({ path: z.string(), browsers: z.array(PairedBrowser) });
export type ExtensionInfo = z.infer<typeof ExtensionInfo>;

/** POST /v1/extension/pairings. `url` is a secret that pairs the one browser it is first opened in. */
export const PairingLink = z.object({ url: z.string(), expiresAt: z.string(), path: z.string() });
export type PairingLink = z.infer<typeof PairingLink>;

/** DELETE /v1/extension/pairings/:id. The browser's sessions are ended, and their tabs stay open. */
export const Unpaired = z.object({ id: z.string(), endedSessions: z.array(z.string()) });
export type Unpaired = z.infer<typeof Unpaired>;
