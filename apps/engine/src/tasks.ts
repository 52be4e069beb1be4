import { PendingCalls } from '@tabhold/protocol/cdp/pending-calls';
import { Kind } from '@tabhold/protocol/engine/messages';
import type {
  RequestEvent,
  TaskFailure,
  TaskName,
  TaskParams,
  TaskResult,
  UploadedFile,
} from '@tabhold/protocol/engine/tasks';
import { post, receive } from './port.ts';

/** How far writing may run ahead of the daemon's replies. */
const MAX_AHEAD_BYTES = 4 * 2 ** 20;

const calls = new PendingCalls();
let unansweredBytes = 0;

/** What the client has uploaded to the engine's folder. */
export const uploadsByPath = new Map<string, UploadedFile>();
export const requestListenersByKey = new Map<number, (event: RequestEvent) => void>();

receive(Kind.task, (text) => {
  const message = JSON.parse(text);
  if (message.id !== undefined) calls.settle(message.id, message);
  else if (message.event) requestListenersByKey.get(message.key)?.(message.event);
  else uploadsByPath.set(message.path, message);
});

export function ask<Name extends TaskName>(method: Name, params: TaskParams<Name>): Promise<TaskResult<Name>> {
  return new Promise((resolve, reject) => {
    const id = calls.open(({ result, error }) => {
      unansweredBytes -= bytes;
      if (error) reject(errorFrom(error as unknown as TaskFailure));
      else resolve(result as TaskResult<Name>);
    }, reject);
    const text = JSON.stringify({ id, method, params });
    const bytes = text.length;
    unansweredBytes += bytes;
    post(Kind.task, text);
  });
}

/**
 * Resolves at once, unless too much is unanswered. The daemon does tasks on files in the order of asking, and gives the
 * cause of a failed write to whoever next asks for that file.
 */
export async function askAhead<Name extends TaskName>(method: Name, params: TaskParams<Name>): Promise<void> {
  const answered = ask(method, params).catch(() => {});
  if (unansweredBytes > MAX_AHEAD_BYTES) await answered;
}

/** For a task whose failure changes nothing for the engine. */
export function tell<Name extends TaskName>(method: Name, params: TaskParams<Name>): void {
  ask(method, params).catch(() => {});
}

export function errorFrom({ message, code }: TaskFailure): Error {
  return Object.assign(new Error(message), { code });
}
