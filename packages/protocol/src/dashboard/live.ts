// The live view's websocket. Pictures travel as binary JPEG frames, everything else as these.

import { z } from 'zod';

/** Alt 1, Ctrl 2, Meta 4, Shift 8, as in CDP. */
const modifiers = z.number().int().min(0).max(15);
/** Fractions of the picture's width and height, so that the page need not know the tab's size. */
const place = { x: z.number().min(0).max(1), y: z.number().min(0).max(1), modifiers };

const Input = z.discriminatedUnion('type', [
  z.object({
    type: z.enum(['mousePressed', 'mouseReleased', 'mouseMoved']),
    ...place,
    button: z.enum(['none', 'left', 'middle', 'right']),
    buttons: z.number().int().min(0).max(31),
    clickCount: z.number().int().min(0).max(3),
  }),
  z.object({ type: z.literal('mouseWheel'), ...place, deltaX: z.number(), deltaY: z.number() }),
  /** Its deltas are fractions of the picture too, where a wheel's are pixels. */
  z.object({ type: z.literal('swipe'), ...place, deltaX: z.number(), deltaY: z.number() }),
  z.object({
    type: z.enum(['keyDown', 'keyUp']),
    key: z.string().max(32),
    code: z.string().max(32),
    keyCode: z.number().int().min(0).max(255),
    text: z.string().max(2),
    modifiers,
  }),
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('answerDialog'), accept: z.boolean(), text: z.string() }),
]);
export type Input = z.infer<typeof Input>;

export const FromViewer = z.union([
  Input,
  /** The last picture has arrived, so the viewer's own connection has room for another. */
  z.object({ type: z.literal('shown') }),
  z.object({ type: z.literal('takeOver'), on: z.boolean() }),
  /** Turns to another tab of the session. */
  z.object({ type: z.literal('watch'), targetId: z.string().max(100) }),
]);
export type FromViewer = z.infer<typeof FromViewer>;

export interface Dialog {
  kind: string;
  message: string;
  defaultText: string;
}

export type ToViewer =
  /** What follows is of this tab. */
  | { type: 'watching'; targetId: string }
  | { type: 'tabGone'; reason: string }
  | { type: 'dialog'; dialog: Dialog | null }
  /** Input waited too long for the link, and was not played. */
  | { type: 'dropped' }
  /** The last message. With `final`, connecting again is pointless. */
  | { type: 'ended'; reason: string; final: boolean };
