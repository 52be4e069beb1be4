import type { Machine, System } from './system.ts';

const PROGRAMS = [
  'Google/Chrome/Application/chrome.exe',
  'Chromium/Application/chrome.exe',
  'Microsoft/Edge/Application/msedge.exe',
  'BraveSoftware/Brave-Browser/Application/brave.exe',
];
const PROFILES = [
  'Google/Chrome',
  'Google/Chrome Beta',
  'Google/Chrome SxS',
  'Chromium',
  'Microsoft/Edge',
  'BraveSoftware/Brave-Browser',
];
const FLAGS = [
  // Without these two, the process that we started hands over to another and exits: any browser that an administrator
  // starts, and Edge under a compatibility layer.
  '--do-not-de-elevate',
  '--edge-skip-compat-layer-relaunch',
  // Chrome for Testing has this profiler on, and it crashes the browser.
  '--disable-stack-profiler',
];

export function windows(machine: Machine): System {
  const { env, homeDir, path } = machine;
  // An MCP client passes on only a few variables, so each folder has its usual place to fall back on.
  const local = env.LOCALAPPDATA || path.join(homeDir, 'AppData/Local');
  const programFiles = env.PROGRAMFILES || path.join(env.SYSTEMDRIVE || 'C:', '/Program Files');
  const roots = [programFiles, env['PROGRAMFILES(X86)'] || `${programFiles} (x86)`, local];
  return {
    ...machine,
    posix: false,
    stateRoot: local,
    cacheRoot: local,
    programSuffix: '.exe',
    processTable: 'powershell',
    serviceManager: null,
    needsDisplay: false,
    permissions: {},
    browsers: {
      programs: PROGRAMS.flatMap((program) => roots.map((root) => path.join(root, program))),
      profiles: PROFILES.map((name) => path.join(local, name, 'User Data')),
      flags: FLAGS,
      printsVersion: false,
      lock: { kind: 'open file' },
    },
  };
}
