/** The error with which a link answers a command that it dropped unsent. The executor tells such a reply by it. */
export const WITHDRAWN = 'The command was withdrawn before it reached the browser, so it did not run.';
