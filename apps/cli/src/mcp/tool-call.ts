// A client gives a call about a minute, then cancels it and shows a bare timeout. So each call answers before that.

import { once } from 'node:events';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { CallToolResult, ServerNotification, ServerRequest } from '@modelcontextprotocol/sdk/types.js';
import type { RunWatcher } from '@tabhold/client/runs/follow-run';
import { formatDuration } from '@tabhold/protocol/duration';
import { TabholdError } from '@tabhold/protocol/errors';
import { WAITING_FOR_PERSON } from '@tabhold/protocol/executor/control';
import pTimeout from 'p-timeout';
import { inToolWords } from './advice.ts';
import { Reply } from './reply.ts';

export type ToolRequest = RequestHandlerExtra<ServerRequest, ServerNotification>;

const PROGRESS_EVERY_MS = 2000;

/** One call of a tool. */
export class ToolCall {
  readonly reply = new Reply();
  /** Aborts when the work is to be given up. */
  readonly signal: AbortSignal;
  readonly #giveUp = new AbortController();
  readonly #leave = new AbortController();
  readonly #personAwaited = new AbortController();
  #run: { id: string; output: string; notice?: string } | undefined;

  constructor(private readonly request: ToolRequest) {
    this.signal = AbortSignal.any([request.signal, this.#giveUp.signal]);
  }

  /** For a run that is to go on when this call has to answer. */
  watcher({ startsIt }: { startsIt: boolean }): RunWatcher {
    return {
      cancel: this.signal,
      leave: this.#leave.signal,
      onAccepted: (id) => {
        this.#run = { id, output: '' };
      },
      onNotice: (message) => {
        if (this.#run) this.#run.notice = inToolWords(message);
        // The person has to be given the address that `handoff` has printed.
        if (startsIt && message === WAITING_FOR_PERSON) this.#personAwaited.abort();
      },
      onOutput: (text) => {
        if (this.#run) this.#run.output += text;
      },
    };
  }

  async answer(work: Promise<unknown>, withinMs: number): Promise<CallToolResult> {
    const since = performance.now();
    const progress = setInterval(() => this.#tellProgress(performance.now() - since), PROGRESS_EVERY_MS);
    try {
      const forPerson = once(this.#personAwaited.signal, 'abort').then(() => this.#leaveRun('waits for the person'));
      await pTimeout(Promise.race([work, forPerson]), {
        milliseconds: withinMs,
        fallback: () => this.#answerEarly(withinMs),
      });
      return { content: this.reply.content };
    } catch (thrown) {
      const { message, fix, ...error } = TabholdError.from(thrown).toJSON();
      this.reply.json({ error: { ...error, message: inToolWords(message), fix: fix && inToolWords(fix) } });
      return { content: this.reply.content, isError: true };
    } finally {
      clearInterval(progress);
    }
  }

  #answerEarly(afterMs: number): void {
    const after = formatDuration(afterMs);
    if (!this.#run) {
      this.#giveUp.abort();
      const fix = 'The `status` tool says what the browser is waiting for.';
      throw new TabholdError('timeout', `There was no answer in ${after}. What was asked may still happen.`, { fix });
    }
    this.#leaveRun(`has not finished after ${after}`);
    if (this.#run.notice) this.reply.text(this.#run.notice);
  }

  #leaveRun(why: string): void {
    this.#leave.abort();
    if (this.#run?.output) this.reply.text(this.#run.output);
    this.reply.text(`Run ${this.#run?.id} ${why}, and goes on. Call wait with that id.`);
  }

  #tellProgress(elapsedMs: number): void {
    const progressToken = this.request._meta?.progressToken;
    if (progressToken === undefined) return;
    const message = this.#run ? this.#run.notice || `Waiting for run ${this.#run.id}` : 'Waiting for the browser';
    const params = { progressToken, progress: Math.round(elapsedMs / 1000), message };
    this.request.sendNotification({ method: 'notifications/progress', params }).catch(() => {});
  }
}
