// Playwright compares WebP pictures with a codec that it reads from its package. That is too large to cross the link
// before every first run, so the daemon sends it ahead of the first call that needs it.

import { Kind } from '@tabhold/protocol/engine/messages';
import { receive } from '../port.ts';
import { notInEngine } from './absent.ts';

let codec = '';

receive(Kind.webpCodec, (base64) => {
  codec = base64;
});

export function readFileSync(path: string): Buffer {
  if (!codec || !path.endsWith('webp_codec.wasm')) throw notInEngine(`the file ${path}`);
  return Buffer.from(codec, 'base64');
}
