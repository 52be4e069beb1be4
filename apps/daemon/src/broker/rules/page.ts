import type { Rules } from '../call.ts';

export const pageRules: Rules = {
  'Runtime.runIfWaitingForDebugger'(call): void {
    const { session } = call;
    if (session.kind === 'target') {
      session.released();
      return call.forward();
    }
    if (session.kind === 'tab') for (const page of session.children) if (!page.announced) page.release();
    call.reply();
  },

  /** Playwright gives every tab a light colour scheme as it attaches. A tab that the session did not open keeps its own. */
  'Emulation.setEmulatedMedia'(call): void {
    const { session, client } = call;
    if (session.settingUp && !client.tenant.tabs.get(session.top.info.targetId)?.opened) call.reply();
    else call.forward();
  },

  /** Chromium applies it to the tab's whole context. */
  async 'Page.setDownloadBehavior'(call): Promise<void> {
    const { session, client, params } = call;
    await client.broker.downloads.wish(session, call.context(session.info.browserContextId), params);
    call.reply();
  },
};
