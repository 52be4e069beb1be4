/** Reads `--proxy`, `--arg`, `--extension` and `--chromium` into what is stored with a browser and with a session. */
import { randomUUID } from 'node:crypto';
import { basename, isAbsolute, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { NewSession } from '@tabhold/protocol/api/sessions';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Protocol } from 'devtools-protocol';
import { checkArg } from '../dial/launch/flags.ts';
import { readProxy, serverOf } from '../dial/launch/proxy-url.ts';
import type { SessionOptions, SessionRecord } from '../store/records.ts';
import type { LaunchOptions, Source } from '../store/source.ts';

type Stored = Pick<SessionOptions, 'proxy' | 'extensions'>;

export function checkLaunchOptions(request: NewSession, session: { launches: boolean; isolated: boolean }): void {
  const { proxy, args = [], extensions = [], chromium, backend, commands } = request;
  const launches = session.launches && !commands;
  const mistakes: [wrong: unknown, message: string][] = [
    [
      !launches && (args.length > 0 || extensions.length > 0 || chromium !== undefined),
      '--arg, --extension and --chromium are for a browser that tabhold launches on its own machine.',
    ],
    [proxy !== undefined && backend === 'extension', 'The extension backend cannot set a proxy.'],
    [
      proxy !== undefined && !launches && !session.isolated,
      "On an attached browser --proxy needs --isolated, as the proxy of a running profile is its owner's.",
    ],
    [extensions.length > 0 && session.isolated, 'Extensions run in a profile, so with --profile leave out --isolated.'],
    [extensions.some((path) => !isAbsolute(path)), 'An extension must be the absolute path of a folder.'],
    [
      chromium !== undefined && (chromium === '' || (!isAbsolute(chromium) && basename(chromium) !== chromium)),
      "--chromium must be an absolute path, or a name on the daemon's PATH.",
    ],
  ];
  const [, message] = mistakes.find(([wrong]) => wrong) ?? [];
  if (message) throw new TabholdError('usage', message, { fix: 'See `tabhold session new --help`.' });
  if (proxy !== undefined) readProxy(proxy);
  for (const arg of args) checkArg(arg, proxy !== undefined);
}

/** Extensions do not run in an isolated context, so such a session is kept apart by a browser of its own. */
export function needsOwnBrowser({ extensions = [], profile }: NewSession): boolean {
  return extensions.length > 0 && profile === undefined;
}

/** Whether the browser's profile is a throwaway that no other session will use. */
export function ownsProfile(source: Source): boolean {
  return source.kind === 'launched' && source.launch?.unshared !== undefined;
}

/** For a `LaunchedSource`. Undefined for a plain launch. */
export function launchOptionsOf(request: NewSession): LaunchOptions | undefined {
  const options = { ...askedBy(request), ...(needsOwnBrowser(request) && { unshared: randomUUID() }) };
  return Object.keys(options).length > 0 ? options : undefined;
}

/** For `SessionOptions`: what goes with the session to any browser. */
export function sessionOptionsOf(request: NewSession): Stored {
  const { proxy, extensions } = askedBy(request);
  return { ...(proxy && { proxy }), ...(extensions && { extensions: true }) };
}

/** What a context of the session is made with. A browser that was launched with the proxy gives it to all of them. */
export function contextParams({ proxy }: Stored, source: Source): Protocol.Target.CreateBrowserContextRequest {
  const isInherited = source.kind === 'launched' && source.launch?.proxy === proxy;
  return proxy === undefined || isInherited ? {} : { proxyServer: serverOf(proxy) };
}

/** `--reuse` must not hand out a session that would, say, go around the proxy that was asked for. */
export function checkReusable(request: NewSession, { options, contextId }: SessionRecord, source: Source): void {
  // A session that was moved to an attached browser has only its proxy.
  const launch = source.kind === 'launched' ? source.launch : askedBy(request);
  const has: Record<string, unknown> = {
    ...options,
    extensions: undefined,
    ...launch,
    proxy: options.proxy,
    isolated: contextId !== null,
  };
  const { isolated, allTabs, captureDownloads, pipelineInput } = request;
  const asked = Object.entries({ ...askedBy(request), isolated, allTabs, captureDownloads, pipelineInput });
  const [differing] = asked.find(([key, value]) => value && !isDeepStrictEqual(value, has[key])) ?? [];
  if (!differing) return;
  const singular = differing.replace(/^(arg|extension)s$/, '$1');
  throw notMadeWith(request, `--${singular.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`)}`);
}

/** For `--reuse` of a session that was made otherwise than `flag` asks. */
export function notMadeWith({ name }: NewSession, flag: string): TabholdError {
  return new TabholdError('conflict', `The session named "${name}" was not made with this ${flag}.`, {
    fix: 'End that session first, or choose another name.',
  });
}

function askedBy({ proxy, args = [], extensions = [], chromium }: NewSession): LaunchOptions {
  return {
    ...(proxy !== undefined && { proxy: readProxy(proxy) }),
    ...(args.length > 0 && { args }),
    ...(extensions.length > 0 && { extensions: [...new Set(extensions.map((path) => resolve(path)))] }),
    ...(chromium !== undefined && { chromium }),
  };
}
