const MIB = 2 ** 20;

/** Files cross the link in pieces of this size, so that no one message holds up a client's others for long. */
export const CHUNK_BYTES = MIB / 2;
/** How many of those are on their way at once. */
export const CHUNKS_AHEAD = 8;
/** The bodies of Node-side requests cross in pieces too. Each piece costs a round trip, so these are larger. In base64 none is padded. */
export const BODY_PIECE_BYTES = 6 * MIB;
/** Of all the bodies that one engine's requests have under way. Playwright holds each in memory. */
export const MAX_BODY_BYTES = 1024 * MIB;
