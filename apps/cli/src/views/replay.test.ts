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

test('a picture that was still on its way stands before the failure, and a much later one after it', () => {
  const entries = [entry(1, 'navigation'), entry(10, 'run.finished', { level: 'error' })];
  const pictures = Object.entries({ STALE: 20, LEFT: 90, LATER: 9000 }).map(([jpeg, ms]) =>
    entry(ms, 'picture', { jpeg }),
  );
  const page = replayPage('A replay', entries, pictures);
  expect(page.match(/(?<=id=")e\d+|(?<=base64,)\w+/g)).toEqual(['e1', 'STALE', 'e10', 'LEFT', 'LATER']);
});
