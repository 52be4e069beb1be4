import { expect, test } from 'vitest';
import { startRig } from '../keeper/rig.ts';

test('an outage that begins in silence is told from its last byte', async () => {
  const rig = await startRig({ pingAfter: '500ms', deadAfter: '1s' });
  const { link, tabhold } = rig;
  const session = await rig.session();

  link.blackhole();
  const cutAt = Date.now();
  await rig.reaches(session, 'reconnecting');
  const why = await tabhold.text('why', '-s', session.id);
  const silentMs = Date.now() - cutAt;
  await link.restore();

  const { outageMs } = await tabhold.event('link.resumed');
  expect(outageMs).toBeGreaterThan(silentMs - 50);
  expect(why).toMatch(/reconnecting, last heard [\d.]+s ago/);
  expect(await tabhold.text('timeline', '-s', session.id)).toMatch(/back after [\d.]+s,/);
  expect(await (await tabhold.fetch('GET', '/metrics')).text()).toContain(
    `tabhold_link_outage_seconds_total{browser="${session.browserId}"} ${outageMs / 1000}\n`,
  );
});
