import type { CdpMessage, Message } from '@tabhold/playwright/internals';
import { carriesText, textToRun } from '../internals.ts';
import type { CommandOrigin } from './cdp-watch.ts';

interface ServedCall {
  origin: CommandOrigin | undefined;
  /** Of an `evaluate` or its kin, until its command has been seen. */
  text: string | undefined;
}

/**
 * Traces a CDP command back to the call that caused it. A worker has no asynchronous context, so a command is put down to
 * the run that has a call under way. That is enough to say what is unanswered. An aborted `evaluate` still sends its
 * command once the page is ready, long after its call has ended, so that command is known by its text.
 */
export class Origins {
  readonly #calls = new Set<ServedCall>();

  /** `dispatch` resolves when the call has been answered. */
  async serve(message: Message, origin: CommandOrigin | undefined, dispatch: () => Promise<void>): Promise<void> {
    const call = { origin, text: textToRun(message) };
    // The next command with this text may be this call's, and must not be held back.
    for (const other of call.text ? this.#calls : []) {
      if (other.origin?.run.stopped && other.text === call.text) this.#calls.delete(other);
    }
    this.#calls.add(call);
    await dispatch();
    if (!(origin?.run.stopped && call.text)) this.#calls.delete(call);
  }

  of(command: CdpMessage): CommandOrigin | undefined {
    let underWay: CommandOrigin | undefined;
    for (const call of this.#calls) {
      const { origin, text } = call;
      if (text && carriesText(command, text)) {
        call.text = undefined;
        if (origin?.run.stopped) this.#calls.delete(call);
        return origin;
      }
      if (origin && !origin.run.stopped) underWay = origin;
    }
    return underWay;
  }
}
