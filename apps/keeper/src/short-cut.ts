import {
  ANSWERS_REQUEST,
  BROWSER_WIDE,
  COPY_ID,
  MAX_COMMAND_BYTES,
  MAX_PENDING_CALLS,
  OBSERVED_EVENTS,
  REFUSED_ANSWER,
  type RefusedAnswer,
} from '@tabhold/broker/reach';
import { OWN_CHALLENGE } from '@tabhold/protocol/carried-requests';
import { readHeader, TARGET_CLOSED, writeFailure } from '@tabhold/protocol/cdp/envelope';
import { UNBLOCKING } from '@tabhold/protocol/cdp/methods';
import type { EventParams } from '@tabhold/protocol/cdp/types';
import { FIRST_OPENING_ID } from '@tabhold/protocol/engine/messages';
import type { CommandHeader } from '@tabhold/protocol/keeper/contract';
import { decode } from './binding.ts';
import { EngineTabs } from './engine-tabs.ts';
import { type EngineCommand, OwnContexts, type OwnContextsParts, type Route } from './own-contexts.ts';

/** Their rules only take note of them. So they run here, and the broker gets a copy whose forwarding is not run again. */
const NOTED =
  /^(Runtime\.runIfWaitingForDebugger|Emulation\.(set|clear)DeviceMetricsOverride|Fetch\.(en|dis)able|Network\.emulateNetworkConditions|Security\.setIgnoreCertificateErrors)$/;
/** A client expects these replies after the broker's events about targets and downloads, so they come by the broker too. */
const AFTER_EVENTS = /^(Target\.|Browser\.cancelDownload$)/;

const BEYOND_LIMITS = `tabhold did not send the command: it is over 100 MiB, or ${MAX_PENDING_CALLS} calls are already unanswered.`;
/** The broker's ids have ten digits. */
const LAST_ID = 999_999_999;

let lastId = 0;

export interface ShortCutParts extends Omit<OwnContextsParts, 'tabs'> {
  /** The methods that have a rule in the broker, beside the browser-wide domains. */
  ruled: ReadonlySet<string>;
  toEngine(message: string): void;
  toBroker(command: string): void;
  /** Answers a command of the broker in the browser's place. */
  replyToBroker(reply: string): void;
  /** Runs a command as one of this lane's. */
  toBrowser(header: CommandHeader, text: string): void;
  /** Has a CDP session's events come to this lane. Says whether it is a page's, a frame's or a worker's. */
  take(sessionId: string): boolean;
  /** Whether a session opened the tab that this CDP session is in, if the daemon has said. */
  isOpened(sessionId: string): boolean | undefined;
}

/** A CDP session that has been announced to the engine, or one attached below that. */
interface Grant {
  parentId: string | undefined;
  /** It was attached automatically, and the engine has not yet let it run. */
  settingUp: boolean;
  /** The ids of commands with the broker that have neither run nor been answered. */
  awaited: Set<number>;
  /** Commands that would overtake those. */
  held: EngineCommand[];
}

/**
 * Routes one engine's CDP. The engine is a client of the broker, but on its granted CDP sessions a command without a
 * rule goes straight to the browser, and events come straight back. So does a command on one of its own contexts.
 */
