// The rules for contexts and tabs that the keeper applies too. A context that an engine made is that client's alone, so
// the keeper lets an engine in the browser act on it at once, and tells the broker afterwards.

import type { Params } from '@tabhold/protocol/cdp/types';

/** They act on the context that they name. */
export const IN_CONTEXT = [
  'Browser.grantPermissions',
  'Browser.setPermission',
  'Browser.resetPermissions',
  'Storage.getCookies',
  'Storage.setCookies',
  'Storage.clearCookies',
] as const;

/** A client's context ends with its browser-level CDP session, however that ends. */
export function contextParams(asked: Params<'Target.createBrowserContext'>): Params<'Target.createBrowserContext'> {
  return { ...asked, disposeOnDetach: true };
}

/** Behind the tab that a person may be looking at, unless the caller says otherwise. */
export function tabParams(asked: Params<'Target.createTarget'>, personal: boolean): Params<'Target.createTarget'> {
  return { ...(personal && asked.focus === undefined && { background: true }), ...asked };
}

/** By this command, on an engine's browser-level CDP session, the broker gives the keeper that engine's `Terms`. */
export const SET_TERMS = 'Tabhold.setTerms';

/** CDP sessions are named by their ids. */
export interface Terms {
  /** The broker's own. */
  control: string | undefined;
  /** The attacher whose paused targets are for the engine. */
  attacher: string | undefined;
  /** The attachers of clients that see its contexts too, as the enforcer does. It gets a target after all of those. */
  guards: string[];
  /** The attachers of its session's other clients. */
  fellows: string[];
  /** False if the daemon has to set each context up. */
  makesContexts: boolean;
  personal: boolean;
  /** What the broker sets on a context whose client has a policy for downloads. */
  downloads: Params<'Browser.setDownloadBehavior'> | undefined;
}

/** By this event, on the same CDP session, the keeper tells the broker of a command that it has run for the engine. */
export const RAN = 'Tabhold.ran';

export interface Ran {
  method: string;
  params: object;
  result: object;
}
