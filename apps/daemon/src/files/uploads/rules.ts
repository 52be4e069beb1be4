import { forward, HOLD, reply, type Verdict } from '@tabhold/broker/rule';
import type { RuleSet } from '@tabhold/broker/rules/book';
import { type Command, topOf } from '@tabhold/broker/state';
import { CdpError, type Method, type Params, type Result } from '@tabhold/protocol/cdp/types';
import { carryFiles } from '@tabhold/protocol/uploads/carry-files';
import type { BrokerHost } from '../../browsers/broker-host.ts';
import { chunksOf, type Grant, grantedPath, listGranted } from './granted-files.ts';
import { endRetries, noteRefusal } from './retries.ts';
import { isFolder, type Sample, sampleInBrowser, sampleOnOurDisk } from './samples.ts';

/** For each step, as the CDP session's later commands wait. */
const PATIENCE_MS = 30_000;
/** An engine's folder goes with its client. Below this, the page gets a copy that lasts, also on the same disk. */
const ALWAYS_CARRIED_BYTES = 50 * 2 ** 20;
const SEND_CONTENT =
  "Send the file's content instead, as Playwright's setInputFiles does, or put it on the browser's disk.";

/** A path that would not give the browser the file that the client means. */
interface Problem {
  path: string;
  text: string;
  /** The daemon's disk has a file there. */
  isOurs: boolean;
}

/**
 * These commands name files by their paths on the browser's disk. For one that is not there, Chromium reports
 * success and gives the page an empty file. The daemon sends a file of its own instead only from the session's
 * `--upload-dir`, or an engine's own folder: anything more would let whoever has a facade URL read its disk.
 */
export function uploadRules(broker: BrokerHost, grantOf: (sessionId: string) => Grant): RuleSet {
  const { commands } = broker.core;
  const hold = (command: Command, paths: string[], decide: () => Promise<Verdict>): Verdict => {
    if (paths.length === 0 || command.cdp.kind !== 'target') return forward();
    decide().then(
      (verdict) => commands.decide(command, verdict),
      (error) => commands.fail(command, error),
    );
    return HOLD;
  };
  return {
    rules: {
      'DOM.setFileInputFiles': (upload, command) =>
        hold(command, upload.files, async () => {
          const grant = { ...grantOf(command.client.session.id), engineFolder: command.client.downloadFolder };
          if (await isAlwaysCarried(broker, command, grant, upload.files))
            return sendOurs(broker, command, upload, [], grant);
          const problems = await findProblems(broker, command, upload.files);
          return problems.length > 0 ? sendOurs(broker, command, upload, problems, grant) : forward();
        }),
      'Input.dispatchDragEvent': ({ type, data: { files = [] } }, command) =>
        hold(command, type === 'drop' ? files : [], async () => {
          const [problem] = await findProblems(broker, command, files);
          if (problem) throw refusal(broker, command, describe(problem, SEND_CONTENT));
          return forward();
        }),
    },
    ruleFor: endRetries,
  };
}

async function isAlwaysCarried(
  broker: BrokerHost,
  { client }: Command,
  grant: Grant,
  paths: string[],
): Promise<boolean> {
  const { engineFolder } = grant;
  if (!engineFolder || !paths.every((path) => path.startsWith(engineFolder) && broker.mayName(client, path)))
    return false;
  const files = await listGranted({ ...grant, folders: [] }, paths).catch(() => undefined);
  return files !== undefined && files.reduce((sum, { label }) => sum + label.size, 0) < ALWAYS_CARRIED_BYTES;
}

/** A slow link does not count against the tab. */
async function promptly<T>(broker: BrokerHost, { cdp }: Command, work: Promise<T>, outcome: string): Promise<T> {
  if (await broker.answeredWithin(work, PATIENCE_MS, cdp.client.home)) return work;
  const why = `the tab or the disk did not answer for ${PATIENCE_MS / 1000}s. \`tabhold tab list\` says why a tab is stuck.`;
  throw CdpError.saying(`tabhold did not ${outcome}: ${why}`);
}

async function findProblems(broker: BrokerHost, command: Command, paths: string[]): Promise<Problem[]> {
  const { cdp } = command;
  // An engine's commands may be the browser's machine's own. To it, our disk has only what its client has named.
  const ourSamples = paths.map((path) => (broker.mayName(command.client, path) ? sampleOnOurDisk(path) : null));
  const sampling = Promise.all([sampleInBrowser(broker, cdp, paths), Promise.all(ourSamples)]);
  const [theirs, ours] = await promptly(broker, command, sampling, 'upload the files');
  // It was withdrawn meanwhile.
  if (command.decided) return [];
  const problems = paths.flatMap((path, at) => {
    const text = problemWith(theirs[at] ?? null, ours[at] ?? null);
    return text ? [{ path, text, isOurs: ours[at] !== null }] : [];
  });
  // For a tab behind another, Chromium does not list a folder, and reports success all the same.
  if (problems.length === 0 && theirs.some(isFolder)) await broker.call('Page.bringToFront', undefined, topOf(cdp));
  return problems;
}

function problemWith(theirs: Sample | null, ours: Sample | null): string | undefined {
  if (theirs === null) {
    return ours ? 'the browser cannot read it, as it has another disk or user.' : 'the browser has no such file.';
  }
  if (ours === null || ours === theirs) return undefined;
  return 'the browser has another disk, with a different file at that path.';
}

/** An input is filled in one step, so all of its files are then sent, also those that the browser has. */
async function sendOurs(
  broker: BrokerHost,
  command: Command,
  upload: Params<'DOM.setFileInputFiles'>,
  problems: Problem[],
  grant: Grant,
): Promise<Verdict> {
  const allow = `To have it sent across, put it under a folder named by \`tabhold session set ${command.client.session.id} --upload-dir <folder>\`.`;
  for (const problem of problems) {
    if (!problem.isOurs || !(await grantedPath(grant, problem.path))) {
      throw refusal(broker, command, describe(problem, allow));
    }
  }
  const unnamed = upload.files.find((path) => !broker.mayName(command.client, path));
  if (unnamed !== undefined) throw refusal(broker, command, `${unnamed}: the client did not name it.`);
  const call = <M extends Method>(method: M, params: Params<M>): Promise<Result<M>> => {
    // The input must not change after the client has been told that nothing was sent.
    if (command.decided && method !== 'Runtime.releaseObjectGroup') return Promise.reject(new Error('withdrawn'));
    return promptly(broker, command, broker.call(method, params, command.cdp), 'see the upload finish');
  };
  try {
    const files = await listGranted(grant, upload.files);
    const labels = files.map(({ label }) => label);
    const watched = (work: Promise<void>): Promise<void> => promptly(broker, command, work, 'upload the files');
    await carryFiles(broker.chain(command.cdp), call, upload, labels, chunksOf(files), watched);
    return reply();
  } catch (error) {
    throw error instanceof CdpError ? error : refusal(broker, command, `the files: ${(error as Error).message}.`);
  }
}

function describe({ path, text, isOurs }: Problem, advice: string): string {
  return `${path}: ${text}${isOurs ? ` ${advice}` : ''}`;
}

function refusal(broker: BrokerHost, { cdp }: Command, what: string): CdpError {
  const text = `tabhold did not upload ${what}`;
  noteRefusal(cdp, text, broker.roundTripMs);
  return CdpError.saying(text);
}
