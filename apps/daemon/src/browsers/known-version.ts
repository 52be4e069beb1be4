import { LATER, type Rule, reply, type Verdict } from '@tabhold/broker/rule';
import type { Command } from '@tabhold/broker/state';
import { textOf } from '@tabhold/protocol/cdp/utf8';
import type { BrokerHost } from './broker-host.ts';

/** agent-browser gives the browser up after 3 s. */
const LONGEST_WAIT_MS = 2000;

/**
 * Answers `Browser.getVersion` from memory. Clients send it to learn whether their connection still works, and it does
 * for as long as the broker lives, also while the link is down or silent.
 */
export function answerVersion(broker: BrokerHost): void {
  let version: object | undefined;
  let isAsked = false;

  const ask = (): void => {
    isAsked = true;
    broker.call('Browser.getVersion').then(
      (result) => {
        version = result;
      },
      () => {},
    );
  };
  /** A client with calls under way may be waiting for those, so the answer stays behind them if they are not long. */
  const answer = (command: Command, known: Verdict): Verdict => {
    if (command.client.pending.calls === 1) return known;
    const give = (): void => {
      clearTimeout(timer);
      broker.core.commands.decide(command, known);
    };
    const timer = setTimeout(give, LONGEST_WAIT_MS);
    broker.core.exchange.catchUp(command.cdp, give);
    return LATER;
  };

  broker.core.rules.add({
    rules: {},
    ruleFor(command): Rule | undefined {
      // Not sooner, as the broker has no CDP session yet when its rules are added.
      if (!isAsked) ask();
      const known = isPlainQuestion(command) && version;
      return known ? () => answer(command, reply(known)) : undefined;
    },
  });
}

/** What is wrong with any other is for the browser to say. */
function isPlainQuestion({ method, cdp, rawParams }: Command): boolean {
  return method === 'Browser.getVersion' && cdp.kind === 'browser' && (!rawParams || textOf(rawParams) === '{}');
}
