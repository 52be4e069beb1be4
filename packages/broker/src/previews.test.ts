import { expect, test } from 'vitest';
import { previewOf } from './previews.ts';

/** As V8 previews a flat object. */
function logged(object: object, more = {}): string {
  const properties = Object.entries(object).map(([name, value]) => {
    const isPlain = value?.constructor === Object;
    return { name, type: typeof value, value: isPlain ? 'Object' : String(value?.stack ?? value) };
  });
  const preview = { type: 'object', overflow: false, properties };
  return previewOf({ type: 'object', description: 'Object', preview, ...more } as never);
}

test('an object reads as what explains it, with its numbers and the kinds of the rest', () => {
  expect(logged({ status: 402, errorMessage: 'card declined', code: 'E_CARD', retry: false, cart: null })).toBe(
    '{status: 402, errorMessage: "card declined", code: "E_CARD", retry: false, cart: null}',
  );
  expect(logged({ orderId: 20270103, total: 12.3456789 })).toBe('{orderId: 20270103, total: 12.3456789}');
  expect(logged({ cause: new Error('no stock'), order: {}, coupon: '' }, { description: 'Failure' })).toBe(
    'Failure {cause: Error: no stock, order: {…}, coupon: ""}',
  );
});

test.each([
  { password: 'hunter2' },
  { pin: 24680 },
  { accessToken: 'hunter2' },
  { 'X-API-Key': 'hunter2' },
  { tokenType: 'hunter2' },
  { email: 'hunter2' },
  { value: 'hunter2' },
  { value: 246802 },
  { code: '246802' },
  { code: 246802 },
  { code: '4/0hunter2' },
  { url: 'https://ada:hunter2@a.test/next?ticket=hunter2' },
  { message: 'could not reach https://ada:hunter2…t/next' },
])('what may be typed or secret is left out: %j', (object) => {
  expect(logged(object)).toContain(Object.keys(object)[0]);
  expect(logged(object)).not.toMatch(/hunter2|24680/);
});

test('a long list is cut', () => {
  expect(logged(Array(100).fill(1), { subtype: 'array' })).toBe('[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, …]');
});
