import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { EngineCode } from '@tabhold/protocol/engine/host';

const CORE = 'lib/coreBundle.js';
const WEBP_CODEC = 'lib/webp_codec.wasm';
/** All that an engine needs of the package playwright-core. */
export const PACKAGE_FILES = [CORE, 'browsers.json', 'package.json'];

/** Those files, and the ones that only later versions have. */
export function filesIn(packageFolder: string): string[] {
  return [...PACKAGE_FILES, ...(existsSync(join(packageFolder, WEBP_CODEC)) ? [WEBP_CODEC] : [])];
}

export interface HostedPlaywright {
  code: EngineCode;
  /** Of the ffmpeg that this version would install. */
  ffmpegRevision: string | undefined;
}

/** Joins a copy of playwright-core to our shims, which find it as `publishedPlaywright`. */
export async function readPlaywright(packageFolder: string): Promise<HostedPlaywright> {
  const read = (name: string): Promise<string> => readFile(join(packageFolder, name), 'utf8');
  const { version } = JSON.parse(await read('package.json'));
  const browsers: { browsers: { name: string; revision: string }[] } = JSON.parse(await read('browsers.json'));
  const text = [
    `var publishedPlaywright = { load(module, exports, require, __dirname) {${await read(CORE)}`,
    `}, files: ${JSON.stringify({ 'package.json': { version }, 'browsers.json': browsers })} };`,
    await readFile(join(__dirname, 'engine/engine.js'), 'utf8'),
  ].join('\n');
  const webpCodec = join(packageFolder, WEBP_CODEC);
  return {
    code: { text, hash: createHash('sha256').update(text).digest('hex'), webpCodec },
    ffmpegRevision: browsers.browsers.find(({ name }) => name === 'ffmpeg')?.revision,
  };
}
