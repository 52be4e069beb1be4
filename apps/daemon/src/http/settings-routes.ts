import { SettingsChange, SettingsView } from '@tabhold/protocol/api/settings';
import type { App } from '../server/server.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { SessionSettings } from '../settings/session-settings.ts';
import type { Timelines } from '../timeline/timelines.ts';
import { described } from './described.ts';
import { SessionParams } from './session-routes.ts';

export function addSettingsRoutes(
  app: App,
  sessions: Sessions,
  sessionSettings: SessionSettings,
  timelines: Timelines,
): void {
  const path = '/v1/sessions/:session/settings';
  const params = SessionParams;
  const show = described("Show what holds for all of the session's tabs", SettingsView, { params });
  const set = described("Change what holds for all of the session's tabs", SettingsView, {
    params,
    body: SettingsChange,
  });
  app.get(path, show, ({ params }) => {
    const session = sessions.find(params.session);
    return { ...sessionSettings.view(session), ...timelines.settingsOf(session) };
  });
  app.patch(path, set, async ({ params, body: { timeline, record, ...forTabs } }) => {
    const session = sessions.find(params.session);
    const changeTimeline = timelines.plan(session, { timeline, record });
    const view = await sessionSettings.change(session, forTabs);
    changeTimeline();
    return { ...view, ...timelines.settingsOf(session) };
  });
}
