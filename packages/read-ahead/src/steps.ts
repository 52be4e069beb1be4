// What the two ends of read-ahead say to each other. A client's command, the *trigger*, can bring a list of reads that
// the client is expected to ask for next. The keeper runs them one by one, and sends each result unasked.

import type { Outcome } from '@tabhold/protocol/cdp/types';
import { valueAt, withValueAt } from '@tabhold/protocol/chain/steps';
import type { Read } from '@tabhold/protocol/keeper/ahead';

/** A larger reply is not worth the risk of being wasted, nor the time to parse it. */
const LARGEST_REPLY = 64 * 1024;

export const RELEASE = 'Runtime.releaseObject';

/** Undefined while a step that it names has no result, or lacks the value. */
export function fillHoles({ params, holes }: Read, results: unknown[]): object | undefined {
  let filled = params;
  for (const { to, step, from } of holes) {
    const value = valueAt(results[step], from);
    if (value === undefined) return undefined;
    filled = withValueAt(filled, to, value);
  }
  return filled;
}

/** Undefined for a failure of any kind, which is left for the client's own command to meet. */
export function resultOf(reply: string): object | undefined {
  if (reply.length > LARGEST_REPLY) return undefined;
  const { result } = JSON.parse(reply) as Outcome<object>;
  return result && !('exceptionDetails' in result) ? result : undefined;
}

/** The page keeps this object until it is released. */
export function objectIn(reply: string): string | undefined {
  const { result } = JSON.parse(reply) as Outcome<object>;
  return (valueAt(result, ['result', 'objectId']) ?? valueAt(result, ['object', 'objectId'])) as string | undefined;
}

/** A read runs under its trigger's id, which is free by then. Its reply crosses behind a mark and its step. */
export function writeResult(step: number, reply: string): string {
  return `+${step}${reply}`;
}

export function readResult(message: string): { step: number; reply: string } | undefined {
  if (!message.startsWith('+')) return undefined;
  const start = message.indexOf('{');
  return { step: Number(message.slice(1, start)), reply: message.slice(start) };
}
