import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CdpErrorCode } from '../cdp/envelope.ts';
import type { Outcome } from '../cdp/types.ts';
import { Chain, type Reply } from './chain.ts';
import { ChainRunner } from './runner.ts';
import { CHAIN } from './steps.ts';

const LANE = 1;
const PAGE = { sessionId: 'P' };

/** A chain and its runner, with a browser that answers when it is told to. Step ids count from 1. */
class Bench {
  readonly sent: { id: number; method: string; params?: any; sessionId?: string }[] = [];
  readonly replies: any[] = [];
  readonly #nextById = new Map<number, (outcome: Outcome) => void>();
  readonly runner = new ChainRunner<number>({
    toBrowser: (_lane, _header, command) => this.sent.push(JSON.parse(command)),
    reply: (_lane, message) => {
      const reply = JSON.parse(message);
      if (reply.id > 0) this.replies.push(reply);
      this.#nextById.get(reply.id)?.(reply);
    },
  });
  readonly chain = new Chain(
    (list) => {
      for (const [at, { next }] of list.entries()) this.#nextById.set(at + 1, next);
      const steps = list.map(({ step }, at) => ({ ...step, id: at + 1 }));
      this.runner.start(LANE, JSON.stringify({ id: 0, method: CHAIN, params: { steps } }));
    },
    { sessionId: 'B' },
  );

  get sentIds(): number[] {
    return this.sent.map(({ id }) => id);
  }

  answer(id: number, result: object = {}): boolean {
    return this.runner.takeReply(id, () => JSON.stringify({ id, result }));
  }

  fail(id: number, message = 'no'): void {
    this.runner.takeReply(id, () => JSON.stringify({ id, error: { code: CdpErrorCode.failed, message } }));
  }

  emit(method: string, params: object, sessionId?: string): void {
    this.runner.hear({ method, sessionId }, () => JSON.stringify({ method, params, sessionId }));
  }
}

test('a later step gets values from earlier replies, in its params and as its CDP session', async () => {
  const bench = new Bench();
  const { chain } = bench;
  const attached = chain.call('Target.attachToTarget', { targetId: 'T', flatten: true });
  const page = { sessionId: attached.get('sessionId') };
  const found = chain.call('Runtime.evaluate', { expression: 'document' }, page, { quiet: true });
  const args = [{ value: 1 }, { objectId: found.get('result', 'objectId') }];
  const called = chain.call('Runtime.callFunctionOn', { functionDeclaration: 'f', arguments: args }, page);
  const done = chain.run();
  bench.answer(1, { sessionId: 'S' });
  bench.answer(2, { result: { objectId: 'é' } });
  bench.answer(3, { result: { value: 7 } });
  await done;
  expect(bench.sent.map(({ sessionId }) => sessionId)).toEqual(['B', 'S', 'S']);
  expect(bench.sent[2]?.params.arguments).toEqual([{ value: 1 }, { objectId: 'é' }]);
  expect([await found.result, await called.result]).toEqual([{}, { result: { value: 7 } }]);
  expect(bench.runner.isIdle).toBe(true);
});

test.each([
  ['an error', (bench: Bench) => bench.fail(1, 'refused'), 'refused'],
  ['a failed navigation', (bench: Bench) => bench.answer(1, { errorText: 'net::ERR' }), 'net::ERR'],
  ['a script that threw', (bench: Bench) => bench.answer(1, { exceptionDetails: {} }), 'a script threw'],
  ['the end of its CDP session', (bench: Bench) => bench.emit('Target.detachedFromTarget', PAGE), 'Target closed'],
])('%s stops the chain, and only its clean-up runs', async (_, fail, message) => {
  const bench = new Bench();
  const { chain } = bench;
  const first = chain.call('Page.navigate', { url: 'x' }, PAGE);
  const beside = chain.call('Browser.getVersion');
  const later = chain.call('Browser.close', undefined, undefined, { after: [beside] });
  chain.call('Target.closeTarget', { targetId: 'T' }, undefined, { after: [first, later], always: true });
  const done = chain.run();
  fail(bench);
  bench.answer(2);
  bench.answer(4);
  await expect(done).rejects.toThrow(message);
  await expect(later.result).rejects.toMatchObject({ failure: { code: CdpErrorCode.withdrawn } });
  expect(bench.sentIds).toEqual([1, 2, 4]);
});

test('a step that names a value which is absent does not run', async () => {
  const bench = new Bench();
  const found = bench.chain.call('Runtime.evaluate', { expression: 'null' });
  bench.chain.call('IO.resolveBlob', { objectId: found.get('result', 'objectId') });
  const done = bench.chain.run();
  bench.answer(1, { result: {} });
  await expect(done).rejects.toThrow('Runtime.evaluate gave no result.objectId');
  expect(bench.sentIds).toEqual([1]);
});

