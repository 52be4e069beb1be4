import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import type { Browser, BrowserContext } from 'playwright-core';
import { outsideRuns } from '../active-run.ts';
import { listen } from './listeners.ts';

/** In a script's own contexts, too, the run's deadline is the only one, unless it sets another. */
export function adaptNewContexts(browser: Browser): void {
  const newContext = browser.newContext.bind(browser);
  browser.newContext = async (options) => {
    const context = await newContext(options);
    context.setDefaultTimeout(0);
    const folder = options?.recordVideo?.dir;
    if (folder !== undefined) saveVideos(context, resolve(folder));
    return context;
  };
}

/** An engine can write only to a folder of its own, so each video is copied to the one that the script named. */
function saveVideos(context: BrowserContext, folder: string): void {
  const copies: Promise<unknown>[] = [];
  listen(context, 'page', (page: ReturnType<BrowserContext['pages']>[number]) => {
    const video = page.video();
    if (!video) return;
    const path = resolve(folder, `page@${randomBytes(16).toString('hex')}.webm`);
    video.path = async () => path;
    const copy = outsideRuns(() => video.saveAs(path));
    copy.catch(() => {});
    copies.push(copy);
  });
  const close = context.close.bind(context);
  context.close = async (options) => {
    await close(options);
    await Promise.all(copies.splice(0));
  };
}
