import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { thisSystem } from '@tabhold/client/system';
import type { Check } from '@tabhold/protocol/api/doctor';
import { fail, ok, warn } from '@tabhold/protocol/checks';
import { TabholdError } from '@tabhold/protocol/errors';
import { findChromium } from '../dial/launch/find-chromium.ts';
import { unlessTooOld } from './version.ts';

const VERSION_TIMEOUT_MS = 15_000;

/** Whether `session new` has a browser to launch. Having none is a fault only if the setting names one. */
export async function checkChromium(setting: string | null): Promise<Check> {
  let program: string;
  try {
    program = findChromium(setting);
  } catch (thrown) {
    const { message, fix } = TabholdError.from(thrown);
    return setting ? fail('chromium', message, fix) : warn('chromium', `${message} Only --attach will work.`, fix);
  }
  if (!thisSystem().browsers.printsVersion) return ok('chromium', program);

  const bounded = { timeout: VERSION_TIMEOUT_MS, killSignal: 'SIGKILL' } as const;
  const { stdout } = await promisify(execFile)(program, ['--version'], bounded).catch(() => ({ stdout: '' }));
  const version = /^.*?\d+\.\d+\.\d+\.\d+/m.exec(stdout)?.[0];
  if (version) return unlessTooOld(ok('chromium', `${version} at ${program}`), version);
  return fail(
    'chromium',
    `${program} does not run, or is not a Chromium: --version gave no version.`,
    `Run \`${program} --version\` to see why, or set TABHOLD_CHROMIUM to another browser.`,
  );
}