test('a step can name those of an earlier chain that have ended, and does not run if one of them failed', async () => {
  const [first, second] = [new Bench(), new Bench()];
  const [attached, refused, late] = ['A', 'B', 'C'].map((targetId) =>
    first.chain.call('Target.attachToTarget', { targetId }, undefined, { optional: true }),
  );
  void first.chain.run();
  first.answer(1, { sessionId: 'S' });
  first.fail(2, 'no such target');
  const enable = (reply?: Reply<{ sessionId: string }>): Reply<void> =>
    second.chain.call('Page.enable', {}, { sessionId: reply?.get('sessionId') }, { optional: true });
  enable(attached);
  const { result } = enable(refused);
  expect(() => enable(late)).toThrow('under way in another chain');
  void second.chain.run();
  await expect(result).rejects.toThrow('no such target');
  expect(second.sent.map(({ sessionId }) => sessionId)).toEqual(['S']);
});

test('an event is taken only from its CDP session, and only if it matches', async () => {
  const bench = new Bench();
  const paused = bench.chain.event('Fetch.requestPaused', { resourceType: 'Document' }, PAGE);
  bench.chain.call('Fetch.continueRequest', { requestId: paused.get('requestId') }, PAGE);
  void bench.chain.run();
  bench.emit('Fetch.requestPaused', { requestId: 'a', resourceType: 'Document' }, 'other');
  bench.emit('Fetch.requestPaused', { requestId: 'b', resourceType: 'Image' }, 'P');
  bench.emit('Fetch.requestPaused', { requestId: 'c', resourceType: 'Document' }, 'P');
  expect(bench.sent.map(({ params }) => params)).toEqual([{ requestId: 'c' }]);
});

test('the wait for an event ends with the step that should have caused it', async () => {
  const bench = new Bench();
  const until = bench.chain.call('Page.navigate', { url: 'x' }, PAGE);
  bench.chain.event('Fetch.requestPaused', {}, PAGE, { until });
  const done = bench.chain.run();
  bench.answer(1);
  await expect(done).rejects.toThrow('no Fetch.requestPaused came');
});

test('no step begins once its lane has closed', () => {
  const bench = new Bench();
  bench.chain.call('Browser.close', undefined, undefined, { after: [bench.chain.call('Browser.getVersion')] });
  void bench.chain.run();
  bench.runner.closeLane(LANE);
  expect(bench.answer(1)).toBe(false);
  expect(bench.sentIds).toEqual([1]);
});

test('a long chain that fails at its start ends whole', async () => {
  const bench = new Bench();
  let last = bench.chain.call('Browser.getVersion', undefined, undefined, { optional: true });
  for (let count = 0; count < 10_000; count++)
    last = bench.chain.call('Browser.getVersion', undefined, undefined, { after: [last], optional: true });
  void bench.chain.run();
  bench.fail(1, 'the cause');
  await expect(last.result).rejects.toThrow('the cause');
});

test('in any order of replies, each step ends once, and runs exactly when what it needs has succeeded', () => {
  const some = fc.array(fc.nat(), { maxLength: 2 });
  const rarely = fc.nat(3).map((number) => number === 0);
  const plan = fc.record({ after: some, names: some, optional: fc.boolean(), always: rarely, fails: rarely });
  const property = fc.property(fc.array(plan, { maxLength: 12 }), fc.infiniteStream(fc.nat()), (drawn, picks) => {
    const earlier = (list: number[], at: number): number[] => (at === 0 ? [] : list.map((one) => one % at));
    const plans = drawn.map((one, at) => ({ ...one, after: earlier(one.after, at), names: earlier(one.names, at) }));
    const bench = new Bench();
    const replies: Reply<any>[] = [];
    for (const { after, names, optional, always } of plans) {
      const files = names.map((at) => replies[at]?.get('name')) as any;
      const options = { after: after.map((at) => replies[at] as Reply<unknown>), optional, always };
      replies.push(bench.chain.call('DOM.setFileInputFiles', { files }, undefined, options));
    }
    bench.chain.run().catch(() => {});
    const replyTo = (at: number): Outcome | undefined => bench.replies.find(({ id }) => id === at + 1);
    for (let seen = 0; ; ) {
      const isStopped = plans.some(({ optional }, at) => !optional && replyTo(at)?.error);
      for (const { id, params } of bench.sent.slice(seen)) {
        const { after, names, always } = plans[id - 1] as (typeof plans)[number];
        expect(params.files).toEqual(names.map((at) => `of ${at + 1}`));
        expect(after.every((at) => (always ? replyTo(at) : replyTo(at)?.result))).toBe(true);
      }
      seen = bench.sent.length;
      for (const [at, { after, names, always }] of plans.entries()) {
        const isFree = [...after, ...names].every((one) => replyTo(one)?.result);
        if (isFree && (always || !isStopped)) expect(bench.sentIds).toContain(at + 1);
      }
      const open = bench.sentIds.filter((id) => !replyTo(id - 1));
      const id = open[picks.next().value % open.length];
      if (id === undefined) break;
      const { fails, optional } = plans[id - 1] as (typeof plans)[number];
      if (fails) bench.fail(id);
      else bench.answer(id, { name: `of ${id}` });
      if (isStopped || (fails && !optional))
        expect(bench.sentIds.slice(seen).filter((one) => !plans[one - 1]?.always)).toEqual([]);
    }
    expect(bench.replies.map(({ id }) => id).sort((a, b) => a - b)).toEqual(plans.map((_, at) => at + 1));
    expect(new Set(bench.sentIds).size).toBe(bench.sent.length);
    expect(bench.runner.isIdle).toBe(true);
  });
  fc.assert(property, { seed: 22, numRuns: 300 });
});
