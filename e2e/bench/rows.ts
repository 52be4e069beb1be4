import { checkpoint } from './rows/checkpoint.ts';
import { exec, remote } from './rows/commands.ts';
import { contexts, suite } from './rows/contexts.ts';
import { engine, engineMemory, engineNear, fiveSteps, payloads } from './rows/engine.ts';
import { exposed } from './rows/exposed.ts';
import { files, largeFiles } from './rows/files.ts';
import { firstClick } from './rows/first-click.ts';
import { hugeReply } from './rows/huge-reply.ts';
import { human, typing } from './rows/input.ts';
import { logins } from './rows/logins.ts';
import { evaluate, largeReply } from './rows/loopback.ts';
import { memory } from './rows/memory.ts';
import { readAhead, readAheadMemory, readAheadNear } from './rows/read-ahead.ts';
import { repeats } from './rows/repeats.ts';
import { blackhole, jitter, realNetwork, silentDrop } from './rows/roaming.ts';
import { foreignTabs, sessions } from './rows/scale.ts';
import { fairness, resume, snapshot } from './rows/slow-link.ts';
import { coldStart, sessionCommands, sshAttach } from './rows/start.ts';
import { steps } from './rows/steps.ts';
import { timeline, timelineBytes, timelineFlood } from './rows/timeline.ts';

export const ROWS = [
  evaluate,
  largeReply,
  hugeReply,
  exec,
  engineNear,
  coldStart,
  sshAttach,
  sessionCommands,
  firstClick,
  steps,
  fiveSteps,
  checkpoint,
  logins,
  engine,
  contexts,
  suite,
  payloads,
  readAhead,
  readAheadNear,
  typing,
  human,
  files,
  largeFiles,
  remote,
  snapshot,
  repeats,
  exposed,
  fairness,
  resume,
  silentDrop,
  blackhole,
  realNetwork,
  jitter,
  timeline,
  timelineBytes,
  timelineFlood,
  foreignTabs,
  sessions,
  memory,
  engineMemory,
  readAheadMemory,
];
