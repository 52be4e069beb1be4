import { isIP } from 'node:net';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { parseDuration } from '@tabhold/protocol/duration';

/** One type of value, as config.json or an environment variable spells it. */
export interface Kind<T> {
  /** Completes "It must be …". */
  expected: string;
  /** Undefined for a value that is not of this kind. A relative path starts from `folder`. */
  read(value: unknown, folder: string): T | undefined;
}

/** Node fires a timer of more than 2^31 ms, nearly 25 days, at once. */
const LONGEST_TIMER_MS = parseDuration('24d');

function fromText<T>(expected: string, read: (text: string, folder: string) => T | undefined): Kind<T> {
  return {
    expected,
    read: (value, folder) =>
      ['string', 'number', 'boolean'].includes(typeof value) ? read(String(value).trim(), folder) : undefined,
  };
}

function durationWithin(text: string, least: number, most: number): number | undefined {
  try {
    const ms = parseDuration(text);
    return ms >= least && ms <= most ? ms : undefined;
  } catch {
    return undefined;
  }
}

export const interval = fromText('a duration with a unit, such as 500ms, 30s, 5m or 2h, from 1ms to 24d', (text) =>
  durationWithin(text, 1, LONGEST_TIMER_MS),
);

export const wait = fromText('a duration with a unit, such as 500ms, 30s, 5m or 2h, of at most 24d', (text) =>
  durationWithin(text, 0, LONGEST_TIMER_MS),
);

export const lifetime = fromText('"off", or a duration above zero with a unit, such as 30s, 5m, 2h or 7d', (text) =>
  text.toLowerCase() === 'off' ? null : durationWithin(text, 1, Number.MAX_SAFE_INTEGER),
);

export const port = fromText('a whole number from 0 to 65535', (text) =>
  /^\d+$/.test(text) && Number(text) < 65_536 ? Number(text) : undefined,
);

const UNIT_BYTES: Record<string, number> = { k: 2 ** 10, m: 2 ** 20, g: 2 ** 30 };

export const size = fromText('a size with a unit, such as 500KB or 10MB', (text) => {
  const [, amount, unit = ''] = /^([1-9]\d*) ?([kmg])i?b$/.exec(text.toLowerCase()) ?? [];
  return Number(amount) * (UNIT_BYTES[unit] ?? 0) || undefined;
});

export const flag = fromText('true or false', (text) => {
  if (/^(true|1)$/i.test(text)) return true;
  return /^(false|0)$/i.test(text) ? false : undefined;
});

export function oneOf<const T extends string>(...words: T[]): Kind<T> {
  return fromText(`one of ${words.join(', ')}`, (text) => words.find((word) => word === text.toLowerCase()));
}

export const host = fromText('a host name or an IP address, with no scheme or port', (text) => {
  const name = text.toLowerCase().replace(/^\[(.*)\]$/, '$1');
  return isIP(name) || /^(?![\d.]+$)[\w-]+(\.[\w-]+)*$/.test(name) ? name : undefined;
});

export const hosts: Kind<string[]> = {
  expected: 'a list of host names or IP addresses, with no scheme or port',
  read(value, folder): string[] | undefined {
    const items = typeof value === 'string' ? value.split(',').filter((item) => item.trim()) : value;
    if (!Array.isArray(items)) return undefined;
    const names = items.map((item) => host.read(item, folder));
    return names.every((name) => name !== undefined) ? names : undefined;
  },
};

export const file: Kind<string> = {
  expected: 'the path of a file',
  read: (value, folder) =>
    typeof value === 'string' && value.trim() !== ''
      ? resolve(folder, value.trim().replace(/^~(?=[/\\])/, homedir))
      : undefined,
};

/** A bare name stays one, to be looked up on PATH. */
export const program: Kind<string> = {
  expected: 'the path or the name of a program',
  read: (value, folder) =>
    typeof value === 'string' && /^[^/\\]+$/.test(value.trim()) ? value.trim() : file.read(value, folder),
};
