/**
 * A keeper remembers the bodies with which the daemon has answered requests, so that each crosses the link once. The
 * daemon names a body by `keptAs`, the second param of `Fetch.fulfillRequest`, and leaves it out the next time.
 */

/** In characters of base64. */
export const KEPT_BODIES = { most: 96 * 2 ** 20, shortest: 512, longest: 32 * 2 ** 20 };

/** The keeper's answer if it no longer has the body. The request is still paused. */
export const NOT_KEPT = 'The body is not kept';
