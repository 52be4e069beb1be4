import type { Message, Server } from '@tabhold/playwright/internals';
import { GUEST_LEFT } from '@tabhold/protocol/engine/guests';
import { handOverStreams } from './file-streams.ts';
import { type Sight, serveClient } from './internals.ts';
import { core } from './playwright.ts';

type Deliver = (message: Message & { guest?: number }) => void;

/** Gives each guest a connection of its own to the one server half. Returns the function that takes their messages. */
export function serveGuests(
  server: Promise<Server>,
  sees: Sight,
  send: Deliver,
): (guest: number, message: Message) => void {
  const takersByGuest = new Map<number, Deliver>();

  function admit(guest: number): Deliver {
    const connection = new core.server.DispatcherConnection();
    // The daemon knows a reply by its id, which has to stay in front.
    connection.onmessage = handOverStreams(connection, (message) => {
      if (message.id !== undefined) send(message);
      else if (takersByGuest.has(guest)) send({ guest, ...message });
    });
    const end = serveClient(core, connection, server, sees);
    const take: Deliver = (message) => {
      if (message.method !== GUEST_LEFT) return void connection.dispatch(message);
      takersByGuest.delete(guest);
      void end();
    };
    takersByGuest.set(guest, take);
    return take;
  }

  return (guest, message) => (takersByGuest.get(guest) ?? admit(guest))(message);
}
