// A guest is a client that has attached to another's browser by the name given to `browser.bind`, as a debugger does.
// It shares that client's engine. Its calls have a field `guest` with its number, and its events begin with that field.

/** To the engine, with no reply: `params.isBound` says whether guests can attach now. */
export const BOUND = '__bound__';
/** To the engine, with no reply, as a guest's last message. */
export const GUEST_LEFT = '__left__';
