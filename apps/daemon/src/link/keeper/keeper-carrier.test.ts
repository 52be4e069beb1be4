import { decodePacket } from '@tabhold/channel/packet';
import { decodeInstruction } from '@tabhold/protocol/keeper/contract';
import { afterEach, expect, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../../host/settings.ts';
import { DialledLink } from '../dialled-link.ts';
import { KeeperCarrier } from './keeper-carrier.ts';
import { KeeperLanes } from './lanes.ts';

afterEach(() => void vi.useRealTimers());

test.each([
  ['is refused is not tried again', () => Promise.reject(new Error('Not allowed')), 1],
  ['has no answer is tried once more', () => new Promise(() => {}), 2],
])('a step of the set-up that %s, and the link is direct', async (_, answer, tries) => {
  vi.useFakeTimers();
  const createTarget = vi.fn(answer);
  const wire = { open: true, call: async (method) => (method === 'Target.createTarget' ? createTarget() : {}) };
  const context = { settings: DEFAULT_SETTINGS, home: { instanceId: 'test' } };
  const link = new DialledLink(
    { dial: async () => wire, traffic: () => ({ rttMs: null }) },
    context,
    new KeeperCarrier(context, { fallback: true }),
  );

  const connecting = link.connect({ signal: new AbortController().signal, async recognise() {} });
  await vi.runAllTimersAsync();
  await connecting;

  expect([link.mode, createTarget.mock.calls.length]).toEqual(['direct', tries]);
});

test('the keeper is told only what changed in the claims', async () => {
  const lanes = new KeeperLanes({}, 1000);
  const told = [];
  lanes.driver.connect(1, (packets) => told.push(...packets.flatMap((packet) => decodePacket(packet).frames)));
  for (const tabs of ['ab', 'ab', 'bc']) lanes.claim({ tabs: new Map([...tabs].map((id) => [id])), contexts: ['x'] });
  await Promise.resolve();
  lanes.end();

  expect(told.map(({ text }) => decodeInstruction(text)[0])).toEqual([
    { type: 'claim', added: ['x', 'a', 'b'].map((id) => [id, false]), removed: [] },
    { type: 'claim', added: [['c', false]], removed: ['a'] },
  ]);
});
