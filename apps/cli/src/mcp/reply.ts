// An MCP client drops the connection, and with it the session, on a message over 10 MiB. A model has less room still.

import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createJimp } from '@jimp/core';
import jpeg from '@jimp/js-jpeg';
import png from '@jimp/js-png';
import { methods as resizing } from '@jimp/plugin-resize';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { cut } from '@tabhold/protocol/executor/limits';
import { inToolWords } from './advice.ts';

const MAX_TEXT_CHARS = 50_000;
const MAX_PICTURES = 4;
const MAX_PICTURE_BYTES = 2 ** 20;
/** Models refuse or shrink what is larger. */
const MAX_PICTURE_SIDE = 2000;

const Picture = createJimp({ formats: [png, jpeg], plugins: [resizing] });

/** What a tool answers. It grows as the work goes on, so that a failure keeps what came before it. */
export class Reply {
  readonly content: CallToolResult['content'] = [];

  text(text: string, limit = MAX_TEXT_CHARS): void {
    const rest = (): string =>
      `[Cut after ${limit} of ${text.length} characters. All is in ${save('result.txt', text)}]`;
    this.content.push({ type: 'text', text: text.length <= limit ? text : `${cut(text, limit)}\n${rest()}` });
  }

  json(value: unknown): void {
    this.text(JSON.stringify(value));
  }

  warnings(messages: string[]): void {
    for (const message of messages) this.text(`Warning: ${inToolWords(message)}`);
  }

  /** Adds a PNG or JPEG, scaled down if need be. */
  async picture(bytes: Buffer, mimeType: string): Promise<void> {
    const whole = (): string => save(mimeType.replace('image/', 'picture.'), bytes);
    const isFull = this.content.filter(({ type }) => type === 'image').length >= MAX_PICTURES;
    const picture = isFull ? undefined : await Picture.fromBuffer(bytes).catch(() => undefined);
    const size = picture && `${picture.width}×${picture.height}`;
    let side = picture ? Math.max(picture.width, picture.height) : 0;
    if (!isFull && side <= MAX_PICTURE_SIDE && bytes.length <= MAX_PICTURE_BYTES) return this.#image(bytes, mimeType);
    if (!picture) return this.text(`There is no room for a picture. It is in ${whole()}`);
    for (side = Math.min(side, MAX_PICTURE_SIDE); ; side = Math.floor(side * 0.7)) {
      const scaled = await picture.scaleToFit({ w: side, h: side }).getBuffer('image/jpeg', { quality: 80 });
      if (scaled.length > MAX_PICTURE_BYTES) continue;
      this.#image(scaled, 'image/jpeg');
      return this.text(`Scaled from ${size} to ${picture.width}×${picture.height}. The whole is in ${whole()}`);
    }
  }

  #image(bytes: Buffer, mimeType: string): void {
    this.content.push({ type: 'image', data: bytes.toString('base64'), mimeType });
  }
}

function save(name: string, data: string | Buffer): string {
  const path = join(mkdtempSync(join(tmpdir(), 'tabhold-mcp-')), name);
  writeFileSync(path, data);
  return path;
}