export class ShortCut {
  readonly tabs = new EngineTabs((method, params) => this.#tell(method, undefined, JSON.stringify({ method, params })));
  readonly contexts: OwnContexts;
  isStopped = false;
  readonly #grantById = new Map<string | undefined, Grant>();
  /** By the engine's id: each command that is unanswered, without params that are of no later use. */
  readonly #unanswered = new Map<number, EngineCommand & { route?: Route }>();
  /** By the browser's id: whose reply it is, and whether the broker waits for it too. */
  readonly #running = new Map<number, { id: number; sessionId: string | undefined; forBroker: boolean }>();

  constructor(private readonly parts: ShortCutParts) {
    this.contexts = new OwnContexts({ ...parts, tabs: this.tabs });
  }

  /** Throws if it is not JSON. */
  fromEngine(text: string): void {
    const command = JSON.parse(text) as EngineCommand;
    const grant = this.#grantById.get(command.sessionId);
    const tooLarge = text.length > MAX_COMMAND_BYTES;
    if (tooLarge || this.#unanswered.size >= MAX_PENDING_CALLS) return this.#refuse(command, tooLarge);
    const { sessionId, params } = command;
    const route = this.contexts.route(command);
    this.#unanswered.set(command.id, { ...command, params: sessionId === undefined ? params : undefined, route });
    if (!grant && route) this.#run(command);
    else if (!grant) this.parts.toBroker(text);
    else if (UNBLOCKING.has(command.method) && !this.#needsBroker(command, grant)) this.#runHere(command, grant);
    else if (grant.held.push(command) === 1) this.#advance(grant);
  }

  fromBroker(message: string): void {
    const { id, method = '', sessionId } = readHeader(message);
    if (id !== undefined && id >= FIRST_OPENING_ID) this.parts.toEngine(message);
    else if (id !== undefined) this.#answer(id, message);
    else if (sessionId === undefined) this.tabs.fromBroker(method, JSON.parse(message).params);
    // The engine has had these already. They were copied to the broker, which passes them on as to any client.
    else if (!(OBSERVED_EVENTS.has(method) && this.#grantById.has(sessionId))) this.#tell(method, sessionId, message);
  }

  /** Runs a command that the broker has sent on the engine's lane, in its place among the engine's others. */
  forwarded(header: CommandHeader, text: string): void {
    const { id, method, sessionId, clientId = -1 } = header;
    if (clientId === COPY_ID) return this.parts.replyToBroker(JSON.stringify({ id, result: {}, sessionId }));
    const askedOn = this.#unanswered.get(clientId)?.sessionId;
    if (this.#unanswered.has(clientId) && !AFTER_EVENTS.test(method)) {
      this.#running.set(id, { id: clientId, sessionId: askedOn, forBroker: true });
    }
    this.parts.toBrowser(header, text);
    this.#passed(clientId, askedOn);
  }

  /** Hands the engine what is for it. Says whether the broker has no need of the message. */
  fromBrowser(message: string): boolean {
    const { id, method = '', sessionId } = readHeader(message);
    if (id === undefined) {
      if (!this.#grantById.has(sessionId)) {
        if (method === 'Target.detachedFromTarget') this.tabs.ended(JSON.parse(message).params.sessionId);
        return false;
      }
      this.#tell(method, sessionId, decode(message));
      return !OBSERVED_EVENTS.has(method);
    }
    const command = this.#running.get(id);
    if (!command) return false;
    this.#running.delete(id);
    const reply = decode(message);
    const head = `{"id":${id},`;
    // Chromium's "session not found" reply names no session, and clients rely on that.
    const address = { id: command.id, sessionId: sessionId && command.sessionId };
    const isAddressed = reply.startsWith(head) && address.sessionId === sessionId;
    this.#answer(
      command.id,
      isAddressed
        ? `{"id":${command.id},${reply.slice(head.length)}`
        : JSON.stringify({ ...JSON.parse(reply), ...address }),
    );
    return !command.forBroker;
  }

  /** The engine has ended. What it has not yet sent never runs. */
  stop(): void {
    this.isStopped = true;
    for (const grant of this.#grantById.values()) grant.held = [];
  }

  #refuse({ id, method, params, sessionId }: EngineCommand, tooLarge: boolean): void {
    this.parts.toEngine(writeFailure(id, sessionId, BEYOND_LIMITS));
    if (!ANSWERS_REQUEST.test(method)) return;
    const refused: RefusedAnswer = { method, requestId: params?.requestId, tooLarge };
    this.parts.toBroker(JSON.stringify({ id: COPY_ID, method: REFUSED_ANSWER, params: refused, sessionId }));
  }

  #advance(grant: Grant): void {
    for (let command = grant.held[0]; command; command = grant.held[0]) {
      const needsBroker = this.#needsBroker(command, grant);
      if (!needsBroker && grant.awaited.size > 0) return;
      grant.held.shift();
      if (needsBroker) {
        grant.awaited.add(command.id);
        this.parts.toBroker(JSON.stringify(command));
      } else {
        this.#runHere(command, grant);
      }
    }
  }

  /** The broker's rules for a target's CDP session, where the keeper can apply them. */
  #needsBroker({ id, method, params, sessionId = '' }: EngineCommand, { settingUp }: Grant): boolean {
    if (NOTED.test(method) || this.#unanswered.get(id)?.route) return false;
    if (method === 'Fetch.continueWithAuth') return String(params?.requestId).startsWith(OWN_CHALLENGE);
    if (method === 'Target.setAutoAttach') return params?.flatten !== true;
    if (method === 'Target.detachFromTarget') {
      const named = this.#grantById.get(params?.sessionId);
      return named ? named.parentId !== sessionId : params?.sessionId === undefined;
    }
    if (method === 'Emulation.setEmulatedMedia') return settingUp && this.parts.isOpened(sessionId) === undefined;
    return this.parts.ruled.has(method) || BROWSER_WIDE.test(method);
  }

  #runHere(command: EngineCommand, grant: Grant): void {
    const { id, method, params, sessionId = '' } = command;
    if (method === 'Emulation.setEmulatedMedia' && grant.settingUp && !this.parts.isOpened(sessionId)) {
      return this.#answer(id, JSON.stringify({ id, result: {}, sessionId }));
    }
    // Playwright lets go of a service worker that a navigation may have detached already.
    if (method === 'Target.detachFromTarget' && !this.#grantById.has(params.sessionId))
      return this.#answer(id, writeFailure(id, sessionId, 'No session with given id'));
    if (method === 'Runtime.runIfWaitingForDebugger') grant.settingUp = false;
    if (NOTED.test(method)) this.parts.toBroker(JSON.stringify({ id: COPY_ID, method, params, sessionId }));
    this.#run(command);
  }

  #run(command: EngineCommand): void {
    const { id, method } = command;
    const { sessionId, params } = this.#unanswered.get(id)?.route ?? command;
    const header = { id: nextId(), method, sessionId };
    this.#running.set(header.id, { id, sessionId: command.sessionId, forBroker: false });
    this.parts.toBrowser({ type: 'command', ...header }, JSON.stringify({ ...header, params }));
  }

  /** Only the first answer to a command counts. */
  #answer(id: number, reply: string): void {
    const command = this.#unanswered.get(id);
    if (!command) return;
    this.#unanswered.delete(id);
    const { method, route, sessionId } = command;
    this.contexts.answered(command, route, reply);
    const made = route && method === 'Target.createTarget' && JSON.parse(reply).result?.targetId;
    if (made)
      this.tabs.whenTold(made, (isThere) =>
        this.parts.toEngine(isThere ? reply : writeFailure(id, sessionId, TARGET_CLOSED)),
      );
    else this.parts.toEngine(reply);
    this.#passed(id, sessionId);
  }

  #passed(id: number, sessionId: string | undefined): void {
    const grant = this.#grantById.get(sessionId);
    if (grant?.awaited.delete(id)) this.#advance(grant);
  }

