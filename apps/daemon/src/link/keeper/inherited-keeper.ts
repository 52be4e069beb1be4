import type { KeptGuards } from '@tabhold/protocol/keeper/guards';
import { attach, unwrap } from '@tabhold/protocol/keeper/page-setup';
import type { Protocol } from 'devtools-protocol';
import pTimeout from 'p-timeout';
import type { Wire } from '../../dial/route.ts';
import type { InheritedGuards } from '../link.ts';

/** A keeper that takes longer has hung, and guards nothing. */
const ANSWER_LIMIT_MS = 10_000;

/** The guards of a keeper whose daemon has gone. They are reached beside the link's lanes, for as long as this socket lasts. */
export class InheritedKeeper implements InheritedGuards {
  /** Null if it has no guards, is of a build without them, or has hung. Rejects if the socket ends. */
  static async reach(
    wire: Wire,
    targetId: string,
    first: 'retire' | 'inherit',
    remove: () => Promise<unknown>,
  ): Promise<InheritedKeeper | null> {
    const reaching = attach(wire, targetId).then(async (sessionId) => {
      const keeper = new InheritedKeeper(wire, sessionId, remove);
      return (await keeper.#ask(first)) ? keeper : null;
    });
    return pTimeout(reaching, { milliseconds: ANSWER_LIMIT_MS }).catch((error: unknown) => {
      if (wire.open) return null;
      throw error;
    });
  }

  private constructor(
    private readonly wire: Wire,
    private readonly sessionId: string,
    readonly remove: () => Promise<unknown>,
  ) {}

  async listen(hear: (event: string) => void): Promise<void> {
    try {
      for (;;) for (const event of await this.#ask<string[]>('events')) hear(event);
    } catch {
      // The keeper or the socket has ended.
    }
  }

  send(method: string, params?: object, sessionId?: string): Promise<unknown> {
    return this.#ask('call', method, params, sessionId);
  }

  async #ask<Value>(name: keyof KeptGuards, ...given: unknown[]): Promise<Value> {
    const call = `tabhold.keeper.guards.${name}(${given.map((value) => JSON.stringify(value) ?? 'undefined')})`;
    const params = { expression: call, awaitPromise: true, returnByValue: true };
    return unwrap(await this.wire.call<Protocol.Runtime.EvaluateResponse>('Runtime.evaluate', params, this.sessionId));
  }
}
