import { ANY_PORT } from '@tabhold/protocol/exposure';
import { expect, test } from 'vitest';
import { Loans } from '../sessions/loans.ts';
import { portsOfExposeNetwork } from './expose-network.ts';

test.each([
  ['', []],
  ['<loopback>', [ANY_PORT]],
  ['::1', [ANY_PORT]],
  ['<loopback>:3000, LOCALHOST:4000,[::1]:5000,', [3000, 4000, 5000]],
])('exposeNetwork %j asks for the ports %j', (option, ports) => {
  expect(portsOfExposeNetwork(option)).toEqual(ports);
});

test.each(['*', '*:3000', '*.test', 'localhost.test', 'localhost:0', 'localhost:65536'])('%s is refused', (rule) => {
  expect(() => portsOfExposeNetwork(`<loopback>,${rule}`)).toThrow(`asks for "${rule}"`);
});

test('a port stays lent until the last of its lenders has left', () => {
  const loans = new Loans();
  const seen: number[][] = [];
  loans.on('change', () => seen.push(loans.ports));
  const leavers = [[1], [], [1, 2]].map((ports) => loans.admit({ isRemote: false, ports }));
  for (const leave of leavers) leave();
  expect(seen).toEqual([[1], [1, 2], [1, 2], []]);
});

test('a client from elsewhere never meets a lent port, whichever comes first', () => {
  const loans = new Loans();
  const remote = () => loans.admit({ isRemote: true, ports: [] });
  const lender = () => loans.admit({ isRemote: false, ports: [1] });
  for (const [first, second] of [
    [remote, lender],
    [lender, remote],
  ]) {
    const leave = first();
    expect(second).toThrow('from another machine');
    leave();
  }
  expect(() => loans.admit({ isRemote: true, ports: [1] })).toThrow("only on the daemon's machine");
  expect(loans.ports).toEqual([]);
});
