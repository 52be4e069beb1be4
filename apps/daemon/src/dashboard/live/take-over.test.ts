import { expect, test } from 'vitest';
import { TakeOver } from './take-over.ts';

function onSlowLink() {
  const sent: any[] = [];
  const unanswered: (() => void)[] = [];
  const tell = (_: string, params: unknown) => {
    sent.push(params);
    return new Promise<void>((resolve) => unanswered.push(resolve));
  };
  const answer = async () => {
    for (const resolve of unanswered.splice(0)) resolve();
  };
  return { takeOver: new TakeOver(tell, () => ({ width: 1000, height: 500 })), sent, answer };
}
const mouse = (type: string, x: number, more = {}): any => ({ type, x, y: 0.5, button: 'left', ...more });
const key = (type: string, code: string): any => ({ type, code, key: code, keyCode: 16, text: '', modifiers: 0 });

test('moves that the link has no room for are skipped, but the last one comes before a click', () => {
  const { takeOver, sent } = onSlowLink();
  for (const x of [0.1, 0.2, 0.3, 0.4]) takeOver.play(mouse('mouseMoved', x));
  takeOver.play(mouse('mousePressed', 0.4));
  expect(sent.map(({ type, x, y }) => `${type} ${x},${y}`)).toEqual([
    'mouseMoved 100,250',
    'mouseMoved 400,250',
    'mousePressed 400,250',
  ]);
});

test('turns of the wheel that have to wait add up', async () => {
  const { takeOver, sent, answer } = onSlowLink();
  for (let turn = 0; turn < 4; turn++) takeOver.play(mouse('mouseWheel', 0.5, { deltaX: 0, deltaY: 100 }));
  takeOver.play(mouse('mouseMoved', 0.6));
  await answer();
  expect(sent.map(({ deltaY }) => deltaY)).toEqual([100, 300]);
});

test('ending lets go of the keys and buttons that are still down, and no others', () => {
  const { takeOver, sent } = onSlowLink();
  const inputs = [key('keyDown', 'ShiftLeft'), key('keyDown', 'KeyA'), key('keyUp', 'KeyA'), mouse('mousePressed', 0)];
  for (const input of inputs) takeOver.play(input);
  void takeOver.end();
  expect(sent.slice(4)).toMatchObject([{ type: 'keyUp', code: 'ShiftLeft' }, { type: 'mouseReleased' }]);
});
