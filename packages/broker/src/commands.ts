import {
  type BrowserMessage,
  CdpErrorCode,
  type CdpFailure,
  readCommand,
  readdress,
  WITHDRAWN,
} from '@tabhold/protocol/cdp/envelope';
import { UNBLOCKING } from '@tabhold/protocol/cdp/methods';
import { CdpError, type Method } from '@tabhold/protocol/cdp/types';
import { bytesOf, textOf } from '@tabhold/protocol/cdp/utf8';
import { CHAIN } from '@tabhold/protocol/chain/steps';
import type { Effects } from './effects.ts';
import type { Exchange } from './exchange.ts';
import { LOOK_OUT, UNANSWERED } from './lookout.ts';
import { SET_TERMS } from './own-contexts.ts';
import type { PausedRequests } from './paused-requests.ts';
import { ANSWERS_REQUEST, MAX_COMMAND_BYTES, MAX_PENDING_CALLS } from './reach.ts';
import { answer, type FollowUp, forward, type Revision, type Rule, type Verdict } from './rule.ts';
import type { Client, Command } from './state.ts';
import { Part } from './steps.ts';

/** The keeper obeys these itself, past any rule. */
const FOR_KEEPER: ReadonlySet<string> = new Set([CHAIN, SET_TERMS, LOOK_OUT, UNANSWERED]);
const MAX_PENDING_BYTES = 256 * 2 ** 20;

/** A rule may be waiting for a page that only the debugger can let go on. */
const RESUMING = /^(Debugger\.|Runtime\.runIfWaitingForDebugger$)/;

export interface RuleBook {
  ruleFor(command: Command): Rule | undefined;
  followUpFor(method: Method): FollowUp | undefined;
  revisionFor(method: Method): Revision | undefined;
}

/** Takes each command of a client, applies its rule, and gives it exactly one answer. */
export class Commands extends Part<{
  rules: RuleBook;
  exchange: Exchange;
  pausedRequests: Pick<PausedRequests, 'sent' | 'refused'>;
  effects: Pick<Effects, 'deliver' | 'withdraw' | 'asked' | 'answered'>;
}> {
  receive(client: Client, data: Uint8Array): void {
    if (client.left) return;
    const read = readCommand(data);
    if ('error' in read) return this.uses.effects.deliver(client, JSON.stringify(read));
    const { id, sessionId, params } = read;
    const cdp = client.cdpSessions.get(sessionId);
    if (cdp?.state !== 'announced' || (sessionId !== undefined && cdp === client.home)) {
      const error = { code: CdpErrorCode.sessionNotFound, message: 'Session with given id not found.' };
      return this.uses.effects.deliver(client, JSON.stringify({ id, error }));
    }
    const method = read.method as Method;
    const command: Command = { client, cdp, id, method, size: data.length, rawParams: params, decided: false };
    const excess = excessOf(command);
    client.pending.calls++;
    client.pending.bytes += command.size;
    this.uses.effects.asked(command);
    if (excess) this.#refuse(command, excess);
    else if (FOR_KEEPER.has(method)) this.#refuse(command, 'it is an order to the keeper, and no client may send one.');
    else if (cdp.held.length > 0 && !UNBLOCKING.has(method) && !RESUMING.test(method)) cdp.held.push(command);
    else this.#start(command);
  }

  /** Only the first verdict that forwards or answers a command counts. */
  decide(command: Command, verdict: Verdict): void {
    const { cdp, id } = command;
    if (command.decided || verdict.type === 'later') return;
    if (verdict.type === 'hold') return void cdp.held.push(command);
    command.decided = true;
    if (verdict.type === 'forward') this.#forward(command, verdict);
    else this.#deliver(command, JSON.stringify({ id, ...verdict.outcome, sessionId: cdp.id }));
    if (cdp.held[0] !== command) return;
    for (const later of cdp.held.splice(0).slice(1)) {
      if (cdp.held.length > 0) cdp.held.push(later);
      else this.#start(later);
    }
  }

  fail(command: Command, thrown: unknown): void {
    this.decide(command, answer({ error: failureOf(thrown) }));
  }

  /** Drops the client's commands that have not reached the browser. Each is answered with an error. */
  withdraw(client: Client): void {
    const held = [...client.cdpSessions.values()].flatMap((cdp) => cdp.held.splice(0));
    this.uses.effects.withdraw(client.lane);
    for (const command of held) this.decide(command, answer({ error: WITHDRAWN }));
  }

  #refuse(command: Command, excess: string): void {
    const { cdp, method, size } = command;
    if (ANSWERS_REQUEST.test(method)) {
      const { requestId } = paramsOf(command) as { requestId?: unknown };
      this.uses.pausedRequests.refused(cdp, { method, requestId, tooLarge: size > MAX_COMMAND_BYTES });
    }
    this.fail(command, CdpError.saying(`tabhold did not send the command: ${excess}`));
  }

  #start(command: Command): void {
    const rule = this.uses.rules.ruleFor(command);
    let verdict: Verdict;
    try {
      verdict = rule ? rule(paramsOf(command), command) : forward();
    } catch (thrown) {
      verdict = answer({ error: failureOf(thrown) });
    }
    this.decide(command, verdict);
  }

  #forward(command: Command, { params, to = command.cdp }: Verdict & { type: 'forward' }): void {
    const encoded = params ? bytesOf(JSON.stringify(params)) : command.rawParams;
    const isRead = this.uses.rules.followUpFor(command.method) ?? this.uses.rules.revisionFor(command.method);
    const asked = isRead && (params ?? paramsOf(command));
    command.rawParams = undefined;
    this.uses.pausedRequests.sent(command.cdp, command.method);
    this.uses.exchange.send(to, command.method, encoded, (reply) => this.#answered(command, asked, reply), command.id);
  }

  #answered(command: Command, params: object | undefined, message: BrowserMessage): void {
    const result = params && JSON.parse(textOf(message.data)).result;
    if (result) this.uses.rules.followUpFor(command.method)?.(result, params, command);
    const revised = result && this.uses.rules.revisionFor(command.method)?.(result, params, command);
    if (revised) {
      command.decided = false;
      return this.decide(command, revised);
    }
    // Chromium's "session not found" reply names no session, and clients rely on that.
    this.#deliver(command, readdress(message, command.id, message.sessionId && command.cdp.id));
  }

  #deliver(command: Command, answer: Uint8Array | string): void {
    const { client, size } = command;
    this.uses.effects.answered(command, answer);
    client.pending.calls--;
    client.pending.bytes -= size;
    this.uses.effects.deliver(client, answer);
  }
}

function paramsOf({ rawParams }: Command): object {
  return rawParams ? JSON.parse(textOf(rawParams)) : {};
}

function failureOf(thrown: unknown): CdpFailure {
  if (thrown instanceof CdpError) return thrown.failure;
  // A rule reads unchecked params, so a TypeError is the client's doing.
  if (thrown instanceof TypeError) return { code: CdpErrorCode.invalidParams, message: 'Invalid parameters' };
  return { code: CdpErrorCode.failed, message: (thrown as Error).message };
}

function excessOf({ client: { pending }, size }: Command): string | undefined {
  if (size > MAX_COMMAND_BYTES) return `it has ${size} bytes, and Chromium takes at most 100 MiB.`;
  if (pending.calls >= MAX_PENDING_CALLS) return `${MAX_PENDING_CALLS} calls are already unanswered.`;
  return pending.bytes + size > MAX_PENDING_BYTES ? '256 MiB of commands are already unanswered.' : undefined;
}
