import type { Machine, System } from './system.ts';

const APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge', 'Brave Browser'];
const PROFILES = [
  'Google/Chrome',
  'Google/Chrome Beta',
  'Google/Chrome Canary',
  'Chromium',
  'Microsoft Edge',
  'BraveSoftware/Brave-Browser',
];

export function macos(machine: Machine): System {
  const { homeDir, path } = machine;
  const support = path.join(homeDir, 'Library/Application Support');
  return {
    ...machine,
    posix: true,
    stateRoot: support,
    cacheRoot: path.join(homeDir, 'Library/Caches'),
    programSuffix: '',
    processTable: 'ps',
    serviceManager: 'launchd',
    needsDisplay: false,
    permissions: { EPERM: allow('Full Disk Access'), EHOSTUNREACH: allow('Local Network') },
    browsers: {
      programs: APPS.flatMap((name) =>
        ['/', homeDir].map((root) => path.join(root, 'Applications', `${name}.app/Contents/MacOS`, name)),
      ),
      profiles: PROFILES.map((name) => path.join(support, name)),
      flags: [],
      printsVersion: true,
      lock: { kind: 'link', yieldsToOtherHost: false },
    },
  };
}

/** A process has the permissions of the app that started it. A LaunchAgent has only those of its own program. */
function allow(permission: string): string {
  return (
    `In System Settings > Privacy & Security > ${permission}, allow your terminal, or node if tabhold is a service. ` +
    'Then run `tabhold daemon restart` in that terminal.'
  );
}
