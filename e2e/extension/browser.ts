import { type Chromium, type ChromiumOptions, startChromium } from '../support/chromium.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { repoPath } from '../support/repo.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

export const ORIGIN = 'chrome-extension://ehcpbdbfmdmfjpjelcgndejidppaepoo';

/** A Chromium with the built extension. Its debugging port is how a test plays the user; tabhold never learns it. */
export async function startUserBrowser(options: ChromiumOptions = {}): Promise<UserBrowser> {
  // Downloads go to a folder under HOME.
  const env = { HOME: scratchFolder() };
  const args = [`--load-extension=${repoPath('dist/extension')}`];
  const browser = new UserBrowser(await startChromium({ args, env, ...options }));
  await browser.workerId();
  return browser;
}

export class UserBrowser {
  readonly chromium: Chromium;

  constructor(chromium: Chromium) {
    this.chromium = chromium;
  }

  async workerId(): Promise<string> {
    const cdp = await this.chromium.cdp();
    const isWorker = ({ url }: { url: string }) => url === `${ORIGIN}/worker.js`;
    return (await until('the worker', async () => (await cdp.targets()).find(isWorker))).targetId;
  }

  async inWorker(expression: string): Promise<any> {
    return (await this.chromium.cdp()).evaluate(await this.workerId(), expression);
  }

  /** Stops the worker as an eviction does. */
  async stopWorker(): Promise<void> {
    await (await this.chromium.cdp()).send('Target.closeTarget', { targetId: await this.workerId() });
  }

  /** Opens a link to the pairing page, and returns what the page says in the end. */
  async openPairingLink(url: string): Promise<string> {
    const cdp = await this.chromium.cdp();
    const targetId = await cdp.openTab(url);
    const verdict = `document.querySelector('main .good, main .bad')?.parentElement.innerText`;
    const text = await until('the pairing page', () => cdp.evaluate(targetId, verdict));
    await cdp.send('Target.closeTarget', { targetId });
    return text;
  }

  /** Returns the browser's id. */
  async pair(tabhold: Tabhold): Promise<string> {
    const text = await this.openPairingLink(await tabhold.text('extension', 'pair'));
    const id = text.match(/knows it as (\w+)/)?.[1];
    if (!id) throw new Error(`Pairing failed: ${text}`);
    return id;
  }

  /** Opens the popup's page behind the active tab, which is then the one that it offers to share. */
  async openPopup(): Promise<Popup> {
    const cdp = await this.chromium.cdp();
    const { targetId } = await cdp.send('Target.createTarget', { url: `${ORIGIN}/popup.html`, background: true });
    const click = (name: string, near: string) => `{
      const named = [...document.querySelectorAll('button')].filter((it) => it.textContent === ${JSON.stringify(name)});
      const button = named.find((it) => it.parentElement.textContent.includes(${JSON.stringify(near)}));
      button?.click();
      Boolean(button);
    }`;
    return {
      text: () => cdp.evaluate(targetId, 'document.body?.innerText'),
      click: (name, near = '') => until(`the button "${name}"`, () => cdp.evaluate(targetId, click(name, near))),
      close: () => cdp.send('Target.closeTarget', { targetId }),
    };
  }

  /** What the tab strip shows of a tab. `attached` is whether any debugger is on it. */
  tab(targetId: string): Promise<{ active: boolean; group: string | null; attached: boolean }> {
    return this.inWorker(`(async () => {
      const { tabId, attached } = (await chrome.debugger.getTargets()).find(({ id }) => id === '${targetId}');
      const { active, groupId } = await chrome.tabs.get(tabId);
      return { active, attached, group: groupId === -1 ? null : (await chrome.tabGroups.get(groupId)).title };
    })()`);
  }
}

export interface Popup {
  text(): Promise<string>;
  click(name: string, near?: string): Promise<unknown>;
  close(): Promise<unknown>;
}

export async function pairedBrowsers(tabhold: Tabhold): Promise<any[]> {
  return (await tabhold.api('GET', '/v1/extension')).browsers;
}

/** Over the API, which is quicker than the command. */
export function newSession(tabhold: Tabhold, options: object = {}): Promise<any> {
  return tabhold.api('POST', '/v1/sessions', { backend: 'extension', ...options });
}
