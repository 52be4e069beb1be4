import type { Browser, BrowserType } from '@playwright/test';

/** As Playwright reads the variable, which `--debug` sets. */
export function wantsInspector(): boolean {
  return !['', '0', 'false'].includes(process.env.PWDEBUG ?? '');
}

/** The Inspector is opened by Playwright's server half, so that has to run in this process, and speak CDP to the session. */
export async function connectForInspector(type: BrowserType, cdpUrl: string, slowMo?: number): Promise<Browser> {
  const { PW_CODEGEN_NO_INSPECTOR: before = '' } = process.env;
  // The session's own context would get a window of the Inspector too.
  process.env.PW_CODEGEN_NO_INSPECTOR = '1';
  const browser = await type.connectOverCDP(cdpUrl, { slowMo, noDefaults: true }).finally(() => {
    process.env.PW_CODEGEN_NO_INSPECTOR = before;
  });
  // The runner traces and pictures every context that it sees, and the session's may be signed in.
  for (const context of browser.contexts()) {
    for (const owner of [browser, type]) Reflect.get(owner, '_contexts').delete(context);
  }
  return browser;
}
