/** Which browser a session goes to, and whether it may use that browser's profile. */

import type { MoveSession } from '@tabhold/protocol/api/restore';
import type { NewSession } from '@tabhold/protocol/api/sessions';
import type { Called } from '@tabhold/protocol/caller';
import { browserGuid, parseEndpoint } from '@tabhold/protocol/endpoint';
import { ownsProfile } from '../sessions/launch-options.ts';
import { checkRequest, sourceOf } from '../sessions/new-session.ts';
import type { Session } from '../sessions/session.ts';
import type { LaunchedSource, Source } from '../store/source.ts';

/** Where the browser's successor is. A URL with a browser's id in it names only the one that has gone. */
export function successorOf(source: Source): Source {
  if (source.kind !== 'attached') return source;
  const endpoint = parseEndpoint(source.endpoint);
  if (endpoint.kind !== 'url' || browserGuid(endpoint.url.pathname) === null) return source;
  const { url } = endpoint;
  url.pathname = url.pathname.replace(/\/devtools\/browser\/.*/, '');
  url.protocol = url.protocol.replace('ws', 'http');
  return { ...source, endpoint: url.href };
}

/** How its first browser was launched, if one was. */
export function launchOf({ options, browser }: Session): LaunchedSource | undefined {
  const { source } = browser.record;
  return options.launch ?? (source.kind === 'launched' ? source : undefined);
}

export function destinationOf(session: Session, request: Called<MoveSession>): Source {
  checkRequest(request);
  const { pipelineInput } = session.options;
  const asked = sourceOf({ ...request, link: request.link ?? (pipelineInput ? 'keeper' : undefined) });
  const launch = launchOf(session);
  if (asked.kind !== 'launched' || !launch) return asked;
  return {
    ...launch,
    headed: asked.headed,
    link: request.link ?? launch.link,
    caller: request.caller ?? launch.caller,
  };
}

export function namesBrowser({ attach, commands, backend, headed, profile }: NewSession): boolean {
  return backend === 'extension' || Boolean(headed) || [attach, commands, profile].some((one) => one !== undefined);
}

/** The flag, other than `--attach`, by which a request asks for another browser than that of `source`. */
export function flagForOtherBrowser(
  { commands, backend, headed, profile }: NewSession,
  source: Source,
): string | undefined {
  const launched = source.kind === 'launched' ? source : undefined;
  if (commands && source.kind !== 'command') return '--attach-command';
  if (backend === 'extension' && source.kind !== 'extension') return '--backend';
  if (headed && !launched?.headed) return '--headed';
  return profile !== undefined && profile !== launched?.profile ? '--profile' : undefined;
}

export function madeIsolated({ options, contextId }: Session): boolean {
  return options.madeIsolated ?? contextId !== null;
}

/** Logins are written into a profile only if tabhold launched it for this session, and no other session uses it. */
export function needsContext(session: Session, to: Source, bringsLogins: boolean, everyone: Session[]): boolean {
  if (ownsProfile(to)) return false;
  if (madeIsolated(session)) return true;
  if (to.kind !== 'launched') return bringsLogins || session.options.proxy !== undefined;
  const sharesIt = (other: Session): boolean => other.contextId === null && profileOf(other) === to.profile;
  return to.profile === null || (bringsLogins && everyone.some((other) => other !== session && sharesIt(other)));
}

export function profileOf({ browser: { record } }: Session): string | null {
  return record.source.kind === 'launched' ? record.source.profile : null;
}
