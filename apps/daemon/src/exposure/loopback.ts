import type { LookupFunction } from 'node:net';

const ADDRESSES = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

const lookup: LookupFunction = (_name, _options, found) => found(null, ADDRESSES);

/** How an exposed port is dialled, whichever name the page used. No resolver has a say in where that leads. */
export const TO_LOOPBACK = {
  hostname: 'localhost',
  lookup,
  // A dev server that listens on `localhost` often has only one of the two addresses.
  autoSelectFamily: true,
  // Its certificate is self-signed, and on loopback nobody stands in between.
  rejectUnauthorized: false,
  // Chromium's own limit.
  maxHeaderSize: 256 * 2 ** 10,
};

/** Node writes each character of a header as one byte, and CDP gives text. */
export function asBytes(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), Buffer.from(value).toString('latin1')]),
  );
}
