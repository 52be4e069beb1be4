// What is run on an SSH host, in POSIX sh. Each script is one block, so that one cut short runs not at all.
// A launched browser has a folder there. Each of its users has a file in `users`, and the last to leave ends it.

import { posix } from 'node:path';
import { INTERNAL_URL } from '@tabhold/protocol/cdp/targets';
import { systemOf } from '@tabhold/protocol/systems/system-of';
import { NAMES } from '../launch/find-chromium.ts';
import { flagsFor } from '../launch/flags.ts';

export const START_SECONDS = 60;
export const END_SECONDS = 10;
const LIST_SECONDS = 2;

/** Without it a browser does not show its command line, from which another daemon learns its name. */
const TELLS_FLAGS = '--enable-automation';
/** A login shell may print anything first. */
const OUTCOME = 'tabhold-outcome';
/** Stands for the home folder there. */
const HOME = '/~';

/** One use of a launched browser. Its words go into scripts as they are, so none may come unchecked from outside. */
export interface Use {
  /** Of the browser's folder. */
  name: string;
  port: number;
  /** The daemon's id, and that of its record of the browser. */
  instanceId: string;
  browserId: string;
}

/** Ends with `listening`, or leaves nothing behind and ends with `missing`, `exited` or `silent`. */
export function startScript(use: Use): string {
  return block(
    use,
    `if [ -z "$(pids)" ]; then
      rm -rf "$folder" "$files"
      files=$folder
      problem=$(mkdir -m 700 "$folder" "$folder/users" 2>&1 && touch "$user" 2>&1) || finish exited "$problem"
      if [ -n "$TABHOLD_CHROMIUM" ]; then set -- "$TABHOLD_CHROMIUM"
      else set -- ${candidates()}; fi
      for candidate; do program=$(command -v "$candidate") && "$program" --version >/dev/null 2>&1 </dev/null && break; program=; done
      [ -n "$program" ] || { remove; finish missing; }
      if [ "$(basename "$(readlink "$program")")" = snap ]; then snap=$program
      else snap=$(head -c 65536 "$program" | LC_ALL=C sed -n 's|^[[:space:]]*exec .*snap/bin/\\([[:alnum:]_-]*\\).*|\\1|p' | head -n 1); fi
      if [ -n "$snap" ]; then
        snap=$(basename "$snap") && files="$HOME/snap/\${snap%%.*}/common/${use.name}"
        problem=$(umask 077; mkdir -p "$files" 2>&1) || { remove; finish exited "$problem"; }
      fi
      set -- ${words(flagsFor({ headed: false, args: [TELLS_FLAGS] }))} --remote-debugging-port=${use.port} --user-data-dir="$files/profile"
      [ "$(id -u)" != 0 ] || set -- "$@" --no-sandbox
      $(command -v setsid) nohup "$program" "$@" >"$files/log" 2>&1 </dev/null &
    fi
    give_up() { said=$(tail -n 1 "$files/log"); remove; finish "$1" "$said"; }
    deadline=$(($(date +%s) + ${START_SECONDS})) missed=0
    until grep -q '^DevTools listening on' "$files/log" 2>/dev/null; do
      if [ -n "$(pids)" ]; then missed=0; else missed=$((missed + 1)); fi
      [ $missed -lt 5 ] && [ -e "$user" ] || give_up exited
      [ "$(date +%s)" -lt $deadline ] || give_up silent
      pause
    done
    finish listening`,
  );
}

/** Ends with `joined`, or with `absent` if that browser is another account's, or is being ended. */
export function joinScript(use: Use): string {
  return block(use, 'touch "$user" 2>/dev/null && finish joined; finish absent');
}

/**
 * Ends with `ended`, or with `shared` if another user will end it. A daemon that came through a tunnel of its own, or as
 * another account, is no listed user, and is known only by its keeper's tab. Then this ends with `visited`, and changes nothing.
 */
export function leaveScript(use: Use): string {
  const tabs = `http://127.0.0.1:${use.port}/json/list`;
  const keeper = `${INTERNAL_URL}-keeper-`;
  return block(
    use,
    `tabs() { curl -qs -m ${LIST_SECONDS} --noproxy '*' ${tabs} || http_proxy= wget -q -t 1 -T ${LIST_SECONDS} -O - ${tabs}; }
    [ -O "$folder" ] || [ ! -e "$folder" ] || finish shared
    if [ -n "$(pids)" ]; then
      rm -f "$user"
      rmdir "$folder/users" 2>/dev/null || [ ! -d "$folder/users" ] || finish shared
      if tabs 2>/dev/null | grep '"url": *"${keeper}' | grep -qv '${keeper}${use.instanceId}-'; then
        mkdir "$folder/users" && touch "$user"
        finish visited
      fi
    fi
    remove; finish ended`,
  );
}

/** Null if the script did not get to its end. */
export function readOutcome(output: string): { word: string; detail: string } | null {
  const [, word, detail = ''] = new RegExp(`${OUTCOME} (\\w+) (.*)`).exec(output) ?? [];
  return word ? { word, detail } : null;
}

/**
 * A wrapper script need not turn into the browser, and pids are reused, so the browser's processes are those with its
 * profile in their arguments. The brackets keep the search from finding itself. A small container has no `pgrep`.
 * A snap has a /tmp of its own, which we could not clean, so its profile and log are in its folder under the home.
 */
function block({ name, instanceId, browserId }: Use, body: string): string {
  const pattern = `'${name}/[p]rofile'`;
  return `{
    folder="\${TMPDIR:-/tmp}/${name}"
    files=$folder
    for place in "$HOME"/snap/*/common/${name}; do [ ! -d "$place" ] || files=$place; done
    user="$folder/users/${instanceId}-${browserId}"
    finish() { printf '${OUTCOME} %s %s\\n' "$1" "$2"; exit 0; }
    pause() { sleep 0.1 2>/dev/null || sleep 1; }
    pids() {
      if [ -d /proc/self ]; then grep -ls ${pattern} /proc/[0-9]*/cmdline | cut -d/ -f3; else pgrep -f ${pattern}; fi
    }
    remove() {
      for signal in TERM KILL; do
        kill -$signal $(pids) 2>/dev/null
        deadline=$(($(date +%s) + ${END_SECONDS / 2}))
        while [ -n "$(pids)" ] && [ "$(date +%s)" -lt $deadline ]; do pause; done
      done
      rm -rf "$folder" "$files"
    }
    ${body}
  }\n`;
}

/** As where we launch one ourselves. A command that ssh runs often has a short PATH. */
function candidates(): string {
  const systems = ['linux', 'darwin'].map((platform) => systemOf({ platform, env: {}, homeDir: HOME, path: posix }));
  const downloads = systems.flatMap(({ cacheRoot }) =>
    ['chrome', '*.app/Contents/MacOS/*'].map(
      (program) => `${words([cacheRoot])}/ms-playwright/chromium-*/*/${program}`,
    ),
  );
  const installed = words([...NAMES, ...systems.flatMap(({ browsers }) => browsers.programs)]);
  return [installed, ...downloads].join(' ').replaceAll(`'${HOME}`, () => `"$HOME"'`);
}

function words(texts: readonly string[]): string {
  return texts.map((text) => `'${text.replaceAll("'", `'\\''`)}'`).join(' ');
}
