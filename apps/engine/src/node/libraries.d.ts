// These libraries have no types, and the API of the module of Node's that each stands in for.

declare module 'events/' {
  export { EventEmitter, EventEmitter as default } from 'node:events';
}
declare module 'path-browserify' {
  export { posix as default } from 'node:path';
}
declare module 'process/browser' {
  const process: NodeJS.Process;
  export default process;
}
declare module 'readable-stream' {
  export { default, PassThrough, Readable, Writable } from 'node:stream';
}
declare module 'util/' {
  export { default } from 'node:util';
}
declare module 'pngjs/browser' {
  export const PNG: unknown;
}
