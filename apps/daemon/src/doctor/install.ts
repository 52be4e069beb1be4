import { DoctorReport, DoctorRequest } from '@tabhold/protocol/api/doctor';
import type { Shell } from '../host/shell.ts';
import { checkChromium } from './chromium.ts';

export function installDoctor(core: Shell): object {
  const schema = { summary: 'Run the checks', body: DoctorRequest, response: { 200: DoctorReport } };
  core.api.app.post('/v1/doctor', { schema }, async () => {
    const checks = [await checkChromium(core.settings.chromium)];
    return { ok: checks.every((check) => check.status !== 'fail'), checks };
  });
  return {};
}
