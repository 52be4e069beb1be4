// These run in the page, so each must stand alone. Each does in one round trip what would otherwise take several.

import type { Point } from './gestures.ts';

export type Aim = { point: Point; offsetInFrame: Point | null } | { obstacle: string } | { detached: true };

/** Scrolls to the element, waits for it to stand still, and picks a point on it that nothing covers. */
export async function aim(element: Element, { spread, keep }: { spread: Point; keep: Point | null }): Promise<Aim> {
  if (!element.isConnected) return { detached: true };
  if (element.closest(':disabled, [aria-disabled=true]')?.matches(':not(fieldset)')) return { obstacle: 'is disabled' };
  const root = element.getRootNode() as Document | ShadowRoot;
  const obstacleAt = ({ x, y }: Point): string | null => {
    const hit = root.elementFromPoint(x, y);
    if (hit && (element.contains(hit) || hit.closest('label')?.control === element)) return null;
    return hit ? `is covered by <${hit.localName}${hit.id ? ` id="${hit.id}"` : ''}>` : 'is outside the viewport';
  };
  const found = (point: Point): Aim => {
    const { x, y } = element.getBoundingClientRect();
    return { point, offsetInFrame: window === top ? null : { x: point.x - x, y: point.y - y } };
  };
  if (keep && !obstacleAt(keep)) return found(keep);

  let obstacle = 'is not visible';
  for (const block of ['nearest', 'center'] as const) {
    element.scrollIntoView({ block, inline: block, behavior: 'instant' });
    const before = JSON.stringify(element.getBoundingClientRect());
    await new Promise((resolve) => {
      requestAnimationFrame(() => requestAnimationFrame(resolve));
      setTimeout(resolve, 100);
    });
    if (JSON.stringify(element.getBoundingClientRect()) !== before) return { obstacle: 'is moving' };
    for (const rect of element.getClientRects()) {
      const [left, top] = [Math.max(rect.left, 0), Math.max(rect.top, 0)];
      const [width, height] = [Math.min(rect.right, innerWidth) - left, Math.min(rect.bottom, innerHeight) - top];
      if (width <= 0 || height <= 0) continue;
      for (const { x, y } of [spread, { x: 0.5, y: 0.5 }]) {
        const point = { x: Math.round(left + width * x), y: Math.round(top + height * y) };
        const inTheWay = obstacleAt(point);
        if (!inTheWay) return found(point);
        obstacle = inTheWay;
      }
    }
  }
  return { obstacle };
}

/** Readies a field that was just clicked for typing: all of it selected, or the caret at its end. */
export function readyField(element: Element, replace: boolean): { problem: string } | { empty: boolean } {
  const control = element instanceof HTMLLabelElement ? element.control : element;
  const isInput = control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement;
  const editable = isInput
    ? control.matches(':read-write')
    : control instanceof HTMLElement && control.isContentEditable;
  if (!editable || !(control instanceof HTMLElement)) return { problem: 'does not take text' };
  const hasFocus = (): boolean => {
    const { activeElement } = control.getRootNode() as Document | ShadowRoot;
    return activeElement === control || (!isInput && Boolean(activeElement?.contains(control)));
  };
  if (!hasFocus()) control.focus();
  if (!hasFocus()) return { problem: 'did not take the focus' };

  if (isInput) control.select();
  else getSelection()?.selectAllChildren(control);
  if (!replace) getSelection()?.modify('move', 'forward', 'character');
  return { empty: (isInput ? control.value : control.textContent) === '' };
}
