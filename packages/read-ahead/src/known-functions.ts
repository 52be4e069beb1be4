/**
 * The fingerprints (`fingerprintOf`) of the client libraries' own functions that only read. Each stands for one exact
 * text with its constant arguments, in one world, so any other build of a function is simply not read ahead.
 * `e2e/read-ahead/known-functions.test.ts` runs each of them out of turn, and lists the others if one is missing.
 */
const BY_LIBRARY: Record<string, Record<string, string>> = {
  'Puppeteer 21 to 24': {
    '571671a5ff5ecec5': 'whether an element is connected',
    '39b109b5d281e8b3': 'whether it is SVG',
    '011b690c886ed7dd': 'whether any of it is in the viewport',
    '57715c855d469583': 'whether all of it is in the viewport',
    f5b682a04335c3b3: 'its rectangles',
    c91bfbd51dda0e1d: 'its bounding box',
    '1ca540f7ecb4097c': "the document's size",
    fe77e3bea015459c: 'what a wait for a selector has found',
  },
  'chrome-devtools-mcp 1.13': {
    '804125ffb60527ce': "a node's element, in the page's world",
    '28604c85bb8d527e': 'whether an element is connected',
    b6fea0701bfbfb52: 'whether it is SVG',
    '6d92781ef4e1f355': 'whether any of it is in the viewport',
    '66c34444ccf1afe0': 'whether all of it is in the viewport',
    '6f632bd2d7f25812': 'its rectangles',
    '167504ded530a241': "the document's size",
  },
  'Playwright 1.66': {
    '4d28b4cb98cfac29': 'the object through which it calls functions',
    '002aa130a4bd0879': "a query's log",
    f1e54bde24bd1b67: "a query's element",
    cd7b0435b529f665: "an element's preview",
    f94ce17975a8d127: 'whether it can be clicked',
    f8ef5ed0ba7b0833: 'whether it can be hovered over',
    '056eea94622dfeec': "the viewport's size",
  },
  'Playwright 1.61': {
    ce65e3c0b2c41b78: 'the object through which it calls functions',
    '53665484aa1f3d34': "a query's log",
    '3477f688c53aac7a': "a query's element",
    d746c0a6eb3c8596: "an element's preview",
    fcf8fd508d6edf51: 'whether it can be clicked',
    a1dfa8c9aedfd739: 'whether it can be hovered over',
    '47b75f1a7f1f8ee0': "the viewport's size",
  },
};

export const KNOWN_FUNCTIONS: ReadonlyMap<string, string> = new Map(
  Object.entries(BY_LIBRARY).flatMap(([library, functions]) =>
    Object.entries(functions).map(([fingerprint, reads]) => [fingerprint, `${library}: ${reads}`] as const),
  ),
);
