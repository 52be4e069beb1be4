import type { CdpTransport, Server } from '@tabhold/playwright/internals';
import type { EngineStart } from '@tabhold/protocol/engine/messages';
import { lendCertificates } from './certificates.ts';
import { leaveDetachedFrames } from './detached-frames.ts';
import { platformOf } from './internals.ts';
import { FFMPEG } from './node/ffmpeg.ts';
import { core } from './playwright.ts';
import { explainRefusals } from './refusals.ts';
import { readStreamedBodies } from './streamed-bodies.ts';
import { carryUploads } from './uploads.ts';

const NO_FFMPEG =
  "Recording a video needs ffmpeg on the machine of tabhold's daemon. Run `npx playwright-core install ffmpeg` there, or put one on the daemon's PATH, and connect again.";

/** `options` are those of `connectOverCDP`. */
export async function connectServer(start: EngineStart, cdp: CdpTransport, options: object = {}): Promise<Server> {
  core.registry.registry.findExecutable('ffmpeg').executablePathOrDie = () => {
    if (start.hasFfmpeg) return FFMPEG;
    throw new Error(NO_FFMPEG);
  };
  // `isServer` has Playwright ignore the paths that a client names.
  const playwright = core.server.createPlaywright({ sdkLanguage: 'javascript', isServer: true });
  const browser = await playwright.chromium.connectOverCDP(core.server.nullProgress, {
    ...options,
    transport: leaveDetachedFrames(carryUploads(explainRefusals(readStreamedBodies(cdp)))),
    artifactsDir: start.folder,
  });
  // Playwright takes its own system for the browser's, as when it says which key `ControlOrMeta` is.
  Object.assign(process, { platform: platformOf({ browser }) });
  lendCertificates(browser);
  return { playwright, browser };
}
