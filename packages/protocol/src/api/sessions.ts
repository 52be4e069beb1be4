import { z } from 'zod';
import { BrowserCommands } from './commands.ts';
import { LaunchRequest } from './launch.ts';
import { LoadedState, StateToLoad } from './logins.ts';
import { Switch } from './timeline.ts';

export const LinkChoice = z.enum(['auto', 'keeper', 'direct']);
export type LinkChoice = z.infer<typeof LinkChoice>;

/** Where Playwright's server half runs for the session's scripts. */
export const EngineChoice = z.enum(['auto', 'browser', 'local']);
export type EngineChoice = z.infer<typeof EngineChoice>;

/** Whether a session keeps a checkpoint, and is restored unasked when its browser is gone. */
export const RestoreChoice = z.enum(['auto', 'off']);
export type RestoreChoice = z.infer<typeof RestoreChoice>;

export const EngineView = z.object({ choice: EngineChoice, inUse: z.enum(['browser', 'local']), why: z.string() });
export type EngineView = z.infer<typeof EngineView>;

export const MAX_VIEWPORT_SIDE = 16_384;

const Side = z.number().int().min(1).max(MAX_VIEWPORT_SIDE);
export const Viewport = z.strictObject({ width: Side, height: Side });
export type Viewport = z.infer<typeof Viewport>;

/** What a session can be made with, and can also be given later. */
export const Settings = z
  .strictObject({
    viewport: Viewport,
    pageHeaders: z.record(z.string(), z.string()),
    initScripts: z.array(z.string()).describe('Source text, run in this order'),
    allowDomains: z.array(z.string()),
    blockDomains: z.array(z.string()),
    expose: z.array(z.number()).describe("Ports of the daemon's machine that the tabs reach as localhost"),
    uploadDirs: z.array(z.string()).describe("Folders of the daemon's machine that uploads by path may read"),
    engine: EngineChoice,
    restore: RestoreChoice,
    timeline: Switch,
    record: z.boolean().describe('Whether the timeline keeps pictures of the tabs in use'),
  })
  .partial();
export type Settings = z.infer<typeof Settings>;

export const NewSession = z.strictObject({
  /** Any endpoint form. A profile folder must be an absolute path. */
  attach: z.string().optional(),
  headers: z.record(z.string(), z.string()).optional(),
  commands: BrowserCommands.optional(),
  /** With an ssh:// endpoint: start a headless Chromium on that host if none answers. */
  launch: z.boolean().optional(),
  backend: z.enum(['cdp', 'extension']).optional(),
  /** Which paired browser, with the extension backend. */
  browser: z.string().optional(),
  headed: z.boolean().optional(),
  /** An absolute path. */
  profile: z.string().optional(),
  ...LaunchRequest.shape,
  name: z.string().optional(),
  reuse: z.boolean().optional(),
  /** How long it may go unused. Null: for ever. */
  ttlMs: z.number().int().min(1000).nullable().optional(),
  tab: z.string().min(1).optional(),
  allTabs: z.boolean().optional(),
  isolated: z.boolean().optional(),
  state: StateToLoad.optional(),
  /** A session whose logins, tabs and settings it starts with. */
  from: z.string().optional(),
  captureDownloads: z.boolean().optional(),
  link: LinkChoice.optional(),
  pipelineInput: z.boolean().optional(),
  readAhead: Switch.optional(),
  port: z.number().int().min(0).max(65_535).optional(),
  ...Settings.shape,
});
export type NewSession = z.infer<typeof NewSession>;

export const Tab = z.object({ targetId: z.string(), url: z.string(), title: z.string(), current: z.boolean() });
export type Tab = z.infer<typeof Tab>;

export const TabTrouble = z.object({
  kind: z.enum([
    'crashed',
    'dialog',
    'breakpoint',
    'authentication',
    'intercepted',
    'navigation',
    'busy',
    'blocked',
    'refused',
  ]),
  message: z.string(),
  fix: z.string(),
});
export type TabTrouble = z.infer<typeof TabTrouble>;

/** `stuck` says why it cannot be used as it is, if that is so. */
export const CheckedTab = Tab.extend({ stuck: TabTrouble.nullable() });
export type CheckedTab = z.infer<typeof CheckedTab>;

export const ListedTab = CheckedTab.extend({
  /** Its owner, if it has one. */
  sessionId: z.string().nullable(),
  /** Why clients are not given it yet. Tabs outside the session are not asked. */
  trouble: z.enum(['crashed', 'unresponsive']).nullable(),
});
export type ListedTab = z.infer<typeof ListedTab>;

export const SessionState = z.enum(['ready', 'waiting', 'tab_gone', 'browser_gone']);
export type SessionState = z.infer<typeof SessionState>;

/** A person at the dashboard holds the session (`tookOver`), or a script's `handoff` waits for one (`asked`). */
export const PersonRole = z.enum(['asked', 'tookOver']);
export type PersonRole = z.infer<typeof PersonRole>;

export const SessionView = z.object({
  id: z.string(),
  name: z.string().nullable(),
  state: SessionState,
  cdpUrl: z.string(),
  port: z.number().nullable(),
  clients: z.number(),
  browserId: z.string(),
  engine: EngineView,
  person: PersonRole.optional(),
  tabs: z.array(Tab),
});
export type SessionView = z.infer<typeof SessionView>;

/** `notices` are for the person: what was done other than they may expect. */
export const CreatedSession = SessionView.extend({ loaded: LoadedState.optional(), notices: z.array(z.string()) });
export type CreatedSession = z.infer<typeof CreatedSession>;

export const EndedSession = z.object({ id: z.string(), name: z.string().nullable(), notices: z.array(z.string()) });
export type EndedSession = z.infer<typeof EndedSession>;
