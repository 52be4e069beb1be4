import { createReadStream, readFileSync, statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { fileError } from '@tabhold/client/file-error';
import { waitingFor } from '@tabhold/client/wait';
import { TabholdError } from '@tabhold/protocol/errors';
import { encodingOf } from '@tabhold/protocol/text-encoding';
import { refuseQuoted } from './shell-quotes.ts';

export interface Script {
  code: string;
  filename?: string;
}

/** More than the daemon takes in any encoding. It is there for input that never ends. */
const MAX_INPUT_MEBIBYTES = 32;

/** The script that `-e`, `-f` or stdin gives. */
export async function readScript(source: { eval?: string; file?: string }): Promise<Script> {
  const script = await read(source);
  if (script.code.trim() === '') throw noScript(`${script.filename ?? 'The script'} is empty.`);
  return script;
}

async function read({ eval: code, file }: { eval?: string; file?: string }): Promise<Script> {
  if (code !== undefined) {
    refuseQuoted(code);
    return { code };
  }
  if (file !== undefined && file !== '-') {
    const code = isPlainFile(file) ? readScriptFile(file) : await readStream(createReadStream(file), file);
    return { code, filename: file };
  }
  if (file === undefined && process.stdin.isTTY) throw noScript('No script was given.');
  return { code: await readStream(process.stdin, 'stdin') };
}

/** Such a file is read at once, which is quicker than a stream. A pipe or a device may be slow, or endless. */
function isPlainFile(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_INPUT_MEBIBYTES * 2 ** 20;
  } catch {
    return false;
  }
}

async function readStream(stream: Readable, name: string): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  await waitingFor(`Waiting for the script on ${name}`, async () => {
    for await (const chunk of stream) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_INPUT_MEBIBYTES * 2 ** 20) return;
    }
  }).catch((error) => {
    throw fileError('read', name, error);
  });
  if (stream.readableEnded) return decodeScript(Buffer.concat(chunks), `The script on ${name}`);
  throw new TabholdError('too_large', `The script on ${name} is over ${MAX_INPUT_MEBIBYTES} MiB. Nothing ran.`, {
    fix: 'Keep data in a file, and read it from the script.',
  });
}

export function readScriptFile(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw fileError('read', path, error);
  }
  return decodeScript(bytes, path);
}

/** UTF-8 or UTF-16, with or without a BOM, and with any line ends. A legacy code page is refused rather than guessed. */
export function decodeScript(bytes: Buffer, name: string): string {
  const encoding = encodingOf(bytes);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lines = new TextDecoder(encoding).decode(bytes).split('\n');
    throw notText(
      `${name} is not valid ${encoding.toUpperCase()} on line ${lines.findIndex((line) => line.includes('\ufffd')) + 1}.`,
    );
  }
  if (text.includes('\0\0') || text.startsWith('\0')) throw notText(`${name} is neither UTF-8 nor UTF-16 text.`);
  return text
    .replace(/^\ufeff+/, '')
    .replace(/\r*\n|\r/g, '\n')
    .replace(/^#!/, '//');
}

function notText(message: string): TabholdError {
  return new TabholdError('usage', `${message} Nothing ran.`, { fix: 'Save the script as UTF-8.' });
}

function noScript(message: string): TabholdError {
  return new TabholdError('usage', message, { fix: 'Give the script with -e "code", with -f <file>, or on stdin.' });
}
