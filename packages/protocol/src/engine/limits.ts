const MIB = 2 ** 20;

/** Files cross the link in pieces of this size, so that no one message holds up a client's others for long. */
export const CHUNK_BYTES = MIB / 2;
/** So do the bodies of Node-side requests. Each piece costs a round trip, so these are larger. In base64 none is padded. */
export const BODY_PIECE_BYTES = 6 * MIB;
/** Of all the bodies that one engine's requests have under way. Playwright holds each in memory. */
export const MAX_BODY_BYTES = 1024 * MIB;
