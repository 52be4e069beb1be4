import { expect, test } from 'vitest';
import { replayPage } from './replay.ts';

const entry = (ms: number, type: string, more = {}) =>
  ({ id: ms, at: new Date(ms).toISOString(), type, text: `entry ${ms}`, level: 'info', ...more }) as never;

test('a failure is linked from the top, and stands beside the page as it was then, not as a later run left it', () => {
  const entries = [
    entry(1, 'navigation'),
    entry(2, 'console', { level: 'error' }),
    entry(10, 'action.failed', { level: 'error' }),
    entry(20, 'navigation'),
  ];
  const pictures = [entry(5, 'picture', { jpeg: 'THEN' }), entry(25, 'picture', { jpeg: 'LATER' })];
  const [top, ...sections] = replayPage('A replay', entries, pictures).split('<section>');
  expect(top.match(/href="#\w+"/g)).toEqual(['href="#e10"']);
  expect(sections.find((section) => section.includes('id="e10"'))).toContain('base64,THEN');
});
