import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { GROUPS, variablesIn } from '@tabhold/protocol/caller';
import { describeEndpoint, type Endpoint, parseEndpoint } from '@tabhold/protocol/endpoint';
import { TabholdError } from '@tabhold/protocol/errors';
import { environmentOf } from '../host/environment.ts';
import type { AttachedSource, DialledSource, LaunchedSource, Source } from '../store/source.ts';
import { addressOf, checkHeaders } from './attach/addresses.ts';
import { ProfileRoute } from './attach/profile-route.ts';
import { UrlRoute } from './attach/url-route.ts';
import { CommandRoute, commandIdentity } from './command/command-route.ts';
import { LaunchedRoute } from './launch/launched-route.ts';
import type { LinkMemory, Route, RouteContext } from './route.ts';
import { leaveFormerHost, type RemoteContext, usesLaunched } from './ssh/remote-chromium.ts';
import { SshRoute } from './ssh/ssh-route.ts';

type Attached = Pick<AttachedSource, 'endpoint' | 'headers' | 'launch'>;

export function createRoute(source: DialledSource, context: RouteContext): Route {
  if (source.kind === 'command') return new CommandRoute(source, context, (printed) => attachedRoute(printed, context));
  if (source.kind === 'launched') return new LaunchedRoute(source, context);
  const route: Route = attachedRoute(source, context);
  route.release ??= () => leaveFormerHost(context);
  return route;
}

/** Whether the browser runs on until we release it. */
export function needsRelease(source: Source, memory: LinkMemory): boolean {
  if (source.kind === 'command' && source.commands.release !== undefined) return true;
  return source.kind === 'launched' || usesLaunched(memory);
}

export function attachedRoute(source: Attached, context: RemoteContext): UrlRoute | ProfileRoute | SshRoute {
  const endpoint = endpointOf(source);
  if (endpoint.kind === 'ssh') return new SshRoute(endpoint, source, context);
  if (endpoint.kind === 'url') return new UrlRoute(addressOf(endpoint.url, source.headers), context);
  return new ProfileRoute(endpoint.kind === 'folder' ? endpoint.path : null, checkHeaders(source.headers), context);
}

/** Safe for status, logs and errors. */
export function describeSource(source: DialledSource): string {
  return source.kind === 'attached' ? describeEndpoint(endpointOf(source)) : source.kind;
}

/** Equal for sources that reach the same place in the same way. */
export function sourceKey(source: DialledSource): string {
  return createHash('sha256')
    .update(JSON.stringify(identityOf(source)))
    .digest('hex');
}

/** The source's endpoint, with a folder's path made plain. */
export function endpointOf(source: Attached): Endpoint {
  const endpoint = parseEndpoint(source.endpoint);
  if (endpoint.kind !== 'folder') return endpoint;
  const path = /^~([/\\]|$)/.test(endpoint.path) ? join(homedir(), endpoint.path.slice(1)) : endpoint.path;
  if (isAbsolute(path)) return { kind: 'folder', path: resolve(path) };
  throw new TabholdError('bad_endpoint', 'The endpoint has no port, and is not the absolute path of a folder.', {
    fix: "Add the port, as in gpu-box:9222, or give the full path of the browser's profile folder.",
  });
}

/** A browser stays on the display and the proxy that it was started with. */
function surroundingsOf({ caller, headed }: LaunchedSource): unknown {
  const env = environmentOf(caller, {});
  return [Object.entries(variablesIn(GROUPS.proxy, env)).sort(), headed && [env.DISPLAY, env.WAYLAND_DISPLAY]];
}

function identityOf(source: DialledSource): unknown {
  if (source.kind === 'command') return commandIdentity(source);
  if (source.kind === 'launched')
    return [source.headed, source.profile ? resolve(source.profile) : surroundingsOf(source), source.launch];
  const endpoint = endpointOf(source);
  if (endpoint.kind === 'url') return addressOf(endpoint.url, source.headers);
  return [endpoint, checkHeaders(source.headers), source.launch === true];
}
