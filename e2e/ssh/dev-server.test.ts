import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { browserOf, startDaemon } from '../endpoints/attaching.ts';
import { connectPlaywright } from '../support/clients.ts';
import { startChromiumElsewhere } from '../support/own-network.ts';
import { seeded } from '../support/random.ts';
import { SOAK } from '../support/soak.ts';
import { startViteApp } from '../support/vite-app.ts';
import { startSshd } from './sshd.ts';

const [CLICKS, KILLS] = SOAK ? [100, 10] : [12, 3];

test(`${CLICKS} clicks on a Vite app that only --expose reaches each land once, while ssh is killed ${KILLS} times`, {
  timeout: 120_000,
}, async () => {
  const [sshd, chromium, app] = await Promise.all([startSshd(), startChromiumElsewhere(), startViteApp()]);
  const tabhold = await startDaemon({}, sshd.env);
  const session = await tabhold.newSession('--attach', `ssh://box/${chromium.port}`);
  const { page } = await connectPlaywright(session.cdpUrl);
  await expect(page.goto(app.url)).rejects.toThrow(/ERR_CONNECTION_REFUSED/);
  await tabhold.text('session', 'set', '--expose', app.port);
  await page.goto(app.url);
  await page.getByText('first').waitFor();

  const draw = seeded(1);
  const click = async (times: number) => {
    for (let done = 0; done < times; done++) await page.click('button');
  };
  const kill = async () => {
    const [ssh] = sshd.clients('ControlMaster=yes');
    await sleep(draw([0, 60]));
    process.kill(ssh, 'SIGKILL');
  };
  for (let round = 0; round < KILLS; round++) {
    await Promise.all([kill(), click(CLICKS / KILLS - 1)]);
    await click(1);
  }

  app.setHeading('second');
  await page.getByText('second').waitFor();
  expect(await page.textContent('output')).toBe(String(CLICKS));
  expect((await browserOf(tabhold, session)).link).toMatchObject({ drops: KILLS, resumes: KILLS });
});
