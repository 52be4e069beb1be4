import type { ChannelDriver } from '@tabhold/channel/driver';
import type { LivenessLimits } from '@tabhold/liveness/liveness';
import { type KeeperAddress, outletName } from '@tabhold/protocol/keeper/contract';
import { attach, unwrap } from '@tabhold/protocol/keeper/page-setup';
import type { Protocol } from 'devtools-protocol';
import type { Wire } from '../../dial/route.ts';
import { limited } from '../limited.ts';
import type { Replayed } from '../link.ts';
import { type Evidence, KeeperWatch, type WatchParts } from './watch.ts';

const LAST_CALL_ID = 2 ** 29;

/** A keeper's driver outlives its sockets, and ends with it. */
const evidenceByDriver = new WeakMap<object, Evidence>();

type CallResult = Protocol.Runtime.CallFunctionOnResponse;

interface WireMessage {
  id?: number;
  result?: CallResult;
  error?: { message: string };
  method?: string;
  params?: { payload?: string; sessionId?: string };
  sessionId?: string;
}

/**
 * Moves a keeper's channel to this websocket: packets go up as calls into the keeper, and come down as their results or
 * as events. Commands set out at once on the keeper's own websocket, and a round trip later on the browser's. Rejects if
 * the socket ends, the keeper is not there or `signal` aborts. Afterwards `lost` says that the keeper has ended or hung
 * while the socket lives. The caller stops the watch.
 */
export async function connectKeeper<Tag>(
  wire: Wire,
  { targetId, uniqueContextId }: KeeperAddress,
  driver: ChannelDriver<Tag>,
  limits: LivenessLimits,
  lost: (cause: string) => void,
  signal?: AbortSignal,
): Promise<{ replayed: Replayed; watch: KeeperWatch }> {
  const sessionId = wire.isPage ? undefined : await attach(limited(wire, limits), targetId);
  signal?.throwIfAborted();
  const epoch = driver.epoch + 1;
  let lastCallId = 0;
  let toBrowser: number | undefined;
  let end: (cause: string) => void;

  // Not `Runtime.evaluate`, whose scripts pile up in the renderer.
  const invocation = (functionDeclaration: string, value: string): Protocol.Runtime.CallFunctionOnRequest => {
    return { functionDeclaration, uniqueContextId, awaitPromise: true, arguments: [{ value }] };
  };
  // Not through `wire.call`, whose result would come later than the events that follow it.
  const push = (packet: string): void => {
    lastCallId = (lastCallId % LAST_CALL_ID) + 1;
    const params = invocation('packet=>tabhold.keeper.receive(packet)', packet);
    wire.send(Buffer.from(JSON.stringify({ id: lastCallId, method: 'Runtime.callFunctionOn', params, sessionId })));
  };
  // An error is an answer too, unless it only says that the socket has ended.
  const answerTo = (call: Promise<unknown>): Promise<unknown> =>
    call.catch((error) => wire.open || Promise.reject(error));
  const evidence = evidenceByDriver.get(driver) ?? { ms: 0 };
  evidenceByDriver.set(driver, evidence);
  const parts: WatchParts = {
    isOwed: () => driver.channel.undelivered > 0,
    askKeeper: () => answerTo(wire.call('Runtime.callFunctionOn', invocation('()=>0', ''), sessionId)),
    askBrowser: () => answerTo(wire.call('Browser.getVersion')),
    hung: (cause) => end(cause),
  };
  const watch = new KeeperWatch(limits, parts, evidence);
  wire.onmessage = (data) => {
    const { packet, ending } = interpret(data, sessionId);
    if (ending) return end(ending);
    if (packet) watch.heard();
    try {
      const { oldestUnacked } = driver.channel;
      if (!packet || !driver.receive(packet)) return;
      toBrowser ??= driver.channel.undelivered;
      if (oldestUnacked === null || oldestUnacked !== driver.channel.oldestUnacked) wire.observer?.progressed();
    } catch {
      // The next socket sends it again.
      void wire.close('a packet from the keeper was lost or damaged on the way');
    }
  };

  const greeting = driver.connect(epoch, (packets) => packets.forEach(push));
  const greeted = new Promise<number>((resolve, reject) => {
    end = (cause) => {
      reject(new Error(cause));
      lost(cause);
    };
    signal?.addEventListener('abort', () => reject(signal.reason));
    // A keeper that has crashed answers nothing, but this reports the crash again.
    wire.call('Inspector.enable', {}, sessionId).catch(() => {});
    wire.call('Runtime.addBinding', { name: outletName(epoch) }, sessionId).catch(reject);
    const greet = invocation(`greeting=>tabhold.keeper.greet(${epoch},greeting)`, greeting);
    wire
      .call<CallResult>('Runtime.callFunctionOn', greet, sessionId)
      .then(unwrap<number>)
      .then(resolve, reject);
    watch.asked();
  });
  try {
    const fromBrowser = await greeted;
    if (toBrowser === undefined) throw new Error('Runtime.bindingCalled events do not come through');
    return { replayed: { toBrowser, fromBrowser }, watch };
  } catch (error) {
    watch.stop();
    throw error;
  }
}

/** What a message on the websocket says of the keeper that this CDP session, or else the websocket itself, is attached to. */
function interpret(data: Buffer, keeperSessionId: string | undefined): { packet?: string; ending?: string } {
  let message: WireMessage;
  try {
    message = JSON.parse(data.toString()) ?? {};
  } catch {
    // A provider's proxy may put in messages of its own.
    return {};
  }
  const { id = 0, result, error, method, params, sessionId } = message;
  // The reply that a CDP session does not exist names none.
  if (id > 0 && (sessionId ?? keeperSessionId) === keeperSessionId) {
    const failure = error?.message ?? (result?.exceptionDetails && 'its script failed');
    return failure ? { ending: `the keeper ended (${failure})` } : { packet: result?.result.value };
  }
  if ((sessionId ?? params?.sessionId) !== keeperSessionId) return {};
  if (method === 'Inspector.targetCrashed') return { ending: 'the keeper crashed' };
  if (method === (keeperSessionId ? 'Target.detachedFromTarget' : 'Inspector.detached'))
    return { ending: "the keeper's tab was closed" };
  return method === 'Runtime.bindingCalled' ? { packet: params?.payload } : {};
}
