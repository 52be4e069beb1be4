import { lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';
import { networkInterfaces } from 'node:os';

const NEAR = ['0.0.0.0/8', '127.0.0.0/8', '169.254.0.0/16', '::/127', 'fe80::/10'];

/** Whether an address is this machine's own, or link-local, as a cloud's service for credentials is. */
export function isOwnMachine(address: string): boolean {
  const familyOf = (ip: string): 'ipv4' | 'ipv6' => (isIP(ip) === 6 ? 'ipv6' : 'ipv4');
  const list = new BlockList();
  for (const subnet of NEAR) {
    const [network = '', prefix] = subnet.split('/');
    list.addSubnet(network, Number(prefix), familyOf(network));
  }
  for (const own of Object.values(networkInterfaces()).flat()) {
    if (own) list.addAddress(own.address, familyOf(own.address));
  }
  return list.check(address, familyOf(address));
}

/** Checks the very addresses that are then dialled, so that a name cannot answer one way now and another later. */
export function lookupElsewhere(refusal: Error): LookupFunction {
  return (hostname, options, callback) => {
    lookup(hostname, options, (error, found, family) => {
      if (error) return callback(error, found, family);
      const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address);
      callback(addresses.some(isOwnMachine) ? refusal : null, found, family);
    });
  };
}
