import type { Machine, System } from './system.ts';

const PROFILES = [
  'google-chrome',
  'google-chrome-beta',
  'google-chrome-unstable',
  'chromium',
  'microsoft-edge',
  'BraveSoftware/Brave-Browser',
];
/** Those of Snap and Flatpak. */
const CONFINED_PROFILES = [
  'snap/chromium/common/chromium',
  '.var/app/com.google.Chrome/config/google-chrome',
  '.var/app/org.chromium.Chromium/config/chromium',
];

export function linux(machine: Machine): System {
  const { env, homeDir, path } = machine;
  // The XDG specification says to ignore a relative path.
  const xdg = (chosen: string | undefined, usual: string): string =>
    chosen && path.isAbsolute(chosen) ? chosen : path.join(homeDir, usual);
  return {
    ...machine,
    posix: true,
    stateRoot: xdg(env.XDG_STATE_HOME, '.local/state'),
    cacheRoot: xdg(env.XDG_CACHE_HOME, '.cache'),
    programSuffix: '',
    processTable: 'proc',
    serviceManager: 'systemd',
    needsDisplay: true,
    permissions: {},
    browsers: {
      programs: ['/opt/google/chrome/chrome', '/opt/microsoft/msedge/msedge', '/snap/bin/chromium'],
      profiles: [
        ...PROFILES.map((name) => path.join(xdg(env.XDG_CONFIG_HOME, '.config'), name)),
        ...CONFINED_PROFILES.map((name) => path.join(homeDir, name)),
      ],
      flags: [],
      printsVersion: true,
      lock: { kind: 'link', yieldsToOtherHost: true },
    },
  };
}
