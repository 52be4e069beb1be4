// Playwright's storage-state format, with the session's tabs beside it.

import { z } from 'zod';

export const SavedCookie = z.object({
  name: z.string(),
  value: z.string(),
  /** With a leading dot, it also goes to subdomains. */
  domain: z.string(),
  path: z.string(),
  /** In Unix seconds, or -1 for a session cookie. */
  expires: z.number(),
  httpOnly: z.boolean(),
  secure: z.boolean(),
  sameSite: z.enum(['Strict', 'Lax', 'None']).optional(),
  /** The top-level site of a partitioned cookie. */
  partitionKey: z.string().optional(),
  _crHasCrossSiteAncestor: z.boolean().optional(),
});
export type SavedCookie = z.infer<typeof SavedCookie>;

export const StorageItem = z.object({ name: z.string(), value: z.string() });
export type StorageItem = z.infer<typeof StorageItem>;

const keyed = { name: z.string(), keyPath: z.string().optional(), keyPathArray: z.array(z.string()).optional() };
const anyJson = z.unknown().optional();

export const SavedDatabase = z.object({
  name: z.string(),
  version: z.number().int().positive(),
  stores: z.array(
    z.object({
      ...keyed,
      autoIncrement: z.boolean().default(false),
      indexes: z
        .array(z.object({ ...keyed, multiEntry: z.boolean().default(false), unique: z.boolean().default(false) }))
        .default([]),
      /** What JSON cannot hold as it is, such as a date, is in the encoded field. */
      records: z.array(z.object({ key: anyJson, keyEncoded: anyJson, value: anyJson, valueEncoded: anyJson })),
    }),
  ),
});
export type SavedDatabase = z.infer<typeof SavedDatabase>;

/** An entry of the origin private file system. */
export const SavedFile = z.object({
  path: z.string(),
  type: z.enum(['file', 'directory']),
  base64: z.string().optional(),
});
export type SavedFile = z.infer<typeof SavedFile>;

export const SavedOrigin = z.object({
  origin: z.string(),
  localStorage: z.array(StorageItem),
  indexedDB: z.array(SavedDatabase).optional(),
  opfs: z.array(SavedFile).optional(),
});
export type SavedOrigin = z.infer<typeof SavedOrigin>;

/** Whose storage is meant. Chromium keeps a cross-site frame's apart for each top-level site. */
export const Place = z.object({
  origin: z.string(),
  /** The origins of the documents around such a frame, from the top down. */
  within: z.array(z.string()).max(32).optional(),
});
export type Place = z.infer<typeof Place>;

export const SavedFrame = SavedOrigin.extend(Place.shape);
export type SavedFrame = z.infer<typeof SavedFrame>;

export const SavedTab = z.object({
  url: z.string(),
  current: z.boolean().default(false),
  sessionStorage: z.array(StorageItem).default([]),
  /** The sessionStorage that its frames do not share with its page. */
  frames: z
    .array(Place.extend({ sessionStorage: z.array(StorageItem) }))
    .max(1000)
    .optional(),
  /** Of the tab that it was saved from. */
  targetId: z.string().optional(),
  /** Its page was the answer to a POST. */
  posted: z.boolean().optional(),
});
export type SavedTab = z.infer<typeof SavedTab>;

export const SavedState = z.object({
  cookies: z.array(SavedCookie),
  origins: z.array(SavedOrigin),
  /** Not among `origins`, where Playwright would give their storage to top-level pages. */
  frames: z.array(SavedFrame).optional(),
  tabs: z.array(SavedTab),
});
export type SavedState = z.infer<typeof SavedState>;

export const SaveRequest = z.strictObject({
  /** Only these, each with its subdomains. */
  domains: z.array(z.string()).max(1000).optional(),
  /** In a shared profile, also the sites that the session has not visited. */
  allSites: z.boolean().optional(),
});
export type SaveRequest = z.infer<typeof SaveRequest>;

/** `lost` has a short phrase for each thing that could not be copied, and `notices` say the same in sentences. */
export const CapturedState = z.object({ state: SavedState, notices: z.array(z.string()), lost: z.array(z.string()) });
export type CapturedState = z.infer<typeof CapturedState>;

export const StateToLoad = z
  .union([z.string(), z.array(z.unknown()), z.record(z.string(), z.unknown())])
  .describe('A storage state, an array of cookies, or the text of such a file or of a cookies.txt');

/** How much of a state a session was given, and how many entries were skipped. */
export const LoadedState = z.object({
  cookies: z.number(),
  origins: z.number(),
  tabs: z.number(),
  expired: z.number(),
  invalid: z.number(),
});
export type LoadedState = z.infer<typeof LoadedState>;

export const LoadRequest = z.strictObject({ state: StateToLoad });
export type LoadRequest = z.infer<typeof LoadRequest>;

/** `notices` name what was skipped. */
export const LoadOutcome = z.object({ loaded: LoadedState, notices: z.array(z.string()) });
export type LoadOutcome = z.infer<typeof LoadOutcome>;
