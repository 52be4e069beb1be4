import { lookup } from 'node:dns';
import { isIP } from 'node:net';
import { isLoopback } from '@tabhold/protocol/endpoint';
import { isOwnMachine, lookupElsewhere } from '../../host/own-machine.ts';
import { notCdp } from './failures.ts';
import type { Way } from './network.ts';

/** A browser on another machine may advertise its websocket anywhere but on ours, under whatever name. */
export async function keepOffOwnMachine(way: Way, url: URL, namedBy: string): Promise<void> {
  const host = unbracketed(url.hostname);
  const mayBeOurs = isIP(host) ? isOwnMachine(host) : way.looksUp;
  if (!mayBeOurs || (await isHere(namedBy))) return;
  const refusal = notCdp('discovery', `${namedBy} advertises a websocket on this machine, at ${url.host}.`);
  if (isIP(host)) throw refusal;
  way.options.lookup = lookupElsewhere(refusal);
}

async function isHere(hostname: string): Promise<boolean> {
  if (isLoopback(hostname)) return true;
  return new Promise((resolve) => {
    lookup(unbracketed(hostname), { all: true }, (error, found) => {
      resolve(!error && found.every(({ address }) => isOwnMachine(address)));
    });
  });
}

function unbracketed(hostname: string): string {
  return hostname.replace(/^\[|\]$/g, '');
}
