import type { Gesture, GestureName, GestureOutcome } from '@tabhold/playwright/messages';
import type { ElementHandle, Frame, Locator, Page } from 'playwright-core';
import { type ClientHost, OwnClient } from '../own-client.ts';
import { keystrokes, mousePath, type Point } from './gestures.ts';
import { type Aim, aim, readyField } from './in-page.ts';

const RETRY_MS = 100;
const REMEMBERED_POINTERS = 1000;
/** What Playwright's US keyboard has a key for. Anything else is inserted as text, as an input method would. */
const ON_KEYBOARD = /^[ -~\n]$/;
const SHIFTED = /^[A-Z~!@#$%^&*()_+{}|:"<>?]$/;

const pointersByPageGuid = new Map<string, Point>();

/** One of a script's `human` gestures. Here, beside the browser, it costs one round trip and keeps its rhythm. */
export async function performGesture(name: GestureName, gesture: Gesture, host: ClientHost): Promise<GestureOutcome> {
  const client = new OwnClient(host);
  const stop = new AbortController();
  const { signal } = stop;
  void host.stopped.then(() => stop.abort(new Error('The run ended.')));
  // Keys come up even then: a Shift left down would spoil all later typing.
  client.half.intercept((call, send) => send(call.method === 'keyboardUp' ? call : { ...call, signal }));
  let hand: Hand | undefined;
  try {
    const page = await client.open(gesture.pageGuid);
    const frame = gesture.frameGuid ? (client.half.objectOf(gesture.frameGuid) as Frame) : page.mainFrame();
    if (!frame) throw new Error('Frame was detached');
    hand = new Hand(page, frame, gesture, signal);
    await hand.perform(name);
    return {};
  } catch (thrown) {
    await hand?.settled();
    const { name, message } = thrown as Error;
    return { thrown: { name, message, stack: '' }, log: hand?.log };
  } finally {
    await client.end();
  }
}

/** Events go out at their own times without waiting for answers, which are slow for an engine beside the daemon. */
class Hand {
  /** What it is doing, for a timeout to name. */
  log: string[] = [];
  readonly #answers: Promise<void>[] = [];
  #failure: Error | undefined;

  constructor(
    private readonly page: Page,
    private readonly frame: Frame,
    private readonly gesture: Gesture,
    private readonly signal: AbortSignal,
  ) {}

  async perform(name: GestureName): Promise<void> {
    const replace = name === 'human.fill';
    if (this.gesture.selector === undefined) return this.#type(false);
    const locator = this.frame.locator(this.gesture.selector);
    const element = await this.#approach(locator);
    await this.#click();
    const field = name === 'human.click' ? undefined : await element.evaluate(readyField, replace);
    await release(element);
    if (field && 'problem' in field) throw new Error(`${locator} ${field.problem}, so nothing was typed.`);
    if (field) await this.#type(replace && !field.empty);
  }

  async settled(): Promise<void> {
    await Promise.all(this.#answers);
  }

  /** Leaves the pointer on the element, having checked that it is still what lies there. */
  async #approach(locator: Locator): Promise<ElementHandle<Element>> {
    const spread = { x: 0.3 + 0.4 * Math.random(), y: 0.35 + 0.3 * Math.random() };
    let element: ElementHandle<Element> | null = null;
    let reached: Point | null = null;
    for (;;) {
      element ??= await this.#find(locator);
      const found: Aim = await element.evaluate(aim, { spread, keep: reached });
      if (!('point' in found)) {
        if ('obstacle' in found) this.log = [`  - ${locator} ${found.obstacle}`];
        await release(element);
        [element, reached] = [null, null];
        await this.#pause(RETRY_MS);
      } else if (found.point.x === reached?.x && found.point.y === reached.y) {
        await this.#answered();
        return element;
      } else {
        this.log = [`  - moving to ${locator}`];
        await this.#move(found.offsetInFrame ? await onPage(element, found.offsetInFrame) : found.point);
        reached = found.point;
      }
    }
  }

  /** A query takes three CDP round trips, where a wait takes five. */
  async #find(locator: Locator): Promise<ElementHandle<Element>> {
    const { selector = '', timeout } = this.gesture;
    const present = await this.frame.$(selector, { strict: true });
    if (present) return present;
    this.log = [`  - waiting for ${locator}`];
    return (await locator.elementHandle({ timeout })) as ElementHandle<Element>;
  }

  async #move(to: Point): Promise<void> {
    const { pageGuid } = this.gesture;
    const from = pointersByPageGuid.get(pageGuid) ?? { x: to.x * Math.random(), y: to.y * Math.random() };
    if (pointersByPageGuid.size > REMEMBERED_POINTERS) pointersByPageGuid.clear();
    for (const { x, y, afterMs } of mousePath(from, to, Math.random)) {
      await this.#pause(afterMs);
      this.#send(this.page.mouse.move(x, y));
      pointersByPageGuid.set(pageGuid, { x, y });
    }
  }

  async #click(): Promise<void> {
    const { mouse } = this.page;
    const { button = 'left', clickCount = 1 } = this.gesture;
    for (let count = 1; count <= clickCount; count++) {
      await this.#pause(40 + 60 * Math.random());
      this.#send(mouse.down({ button, clickCount: count }));
      await this.#pause(50 + 60 * Math.random());
      this.#send(mouse.up({ button, clickCount: count }));
    }
    await this.#answered();
  }

  async #type(erase: boolean): Promise<void> {
    const { keyboard } = this.page;
    const { text = '', delay = 0 } = this.gesture;
    const strokes = keystrokes(text, delay, Math.random);
    if (erase) strokes.unshift({ char: 'Backspace', afterMs: delay, heldMs: delay / 2 });
    this.log = ['  - typing'];
    for (const { char, afterMs, heldMs } of strokes) {
      await this.#pause(afterMs);
      if (char !== 'Backspace' && !ON_KEYBOARD.test(char)) {
        this.#send(keyboard.insertText(char));
        continue;
      }
      const keys = SHIFTED.test(char) ? ['Shift', char] : [char];
      for (const key of keys) this.#send(keyboard.down(key));
      await sleep(heldMs);
      for (const key of keys.toReversed()) this.#send(keyboard.up(key));
    }
    await this.#answered();
  }

  /** The first failure ends the gesture at its next pause. */
  #send(input: Promise<void>): void {
    this.#answers.push(
      input.catch((error: Error) => {
        this.#failure ??= error;
      }),
    );
  }

  async #pause(ms: number): Promise<void> {
    await sleep(ms);
    this.signal.throwIfAborted();
    if (this.#failure) throw this.#failure;
  }

  async #answered(): Promise<void> {
    await this.settled();
    if (this.#failure) throw this.#failure;
  }
}

/** An element in a frame knows its place only within that frame. */
async function onPage(element: ElementHandle, offset: Point): Promise<Point> {
  const box = await element.boundingBox();
  if (!box) throw new Error('The element disappeared before it could be clicked.');
  return { x: box.x + offset.x, y: box.y + offset.y };
}

/** The click may have closed the page. */
function release(element: ElementHandle): Promise<void> {
  return element.dispose().catch(() => {});
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
