import type { DispatcherConnection, Message } from '@tabhold/playwright/internals';
import { BOUND } from '@tabhold/protocol/engine/guests';
import { type EngineStart, failureOf } from '@tabhold/protocol/engine/messages';
import { debuggerOf } from './internals.ts';

const FOR_CLIENT =
  "Nothing could resume it, so it did not pause: a remote browser has no Inspector. Run the tests with `--debug=cli`, or call `browser.bind(name)` first, and attach with `npx playwright cli attach`. For the Inspector, import `test` from 'tabhold/playwright-test' and run with `--debug`.";
const FOR_SCRIPT =
  "A script has no Inspector, so it did not pause. Use `await handoff('…')`, which shows the tab to a person and waits for them.";

/**
 * Playwright's own remote server passes over `page.pause()` in silence, unless a debugger has asked for a pause before.
 * Here it pauses whenever a debugger can attach, and fails otherwise. This changes every connection of the class.
 */
export function pauseOrRefuse(connections: DispatcherConnection, role: EngineStart['role']): void {
  const { dispatch } = connections;
  let isBound = false;
  const enabledForGuests = new WeakSet<object>();
  connections.dispatch = async function (message: Message): Promise<void> {
    if (message.method === BOUND) {
      isBound = message.params.isBound;
      return;
    }
    const pauses = message.method === 'pause' ? debuggerOf(this, message.guid) : undefined;
    if (pauses && !isBound && (!pauses._enabled || enabledForGuests.has(pauses)))
      return this.onmessage({ id: message.id, ...failureOf(role === 'client' ? FOR_CLIENT : FOR_SCRIPT) });
    if (pauses && !pauses._enabled) {
      enabledForGuests.add(pauses);
      pauses.setPauseAt();
    }
    return dispatch.call(this, message);
  };
}
