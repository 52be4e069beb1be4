import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { isLoopback } from '@tabhold/protocol/endpoint';
import { isOwnMachine, lookupElsewhere } from '../../host/own-machine.ts';
import { notCdp } from './failures.ts';
import type { Way } from './network.ts';

/** A browser on another machine may advertise its websocket anywhere but on ours, under whatever name. */
export async function keepOffOwnMachine(way: Way, url: URL, namedBy: string): Promise<void> {
  if (isLoopback(namedBy)) return;
  const found = await lookup(unbracketed(namedBy), { all: true }).catch(() => []);
  if (found.length > 0 && found.every(({ address }) => isOwnMachine(address))) return;
  const refusal = notCdp('discovery', `${namedBy} advertises a websocket on this machine, at ${url.host}.`);
  const host = unbracketed(url.hostname);
  if (isIP(host) && isOwnMachine(host)) throw refusal;
  if (way.looksUp) way.options.lookup = lookupElsewhere(refusal);
}

function unbracketed(hostname: string): string {
  return hostname.replace(/^\[|\]$/g, '');
}
