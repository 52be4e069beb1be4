import { expect, test } from 'vitest';
import { Guests } from './guests.ts';

test('a guest hears its events and its own replies, and no reply that was checked as another call', () => {
  const heard = [];
  const guests = new Guests(() => {});
  const guest = guests.admit({ send: (text) => heard.push(JSON.parse(String(text))), close: () => {} });
  guest.receive(Buffer.from('{"id":5,"guid":"page","method":"title"}'));

  for (const text of [
    '{"guest":1,"id":5,"result":"posing"}',
    '{"id":"guest1:5","id":5,"result":"posing"}',
    '{"guest":1,"method":"close"}',
    '{"id":"guest1:5","result":"own"}',
    '{"id":"guest1:5","result":"again"}',
  ])
    expect(guests.hear(text)).toBe(true);

  expect(heard).toEqual([{ method: 'close' }, { id: 5, result: 'own' }]);
  expect(guests.hear('{"id":5,"result":"of the owner"}')).toBe(false);
});
