// What an attach or refresh command prints. It is secret, so no error repeats any of it.

import { parseEndpoint } from '@tabhold/protocol/endpoint';
import { TabholdError } from '@tabhold/protocol/errors';
import { z } from 'zod';
import { checkHeaders } from '../attach/addresses.ts';
import { CommandError } from './command-error.ts';
import type { CommandOutput } from './run-command.ts';

export interface Printed {
  endpoint: string;
  headers: Record<string, string>;
}

/** Other keys are for the later commands, which get the whole output. */
const PrintedJson = z.object({
  url: z.string().nullish(),
  headers: z.record(z.string(), z.union([z.string(), z.number()]).transform(String)).nullish(),
});

/** What a refresh leaves out stays as it was `before`. */
export function readPrinted(name: string, { stdout, stderr }: CommandOutput, before?: Printed): Printed {
  const refuse = (what: string): CommandError =>
    new CommandError('bad_endpoint', `${name} printed ${what}`, stderr, {
      fix: 'Have it print only an endpoint, or JSON like {"url": "wss://…", "headers": {…}}, and all else to stderr.',
      retryable: false,
    });
  const text = stdout.trim();
  if (isNothing(text)) throw refuse(`${text || 'nothing'}.`);
  const isJson = /^(\{|"|\[(?![\da-f:.]+\]:))/i.test(text);
  if (!isJson && /[\r\n]/.test(text)) throw refuse('several lines.');

  const value = isJson ? parseJson(text) : text;
  if (value === undefined) throw refuse('JSON that cannot be read.');
  const { data } = PrintedJson.safeParse(typeof value === 'string' ? { url: value } : value);
  if (!data) throw refuse('JSON in which "url" is not a string, or "headers" not an object of strings.');
  const endpoint = data.url ?? (data.headers && before?.endpoint);
  if (typeof endpoint !== 'string') throw refuse('JSON with no "url".');
  try {
    const parsed = parseEndpoint(endpoint);
    // Any stray words would pass for a folder's name, which errors show.
    if (parsed.kind === 'folder' && !/^([/\\~]|[a-z]:)/i.test(parsed.path)) throw new Error();
    return { endpoint, headers: data.headers ? checkHeaders(data.headers) : (before?.headers ?? {}) };
  } catch (error) {
    throw refuse(`no usable endpoint.${error instanceof TabholdError ? ` ${error.message}` : ''}`);
  }
}

/** `jq -r` prints null for a key that is missing. */
export function isNothing(stdout: string): boolean {
  return ['', 'null'].includes(stdout.trim());
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
