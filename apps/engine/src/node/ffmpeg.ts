// The one program that an engine can start: ffmpeg, on the daemon's machine, to encode a video.

import EventEmitter from 'events/';
import { Writable } from 'readable-stream';
import { ask, askAhead, tell } from '../tasks.ts';
import { notInEngine } from './absent.ts';

export const FFMPEG = 'ffmpeg';
/** Frames keep coming while the link is slow or down, and Playwright does not wait for them to be written. */
const MAX_WAITING_BYTES = 32 * 2 ** 20;

/** If anything fails, the daemon keeps the cause, and gives it to whoever asks for the video. */
class Ffmpeg extends EventEmitter {
  /** Playwright takes a process without one as not started. */
  readonly pid = 1;
  readonly stdout = new EventEmitter();
  readonly stderr = new EventEmitter();
  readonly stdin: Pick<Writable, 'on' | 'end'> & { write(chunk: Buffer, done?: () => void): void };

  constructor(path: string, options: string[]) {
    super();
    let framesLost = false;
    const frames = new Writable({
      write(chunk: Buffer, _, next): void {
        void askAhead('feedVideo', { path, data: chunk.toString('base64') }).then(() => next());
      },
    }).once('finish', () => {
      const close = (): boolean => this.emit('close', 0, null);
      ask('endVideo', { path, framesLost }).then(close, close);
    });
    this.stdin = {
      on: frames.on.bind(frames),
      end: frames.end.bind(frames),
      write(chunk, done): void {
        framesLost ||= frames.writableLength > MAX_WAITING_BYTES;
        if (framesLost) done?.();
        else frames.write(chunk, done);
      },
    };
    tell('startVideo', { path, options });
  }
}

export function spawnFfmpeg(command: string, args: string[]): Ffmpeg {
  if (command !== FFMPEG) throw notInEngine('another program');
  return new Ffmpeg(args.at(-1) ?? '', args.slice(0, -1));
}
