import { CdpErrorCode } from '@tabhold/protocol/cdp/envelope';
import { ADD_SCRIPT, changeOf, type Fields, REMOVE_SCRIPT, type Step } from '@tabhold/protocol/cdp/state-commands';
import { CdpError } from '@tabhold/protocol/cdp/types';
import { TabholdError } from '@tabhold/protocol/errors';
import type { CdpEvent, LocalClient } from '../sessions/local-client.ts';
import type { TabState } from './tab-state.ts';

/** Whether a command failed because its CDP session had gone, which means that it did not run. */
export function isStale(error: unknown): boolean {
  return error instanceof CdpError && error.failure.code === CdpErrorCode.sessionNotFound;
}

/** One CDP session that `cdp` calls share. It translates the script identifiers that callers got on earlier ones. */
export class Attachment {
  /** What the callers who waited for it should know. */
  readonly warnings: string[] = [];
  readonly #local: LocalClient;
  /** Undefined at browser level. */
  readonly #sessionId: string | undefined;
  readonly #identifiersByKey = new Map<string | undefined, unknown>();
  #detached = false;

  constructor(local: LocalClient, sessionId: string | undefined) {
    this.#local = local;
    this.#sessionId = sessionId;
    const watch = (event: CdpEvent): void => {
      if (event.method !== 'Target.detachedFromTarget' || event.params.sessionId !== sessionId) return;
      this.#detached = true;
      local.off('event', watch);
    };
    local.on('event', watch);
  }

  /** Sets everything again, in one round trip. Gives the keys of the steps that the browser refused, with its words. */
  async restore({ steps }: TabState): Promise<Map<string, string>> {
    const refusalsByKey = new Map<string, string>();
    const restoring = Object.entries(steps).map(async ([key, { method, params }]) => {
      try {
        const { identifier } = (await this.#local.send(method, params, this.#sessionId)) as Fields;
        if (method === ADD_SCRIPT) this.#identifiersByKey.set(key, identifier);
      } catch (error) {
        if (this.#detached || isStale(error) || !(error instanceof CdpError)) throw error;
        refusalsByKey.set(key, `${method} (${error.message})`);
      }
    });
    await Promise.all(restoring);
    return refusalsByKey;
  }

  async send(step: Step): Promise<Fields> {
    const { method, params } = step;
    if (method === REMOVE_SCRIPT) {
      const key = changeOf(step)?.key;
      const result = await this.#call(method, { identifier: this.#identifiersByKey.get(key) ?? '' });
      this.#identifiersByKey.delete(key);
      return result;
    }
    const result = await this.#call(method, params);
    if (method !== ADD_SCRIPT) return result;
    // Each CDP session numbers its scripts from 1, so a restored script may already go by this number.
    const given = { identifier: String(result.identifier) };
    while (this.#identifiersByKey.has(changeOf(step, given)?.key)) given.identifier += '+';
    this.#identifiersByKey.set(changeOf(step, given)?.key, result.identifier);
    return given;
  }

  async #call(method: string, params: Fields): Promise<Fields> {
    try {
      return (await this.#local.send(method, params, this.#sessionId)) as Fields;
    } catch (error) {
      if (isStale(error) || !(error instanceof CdpError)) throw error;
      if (!this.#detached) {
        const { message, data, code } = error.failure;
        throw new TabholdError('cdp_error', `${method}: ${message}${data ? `: ${data}` : ''} (${code})`);
      }
      throw new TabholdError(
        'outcome_unknown',
        `The tab or its CDP session ended before ${method} was answered. It may have run, and was not sent again.`,
        { fix: 'Look at `tabhold tab list` and at the page before you repeat it.' },
      );
    }
  }
}
