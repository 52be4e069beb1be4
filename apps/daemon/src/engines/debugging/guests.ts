import { CloseCode, type CloseReason } from '@tabhold/protocol/close-codes';
import { GUEST_LEFT } from '@tabhold/protocol/engine/guests';
import type { Receiver } from '@tabhold/protocol/engine/host';
import type { ClientHandle } from '../../browsers/broker-host.ts';
import { parseMessage } from '../client-calls.ts';

/** The head of a guest's reply, or of its event. */
const FOR_GUEST = /^\{(?:"id":"guest|"guest":)(\d+)/;
const PLAIN_ID = /^[\w@-]{1,64}$/;

interface Guest {
  receiver: Receiver;
  /** Of its unanswered calls, by the ids that the engine knows. */
  ownIds: Map<unknown, unknown>;
}

/** Carries guests' messages on another client's way to its engine, so that the same limits and guard hold for them. */
export class Guests {
  readonly #byNumber = new Map<number, Guest>();
  #last = 0;

  constructor(private readonly toEngine: (message: object) => void) {}

  admit(receiver: Receiver): ClientHandle {
    const guest = ++this.#last;
    const ownIds: Guest['ownIds'] = new Map();
    const renamed = (id: unknown): string => `guest${guest}:${id}`;
    this.#byNumber.set(guest, { receiver, ownIds });
    return {
      receive: (data) => {
        const call = parseMessage(Buffer.from(data).toString());
        if (!call || !PLAIN_ID.test(String(call.id))) {
          return receiver.close({ code: CloseCode.badText, reason: "a message was not a call of Playwright's" });
        }
        const id = call.id === undefined ? undefined : renamed(call.id);
        if (id && !String(call.method).startsWith('__')) ownIds.set(id, call.id);
        const params = call.method === '__abort__' ? { ...call.params, id: renamed(call.params?.id) } : call.params;
        if (this.#byNumber.has(guest)) this.toEngine({ ...call, id, params, guest });
      },
      leave: () => {
        if (this.#byNumber.delete(guest)) this.toEngine({ guid: '', method: GUEST_LEFT, guest });
      },
      pendingCalls: () => ownIds.size,
      withdraw: () => {},
      drain: async () => {},
    };
  }

  /** Takes any message of the engine. Says whether it was a guest's. */
  hear(text: string): boolean {
    const number = FOR_GUEST.exec(text)?.[1];
    if (!number) return false;
    const guest = this.#byNumber.get(Number(number));
    // It is read whole, as the guard has read it, so that a reply reaches only the call for which it was checked.
    const message = guest && parseMessage(text);
    if (!message) return true;
    const id = guest.ownIds.get(message.id);
    if (message.id === undefined || guest.ownIds.delete(message.id))
      guest.receiver.send(JSON.stringify({ ...message, id, guest: undefined }));
    return true;
  }

  dismiss(why: CloseReason): void {
    for (const { receiver } of [...this.#byNumber.values()]) receiver.close(why);
  }
}
