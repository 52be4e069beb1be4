import type { CloseReason } from '@tabhold/protocol/close-codes';
import type { EngineCode, EngineHost, RunningEngine } from '@tabhold/protocol/engine/host';
import { Kind } from '@tabhold/protocol/engine/messages';
import type { ClientHandle } from '../browsers/broker-host.ts';
import { EngineProcess, type ProcessListener } from './engine-process.ts';

const SPARE_MS = 30_000;

const decoder = new TextDecoder();

/** A process that loads its code ahead of the client that is expected. */
let spare: { hash: string; child: EngineProcess; expiry: NodeJS.Timeout } | undefined;

function takeSpare(): EngineProcess | undefined {
  const taken = spare;
  spare = undefined;
  clearTimeout(taken?.expiry);
  return taken?.child;
}

function processFor(code: EngineCode, listener: ProcessListener): EngineProcess {
  return (spare?.hash === code.hash && takeSpare()?.heardBy(listener)) || new EngineProcess(code, listener);
}

/** Runs engines beside the daemon. The CDP of each crosses the link as a bridge's does. */
export const localHost: EngineHost<ClientHandle> & { warm(code: EngineCode): void } = {
  warm(code): void {
    const drop = (): void => void takeSpare()?.stop();
    spare ??= {
      hash: code.hash,
      child: new EngineProcess(code, { message: () => {}, failed: drop }),
      expiry: setTimeout(drop, SPARE_MS).unref(),
    };
  },

  async start({ code, connect, message, ended }): Promise<RunningEngine> {
    let client: ClientHandle | undefined;
    let isOver = false;

    async function stop(clean: boolean): Promise<void> {
      isOver = true;
      client?.leave(clean);
      await child.stop();
    }

    function end(closeReason: CloseReason): void {
      if (isOver) return;
      void stop(false);
      ended(closeReason);
    }

    // First, so that it loads while the broker is waited for. It is silent until it is told to start.
    const child = processFor(code, {
      message: (text) => (text[0] === Kind.cdp ? client?.receive(Buffer.from(text.slice(1))) : message(text)),
      failed: end,
    });
    try {
      client = await connect({
        send: (cdp) => child.post(Kind.cdp + (typeof cdp === 'string' ? cdp : decoder.decode(cdp))),
        close: end,
      });
    } catch (error) {
      await stop(false);
      throw error;
    }
    if (isOver) await stop(false);
    return { post: (text) => child.post(text), stop };
  },
};
