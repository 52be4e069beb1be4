import { SettingsChange, SettingsView } from '@tabhold/protocol/api/settings';
import type { SessionSettings } from '../settings/session-settings.ts';
import type { Timelines } from '../timeline/timelines.ts';
import type { AddOperation } from './operations.ts';

export function addSettingsRoutes(add: AddOperation, settings: SessionSettings, timelines: Timelines): void {
  const path = '/v1/sessions/:session/settings';
  const what = "what holds for all of the session's tabs";
  add('getSettings', `GET ${path}`, `Show ${what}`, { answer: SettingsView }, ({ session }) => ({
    ...settings.view(session),
    ...timelines.settingsOf(session),
  }));

  const change = { body: SettingsChange, answer: SettingsView };
  add('changeSettings', `PATCH ${path}`, `Change ${what}`, change, async ({ session, body }) => {
    const { timeline, record, ...forTabs } = body;
    const changeTimeline = timelines.plan(session, { timeline, record });
    const view = await settings.change(session, forTabs);
    changeTimeline();
    return { ...view, ...timelines.settingsOf(session) };
  });
}