  #tell(method: string, parentId: string | undefined, event: string): void {
    this.parts.toEngine(event);
    if (method === 'Target.detachedFromTarget') this.#revoke(JSON.parse(event).params.sessionId);
    if (method !== 'Target.attachedToTarget') return;
    const { sessionId, targetInfo, waitingForDebugger } = JSON.parse(event).params as EventParams<typeof method>;
    const settingUp = waitingForDebugger || parentId === undefined || targetInfo.type === 'iframe';
    if (this.parts.take(sessionId))
      this.#grantById.set(sessionId, { parentId, settingUp, awaited: new Set(), held: [] });
  }

  /** Chromium reports neither the end of a CDP session's children nor answers what was under way. */
  #revoke(sessionId: string | undefined): void {
    const held = this.#grantById.get(sessionId)?.held ?? [];
    this.#grantById.delete(sessionId);
    for (const [childId, { parentId }] of this.#grantById) if (parentId === sessionId) this.#revoke(childId);
    const lost = [...this.#running].filter(([, command]) => command.sessionId === sessionId);
    for (const [browserId] of lost) this.#running.delete(browserId);
    for (const { id } of [...lost.map(([, command]) => command), ...held]) {
      this.#answer(id, writeFailure(id, sessionId, TARGET_CLOSED));
    }
  }
}

/** All engines share the keeper's one binding. */
function nextId(): number {
  lastId = (lastId % LAST_ID) + 1;
  return lastId;
}
