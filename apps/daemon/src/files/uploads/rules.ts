import { forward, HOLD, reply, type Verdict } from '@tabhold/broker/rule';
import type { RuleSet } from '@tabhold/broker/rules/book';
import { type Command, topOf } from '@tabhold/broker/state';
import { carryFiles } from '@tabhold/protocol/cdp/carry-files';
import { CdpError, type Method, type Params, type Result } from '@tabhold/protocol/cdp/types';
import type { BrokerHost } from '../../browsers/broker-host.ts';
import { chunksOf, type Grant, grantedPath, listGranted } from './granted-files.ts';
import { endRetries, noteRefusal } from './retries.ts';
import { isFolder, type Sample, sampleInBrowser, sampleOnOurDisk } from './samples.ts';

/** The CDP session's later commands wait for the check. */
const CHECK_MS = 30_000;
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
 * `--upload-dir`: anything more would let whoever has a facade URL read its disk.
 */
export function uploadRules(broker: BrokerHost, grantOf: (sessionId: string) => Grant): RuleSet {
  const { commands } = broker.core;
  const check = (command: Command, paths: string[], remedy: (problems: Problem[]) => Promise<Verdict>): Verdict => {
    if (paths.length === 0 || command.cdp.kind !== 'target') return forward();
    findProblems(broker, command, paths)
      .then((problems) => (problems.length > 0 ? remedy(problems) : forward()))
      .then(
        (verdict) => commands.decide(command, verdict),
        (error) => commands.fail(command, error),
      );
    return HOLD;
  };
  return {
    rules: {
      'DOM.setFileInputFiles': (upload, command) =>
        check(command, upload.files, (problems) =>
          sendOurs(broker, command, upload, problems, grantOf(command.client.session.id)),
        ),
      'Input.dispatchDragEvent': ({ type, data }, command) =>
        check(command, type === 'drop' ? (data.files ?? []) : [], async ([problem]) => {
          throw refusal(broker, command, describe(problem as Problem, SEND_CONTENT));
        }),
    },
    ruleFor: endRetries,
  };
}

async function findProblems(broker: BrokerHost, command: Command, paths: string[]): Promise<Problem[]> {
  const { cdp } = command;
  // An engine's commands may be the browser's machine's own. To it, our disk has only what its client has named.
  const ourSamples = paths.map((path) => (broker.mayName(command.client, path) ? sampleOnOurDisk(path) : null));
  const sampling = Promise.all([sampleInBrowser(broker, cdp, paths), Promise.all(ourSamples)]);
  if (!(await broker.answeredWithin(sampling, CHECK_MS, cdp.client.home))) {
    const why = `the tab or the disk did not answer for ${CHECK_MS / 1000}s. \`tabhold tab list\` says why a tab is stuck.`;
    throw CdpError.saying(`tabhold did not upload the files: ${why}`);
  }
  const [theirs, ours] = await sampling;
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
    return broker.call(method, params, command.cdp);
  };
  try {
    const files = await listGranted(grant, upload.files);
    const labels = files.map(({ label }) => label);
    await carryFiles(call, upload, labels, chunksOf(files));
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
