// An engine: Playwright's server half in a worker, between one client and one session.

import './node/globals.ts';
import type { DispatcherConnection, Message } from '@tabhold/playwright/internals';
import { type EngineStart, Kind } from '@tabhold/protocol/engine/messages';
import { cdp, opening } from './cdp.ts';
import { serveExecutor } from './executor/script-server.ts';
import { handOverStreams } from './file-streams.ts';
import { serveGuests } from './guests.ts';
import { narrowCookies } from './host-cookies.ts';
import { serveClient } from './internals.ts';
import { limitKeptResponses } from './kept-responses.ts';
import { pauseOrRefuse } from './pausing.ts';
import { core } from './playwright.ts';
import { post, receive } from './port.ts';
import { answerEveryCall } from './replies.ts';
import { serveRequests } from './request-server.ts';
import { connectServer } from './server.ts';

type Deliver = (message: Message) => void;

receive(Kind.heartbeat, (text) => post(Kind.heartbeat, text));
receive(Kind.start, (text) => serve(JSON.parse(text)));

function serve(start: EngineStart): void {
  pauseOrRefuse(core.server.DispatcherConnection.prototype, start.role);
  answerEveryCall(core.server.DispatcherConnection.prototype);
  opening.expect(start.opening ?? []);
  const connection = new core.server.DispatcherConnection();
  const cookies = narrowCookies((message) => post(Kind.playwright, JSON.stringify(message)));
  const send = handOverStreams(connection, cookies.send);
  const take = { client: forClient, executor: serveExecutor, requests: serveRequests }[start.role](
    start,
    connection,
    send,
  );
  receive(Kind.playwright, (text) => {
    const message: Message = JSON.parse(text);
    limitKeptResponses(connection, message);
    cookies.note(message);
    take(message);
  });
}

function forClient(start: EngineStart, connection: DispatcherConnection, send: Deliver): Deliver {
  const server = connectServer(start, cdp);
  connection.onmessage = send;
  serveClient(core, connection, server, start.forTests ? 'own' : 'all');
  const toGuest = serveGuests(server, start.forTests ? 'made' : 'all', send);

  /** Closing the session's context ends the connection, which would otherwise fail that very call. */
  async function answerBeforeEnding({ id, guid }: Message): Promise<void> {
    if (guid !== (await server).browser._defaultContext.guid) return;
    cdp.close = () => {
      send({ id });
      post(Kind.done, '');
    };
  }

  return (message) => {
    if ('guest' in message) return toGuest(message.guest as number, message);
    if (message.method === 'close') void answerBeforeEnding(message);
    void connection.dispatch(message);
  };
}
