import { downloadsTo, type TaskFailure, type TaskName, TaskParams } from '@tabhold/protocol/engine/tasks';
import { z } from 'zod';
import type { Answer, CallHead } from '../client-calls.ts';
import { EngineFolder } from './engine-folder.ts';
import { FileStreams, type Listeners } from './file-streams.ts';
import { type RequestRules, Requests } from './requests.ts';
import { Videos } from './videos.ts';

/** An engine paces itself far below these. */
const MAX_PENDING_TASKS = 50_000;
const MAX_PENDING_BYTES = 256 * 2 ** 20;
/** No call of the engine's has it, so the engine drops the reply. */
const UNHEEDED_ID = 2 ** 31 - 1;

const Envelope = z.object({ id: z.int(), method: z.keyof(z.object(TaskParams)), params: z.unknown() });

type Handlers = { [Name in TaskName]: (params: TaskParams<Name>) => unknown };

export interface TasksInit extends RequestRules {
  /** It is removed at the end. */
  folder: string;
  ffmpeg: string | undefined;
}

/** All that the daemon does for one engine with its disk, its network and its programs. */
export class Tasks {
  readonly files: EngineFolder;
  readonly requests: Requests;
  /** Set once the engine runs. */
  listeners: Listeners | undefined;
  readonly #streams: FileStreams;
  readonly #videos: Videos;
  readonly #handlers: Handlers;
  readonly #pending = { tasks: 0, bytes: 0 };
  #takesDownloads = false;

  constructor({ folder, ffmpeg, ...rules }: TasksInit) {
    const files = new EngineFolder(folder);
    const streams = new FileStreams(files, (whom, text) => this.listeners?.[whom](text));
    const requests = new Requests(rules, (notice) => this.listeners?.engine(JSON.stringify(notice)));
    const videos = new Videos(files, ffmpeg);
    this.files = files;
    this.#streams = streams;
    this.requests = requests;
    this.#videos = videos;
    this.#handlers = {
      mkdir: ({ path }) => files.mkdir(path),
      write: ({ path, data, encoding, append }) => files.write(path, Buffer.from(data, encoding), append),
      copy: ({ from, to }) => files.copy(from, to),
      remove: ({ path }) => files.remove(path),
      read: ({ path, position }) => files.read(path, position),
      zip: ({ path, entries }) => files.zip(path, entries),
      serveStream: ({ guid, path, callId }) => streams.serve(guid, path, callId),
      acceptStream: ({ guid, path, modifiedAt }) => streams.accept(guid, path, modifiedAt),
      forgetStream: ({ guid }) => streams.forget(guid),
      sendBody: ({ key, body }) => requests.addToBody(key, body),
      request: (params) => requests.make(params),
      readBody: ({ key }) => requests.read(key),
      abortRequest: ({ key }) => requests.abort(key),
      startVideo: ({ path, options }) => videos.start(path, options),
      feedVideo: ({ path, data }) => videos.feed(path, Buffer.from(data, 'base64')),
      endVideo: ({ path, framesLost }) => videos.end(path, framesLost),
    };
  }

  /** Resolves with the reply, also if the task fails. Rejects with what the engine did, if no sound one would. */
  async run(text: string): Promise<string> {
    const pending = this.#pending;
    if (pending.tasks >= MAX_PENDING_TASKS || pending.bytes + text.length > MAX_PENDING_BYTES) {
      throw new Error('asked for more at once than the daemon may hold');
    }
    const { id, method, params } = readEnvelope(text);
    pending.tasks++;
    pending.bytes += text.length;
    try {
      const checked = TaskParams[method].safeParse(params);
      if (!checked.success) throw new Error(`tabhold does not take this ${checked.error.issues[0]?.path.join('.')}.`);
      return JSON.stringify({ id, result: await this.#handlers[method](checked.data as never) });
    } catch (thrown) {
      const { message, code } = thrown as TaskFailure;
      return JSON.stringify({ id, error: { message, code } });
    } finally {
      pending.tasks--;
      pending.bytes -= text.length;
    }
  }

  /** Sees each call of the client. If the daemon is to answer it, returns the answer. */
  intercept(call: CallHead, data: Buffer): Promise<Answer> | undefined {
    if (call.guid === 'tabhold' && call.method === 'enableDownloads') this.#enableDownloads();
    return this.#streams.answer(call, data);
  }

  async close(): Promise<void> {
    this.requests.close();
    await Promise.allSettled([this.#videos.close(), this.#streams.close()]);
    await this.files.close().catch(() => {});
  }

  /** From here, this reaches the browser ahead of the script's next call. From the engine it would take two round trips. */
  #enableDownloads(): void {
    if (this.#takesDownloads) return;
    this.#takesDownloads = true;
    const command = { id: UNHEEDED_ID, method: 'Browser.setDownloadBehavior', params: downloadsTo(this.files.path) };
    this.listeners?.broker(JSON.stringify(command));
  }
}

function readEnvelope(text: string): z.infer<typeof Envelope> {
  try {
    return Envelope.parse(JSON.parse(text));
  } catch {
    throw new Error('sent a malformed task');
  }
}
