const MIB = 2 ** 20;

/** Files cross the link in pieces of this size, so that no one message holds up a client's others for long. */
export const CHUNK_BYTES = MIB / 2;
/** The body of a Node-side request, and of its response. In base64 it still fits one message of a client's, or of CDP. */
export const MAX_BODY_BYTES = 64 * MIB;
/** One upload to a browser that has another disk. */
export const MAX_UPLOAD_BYTES = 512 * MIB;
