// POSIX's `path`, to which a drive of Windows is a root too: the files are on the daemon's disk.

import posix from 'path-browserify';

const DRIVE = /^[a-z]:[\\/]/i;

const rooted = (text: string): string => (DRIVE.test(text) ? `/${text}` : text);

export const path = {
  ...posix,
  isAbsolute: (text: string): boolean => posix.isAbsolute(rooted(text)),
  resolve(...parts: string[]): string {
    const resolved = posix.resolve(...parts.map(rooted));
    return DRIVE.test(resolved.slice(1)) ? resolved.slice(1) : resolved;
  },
};
