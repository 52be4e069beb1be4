import { createHash } from 'node:crypto';
import { EXTENSION_ID, ExtensionClose } from '@tabhold/protocol/extension/handshake';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import root from '../../../package.json';
import manifest from '../public/manifest.json';
import { Connection } from './connection.ts';
import { dial, Refusal } from './dial.ts';
import { writePairing } from './identity.ts';

vi.mock('./dial.ts', async (original) => ({ ...(await original()), dial: vi.fn() }));
vi.mock('./identity.ts', () => ({
  readPairing: async () => ({ address: '127.0.0.1:1', secret: 'secret' }),
  writePairing: vi.fn(async () => {}),
}));

beforeEach(() => {
  vi.useFakeTimers();
  vi.clearAllMocks();
  vi.stubGlobal('WebSocket', { OPEN: 1 });
});
afterEach(() => vi.useRealTimers());

async function connected() {
  const socket: any = { readyState: 1, send: vi.fn(), close: vi.fn() };
  vi.mocked(dial).mockReset().mockRejectedValue(new Error('down'));
  vi.mocked(dial).mockResolvedValueOnce({ socket, secret: '', welcome: { pairingId: 'x', heartbeatEveryMs: 20_000 } });
  const states: string[] = [];
  const connection = new Connection({ request: () => {}, changed: ({ kind }) => states.push(kind) });
  await connection.wake();
  return { socket, states, connection };
}

test('system.heartbeat is sent at once and then every 20 s', async () => {
  const { socket } = await connected();
  await vi.advanceTimersByTimeAsync(59_999);
  expect(socket.send.mock.calls).toEqual(Array(3).fill(['{"method":"system.heartbeat"}']));
});

test('a daemon that answers keeps the socket, and one that stops is left', async () => {
  const { socket, states } = await connected();
  for (let id = 0; id < 10; id++) {
    socket.onmessage({ data: JSON.stringify({ id, method: 'system.ping' }) });
    await vi.advanceTimersByTimeAsync(20_000);
  }
  expect(states).toEqual(['connected']);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(socket.close).toHaveBeenCalledOnce();
  expect(states.at(-1)).toBe('waiting');
});

test('after a drop it backs off, then leaves it to the alarm, which dials at once', async () => {
  const { socket, connection } = await connected();
  socket.onclose({ code: 1006 });
  const attemptsAfter = async (ms: number) => {
    await vi.advanceTimersByTimeAsync(ms);
    return vi.mocked(dial).mock.calls.length - 1;
  };
  expect([await attemptsAfter(249), await attemptsAfter(1), await attemptsAfter(500)]).toEqual([0, 1, 2]);
  expect(await attemptsAfter(3_600_000)).toBe(9);
  await connection.wake();
  expect(await attemptsAfter(0)).toBe(10);
});

test('only the daemon that proved itself can make it forget the pairing', async () => {
  const first = await connected();
  vi.mocked(dial).mockRejectedValue(new Refusal('not paired'));
  first.socket.onclose({ code: 1006 });
  await vi.advanceTimersByTimeAsync(60_000);
  expect(first.states).toEqual(['connected', 'waiting', 'refused']);
  expect(writePairing).not.toHaveBeenCalled();

  (await connected()).socket.onclose({ code: ExtensionClose.unpaired });
  expect(writePairing).toHaveBeenCalledWith(undefined);
});

test("the manifest has the package's version, and the key that gives the id that the daemon expects", () => {
  const digest = createHash('sha256').update(Buffer.from(manifest.key, 'base64')).digest('hex').slice(0, 32);
  const id = digest.replace(/./g, (digit) => 'abcdefghijklmnop'[Number.parseInt(digit, 16)]);
  expect([manifest.version, id]).toEqual([root.version, EXTENSION_ID]);
});
