/** Checks what `session new` asks for, before and after the browser has been reached. */

import { isAbsolute } from 'node:path';
import type { NewSession } from '@tabhold/protocol/api/sessions';
import type { Called } from '@tabhold/protocol/caller';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Link } from '../link/link.ts';
import type { DialledSource } from '../store/source.ts';
import { checkLaunchOptions, launchOptionsOf, needsOwnBrowser } from './launch-options.ts';

const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]{0,63}$/u;

export function checkRequest(request: NewSession): void {
  const { name, profile, backend, commands } = request;
  const attach = request.attach ?? commands?.attach;
  const launches = attach === undefined && backend !== 'extension';
  const hasHeaders = Object.keys(request.headers ?? {}).length > 0;
  const mistakes: [wrong: unknown, message: string][] = [
    [name !== undefined && !NAME.test(name), 'A name has up to 64 letters, digits, spaces, dots, - and _.'],
    [request.reuse && name === undefined, '--reuse needs --name.'],
    [commands && request.attach !== undefined, '--attach and --attach-command name two different browsers.'],
    [request.state !== undefined && request.from !== undefined, '--state and --from name two different logins.'],
    [
      request.record && request.timeline === 'off',
      '--record keeps pictures in the timeline, which --timeline turns off.',
    ],
    [request.from?.trim() === '', '--from is an empty string.'],
    [request.launch && !/^\s*ssh:\/\//i.test(attach ?? ''), '--launch goes with --attach ssh://host.'],
    [backend === 'extension' && attach !== undefined, '--attach and --backend extension name two different browsers.'],
    [backend !== 'extension' && request.browser !== undefined, '--browser goes with --backend extension.'],
    [hasHeaders && attach === undefined, '--header goes with --attach.'],
    [
      !launches && (request.headed || profile !== undefined),
      '--headed and --profile are for a browser that tabhold launches.',
    ],
    [profile !== undefined && !isAbsolute(profile), 'A profile must be an absolute path.'],
    [
      request.tab !== undefined && isIsolated(request),
      "--tab adopts a tab with the profile's cookies, so it needs --attach or --profile, and no --isolated, which --state and --from imply.",
    ],
  ];
  const [, message] = mistakes.find(([wrong]) => wrong) ?? [];
  if (message) throw new TabholdError('usage', message, { fix: 'See `tabhold session new --help`.' });
  if (backend === 'extension') checkForExtension(request);
  checkLaunchOptions(request, { launches, isolated: isIsolated(request) });
}

function checkForExtension(request: NewSession): void {
  const { isolated, link = 'auto', pipelineInput, captureDownloads } = request;
  const limits: [asked: unknown, message: string][] = [
    [isolated, '--isolated: an extension cannot make browser contexts'],
    [isIsolated(request), '--state or --from: they need a browser context, which an extension cannot make'],
    [link !== 'auto', '--link: the extension is the link'],
    [pipelineInput, '--pipeline-input: it needs a keeper'],
    [captureDownloads, '--capture-downloads: an extension cannot redirect downloads'],
  ];
  const [, message] = limits.find(([asked]) => asked) ?? [];
  if (!message) return;
  throw new TabholdError('unsupported', `The extension backend cannot do ${message}.`, {
    fix: 'Leave the flag out, or use --attach.',
  });
}

/** Sessions that share the launched browser's throwaway profile share nothing else. */
export function isIsolated(request: NewSession): boolean {
  if (needsOwnBrowser(request)) return false;
  const { isolated, attach, commands, backend, profile, state, from } = request;
  // Saved logins go into a profile only if the caller names it.
  if ((state ?? from) !== undefined && profile === undefined) return true;
  return isolated === true || (attach === undefined && !commands && backend !== 'extension' && profile === undefined);
}

export function sourceOf(request: Called<NewSession>): DialledSource {
  const { attach, headers = {}, headed = false, profile = null, link = 'auto', caller } = request;
  if (request.commands) return { kind: 'command', commands: request.commands, headers, link, caller };
  return attach === undefined
    ? { kind: 'launched', headed, profile, link, launch: launchOptionsOf(request), caller }
    : { kind: 'attached', endpoint: attach, headers, launch: request.launch, link, caller };
}

export function checkLink({ link: asked = 'auto', pipelineInput }: NewSession, { mode, notice }: Link): void {
  const why = notice ? ` ${notice}` : '';
  if (asked !== 'auto' && asked !== mode) {
    throw new TabholdError('conflict', `This browser already has a ${mode} link, and a browser has only one.${why}`, {
      fix: 'Leave out --link, or end its other sessions first and run `tabhold release`.',
    });
  }
  if (pipelineInput && mode !== 'keeper') {
    throw new TabholdError('unsupported', `--pipeline-input needs a keeper link, and this one is ${mode}.${why}`, {
      fix: 'Pass --link keeper, or leave out --pipeline-input.',
    });
  }
}
