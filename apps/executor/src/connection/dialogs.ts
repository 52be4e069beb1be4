import { dismiss } from '@tabhold/playwright/dismissal';
import { emitterOf, type Listener, type Owner } from '@tabhold/playwright/internals';
import type { Dialog, Page } from 'playwright-core';
import type { ActiveRun } from '../active-run.ts';
import { isFromScript } from './listeners.ts';

/**
 * Playwright dismisses every dialog that nobody listens for, which would race the session's other clients and the
 * person at the browser. Here a dialog is dismissed only if it stands in a run's way.
 */
export class Dialogs {
  readonly #leftOpen = new Set<Dialog>();

  constructor(
    private readonly currentRun: () => ActiveRun | null,
    private readonly warn: (message: string) => void,
  ) {}

  readonly opened = (dialog: Dialog): void => {
    const page = dialog.page();
    if (!page || scriptHandlesDialogs(page)) return;
    this.#leftOpen.add(dialog);
    this.clearWay();
  };

  /** Dismisses those that stand in the way of the run that is going. */
  clearWay(): void {
    for (const page of [...this.#leftOpen].flatMap((dialog) => dialog.page() ?? [])) {
      // An opener shares its process with its popup, and so is held up by the popup's dialogs.
      void page.opener().then((opener) => {
        const run = this.currentRun();
        if ([page, opener].some((blocked) => blocked && run?.touchedPages.has(blocked))) this.clearFrom(page);
      });
    }
  }

  readonly closed = (dialog: Dialog): void => {
    this.#leftOpen.delete(dialog);
  };

  /** A script that starts to listen is given the dialog that is already open. */
  offer(owner: Owner, listener: Listener): void {
    for (const dialog of this.#leftOpen) {
      if (dialog.page() !== owner && dialog.page()?.context() !== owner) continue;
      this.#leftOpen.delete(dialog);
      queueMicrotask(() => {
        if (emitterOf(owner).listeners('dialog').includes(listener)) emitterOf(owner).emit('dialog', dialog);
      });
    }
  }

  clearFrom(page: Page): void {
    for (const dialog of this.#leftOpen) {
      if (dialog.page()?.isClosed()) this.#leftOpen.delete(dialog);
      if (dialog.page() !== page || !this.#leftOpen.delete(dialog)) continue;
      this.warn(dismiss(dialog));
    }
  }
}

export function scriptHandlesDialogs(page: Page): boolean {
  return [page, page.context()].some((owner) => emitterOf(owner).listeners('dialog').some(isFromScript));
}
