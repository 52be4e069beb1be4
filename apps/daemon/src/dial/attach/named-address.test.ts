import { expect, test } from 'vitest';
import { keepOffOwnMachine } from './named-address.ts';
import type { Way } from './network.ts';

/** An address for documentation. Nothing here dials one. */
const FAR = '203.0.113.7';

const direct = (looksUp: boolean): Way => ({ proxy: null, looksUp, options: {} });

test('a far browser cannot advertise an address of this machine, and a near one can', async () => {
  const url = new URL('ws://[::ffff:127.0.0.1]:9/');
  await expect(keepOffOwnMachine(direct(false), url, FAR)).rejects.toThrow('a websocket on this machine');
  await expect(keepOffOwnMachine(direct(false), url, '127.0.0.1')).resolves.toBeUndefined();
});

test('nor a name that leads here', async () => {
  const way = direct(true);
  await keepOffOwnMachine(way, new URL('ws://name.invalid/'), FAR);
  const error = await new Promise((resolve) => way.options.lookup?.('localhost', { all: true }, resolve));
  expect(String(error)).toMatch('a websocket on this machine');
});
