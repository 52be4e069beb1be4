// What differs between Linux, macOS and Windows. Code asks a `System` for a fact, and never reads `process.platform`,
// so a test on one system can hand it another.

export interface Machine {
  /** As `process.platform`. */
  platform: string;
  env: Record<string, string | undefined>;
  homeDir: string;
  /** Node's `path`, which this package cannot import. */
  path: { join(...parts: string[]): string; resolve(path: string): string; isAbsolute(path: string): boolean };
}

export interface System extends Machine {
  /** Has `/bin/sh`, single quotes, process groups, file modes and socket files, and locks no working folder. */
  posix: boolean;
  /** Where programs keep what they store for this user. */
  stateRoot: string;
  cacheRoot: string;
  /** What ends the name of a program's file. */
  programSuffix: string;
  /** What tells a process's command line. */
  processTable: 'proc' | 'ps' | 'powershell';
  serviceManager: 'systemd' | 'launchd' | null;
  /** A window needs `DISPLAY` or `WAYLAND_DISPLAY`. */
  needsDisplay: boolean;
  /** What to do about an error code that the system gives where its user has not allowed something. */
  permissions: { EPERM?: string; EHOSTUNREACH?: string };
  browsers: {
    /** Where installers put them, in the order in which they are preferred. */
    programs: string[];
    /** The default profile folders of Chrome, Chromium, Edge and Brave, in that order. */
    profiles: string[];
    /** What a launch needs on this system alone. */
    flags: string[];
    /** Whether `--version` prints one. Otherwise it opens a window. */
    printsVersion: boolean;
    /** A profile's lock is a link that names a host and a pid, or a file that the browser keeps open. */
    lock: { kind: 'link'; yieldsToOtherHost: boolean } | { kind: 'open file' };
  };
}
