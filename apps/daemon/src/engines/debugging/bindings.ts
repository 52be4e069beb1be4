import { randomBytes } from 'node:crypto';
import { CloseCode } from '@tabhold/protocol/close-codes';
import { BOUND } from '@tabhold/protocol/engine/guests';
import type { Receiver } from '@tabhold/protocol/engine/host';
import { TabholdError } from '@tabhold/protocol/errors';
import { z } from 'zod';
import type { ClientHandle } from '../../browsers/broker-host.ts';
import { type Answer, errorReply, parseMessage, readCallHead, resultReply } from '../client-calls.ts';
import { Guests } from './guests.ts';
import { listBrowser } from './registry.ts';

const UNBOUND = { code: CloseCode.normal, reason: 'the browser is no longer bound' };
const IS_REMOTE =
  "tabhold serves a bound browser only to clients on its daemon's machine, where a debugger looks for it. Run the client there, or start a daemon beside the client.";
const OWN_PORT =
  "tabhold serves a bound browser on its daemon's own port. Leave out `port`, and use the endpoint that `bind` returns.";

const Bind = z.object({
  title: z.string().max(1000),
  workspaceDir: z.string().max(8192).optional(),
  port: z.number().optional(),
});

export interface Caller {
  /** The URL that the client has connected to. A guest's differs in the secret at its end. */
  url: URL;
  isRemote: boolean;
  /** Of Playwright, as the client gives it. */
  version: string | undefined;
}

interface Binding extends Pick<Caller, 'version'> {
  guests: Guests;
}

/**
 * Answers `browser.bind`, by which `--debug=cli` lets a debugger attach. An engine can neither listen nor write files, so
 * the daemon gives out a URL of its own, which lasts for as long as the browser is bound.
 */
export class Bindings {
  readonly #byPath = new Map<string, Binding>();

  has(path: string): boolean {
    return this.#byPath.has(path);
  }

  /** Takes in a guest, which has all the rights of the client that bound the browser, and must speak its protocol. */
  admit({ url, isRemote, version }: Caller, receiver: Receiver): ClientHandle {
    const binding = this.#byPath.get(url.pathname);
    if (!binding) throw new TabholdError('session_not_found', 'The browser is no longer bound.');
    if (isRemote) throw new TabholdError('unsupported', IS_REMOTE);
    const [wanted, given] = [binding.version, version].map((each) => each?.split('.', 2).join('.'));
    if (!wanted || !given || wanted === given) return binding.guests.admit(receiver);
    const message = `Playwright ${wanted} has bound this browser, and the client is ${given}.`;
    const fix = "Run `npx playwright cli attach` in the tests' project, so that the versions are the same.";
    throw new TabholdError('version_mismatch', message, { fix });
  }

  /** Stands between a client and the engine that `connect` starts. */
  async around(
    binder: Caller,
    receiver: Receiver,
    connect: (receiver: Receiver) => Promise<ClientHandle>,
  ): Promise<ClientHandle> {
    const toEngine = (message: object): void => engine.receive(Buffer.from(JSON.stringify(message)));
    const guests = new Guests(toEngine);
    const engine = await connect({
      send: (message) => guests.hear(String(message)) || receiver.send(message),
      close: (why) => receiver.close(why),
    });
    let bound: { path: string; unlist: () => Promise<void> } | undefined;
    let turn: Promise<unknown> = Promise.resolve();

    const bind = async (data: Buffer): Promise<Answer> => {
      const { port, ...listing } = Bind.parse(parseMessage(data.toString())?.params);
      if (binder.isRemote || port) throw new Error(port ? OWN_PORT : IS_REMOTE);
      if (bound) throw new Error('Server is already started.');
      const { href: endpoint, pathname: path } = new URL(randomBytes(32).toString('base64url'), binder.url);
      bound = { path, unlist: await listBrowser({ ...listing, endpoint, playwrightVersion: binder.version }) };
      this.#byPath.set(path, { guests, version: binder.version });
      toEngine({ guid: '', method: BOUND, params: { isBound: true } });
      return { result: { endpoint } };
    };
    const unbind = async (): Promise<Answer> => {
      if (!bound) return {};
      this.#byPath.delete(bound.path);
      guests.dismiss(UNBOUND);
      toEngine({ guid: '', method: BOUND, params: { isBound: false } });
      await bound.unlist();
      bound = undefined;
      return {};
    };

    return {
      receive({ buffer, byteOffset, length }): void {
        const data = Buffer.from(buffer, byteOffset, length);
        const call = readCallHead(data);
        const work = call?.method === 'startServer' ? bind : call?.method === 'stopServer' && unbind;
        if (!call || !work) return engine.receive(data);
        turn = turn
          .then(() => work(data))
          .then(
            (answer) => receiver.send(resultReply(call, answer)),
            (error: Error) => receiver.send(errorReply(call, error.message)),
          );
      },
      leave(clean): void {
        turn = turn.then(unbind);
        engine.leave(clean);
      },
      pendingCalls: () => engine.pendingCalls(),
      withdraw: () => engine.withdraw(),
      drain: () => engine.drain(),
    };
  }
}
