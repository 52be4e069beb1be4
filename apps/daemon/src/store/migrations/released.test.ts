import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pino from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { Records } from '../records.ts';
import { Store } from '../store.ts';
import { MIGRATIONS } from './index.ts';

const ROWS = `
INSERT INTO browsers VALUES ('b2aa', '{"kind":"attached","endpoint":"9222","headers":{},"link":"auto"}', 'null', NULL);
INSERT INTO link_memory VALUES ('b2aa', 'route.known', '{}');
INSERT INTO sessions VALUES ('k3f9', 'shop', 'secret', 'b2aa', '{"allTabs":true}', 'CONTEXT', 'TAB', 9333, 1, 2);
INSERT INTO tabs VALUES ('TAB', 'k3f9', 1, 'https://example.com/', 'Example');
INSERT INTO events VALUES (7, '{"type":"session.created"}');
INSERT INTO runs VALUES (3, 'r1', 'k3f9', 'order-1', 'request', 'ok', 5, 6, 7, NULL, NULL, '{"value":1}');
INSERT INTO runs VALUES (9, 'r2', 'k3f9', NULL, NULL, 'queued', 8, NULL, 0, NULL, '{"code":"1"}', NULL);
INSERT INTO run_keys VALUES ('k3f9', 'order-1', 'hash', 'r1');
INSERT INTO executors VALUES ('k3f9', '/socket', NULL);
INSERT INTO pairings VALUES ('p2aa', 'install', 'secret', 'Chrome/156', '0.1.0', 4);
INSERT INTO session_settings VALUES ('k3f9', '{"allowDomains":["example.com"]}');
INSERT INTO raw_cdp_state VALUES ('k3f9', 'TAB', '{}');
`;

const ROWS_SINCE_4 = `
INSERT INTO ended_sessions VALUES (1, 'e2aa', 'earlier', 3);
INSERT INTO timelines VALUES ('k3f9', 'shop', '{}', NULL, 2);
INSERT INTO timeline_entries VALUES ('k3f9', 'console', 1, 2, 2, '{}');
`;

test.each([4, 6])(
  'a database of version %i opens with every row of every table, and its runs outlive their session',
  (version) => {
    const folder = mkdtempSync(join(tmpdir(), 'store-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const path = join(folder, 'tabhold.db');
    const first = new Store(path, MIGRATIONS.slice(0, 4));
    first.db.exec(ROWS);
    first.close();
    const released = new Store(path, MIGRATIONS.slice(0, version));
    if (version === 6) released.db.exec(ROWS_SINCE_4);
    const tables = released.db.prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
    const rowsOf = ({ db }: Store) => tables.map((table) => db.prepare(`SELECT * FROM ${table}`).all());
    const before = rowsOf(released);
    released.close();
    expect(before.filter((rows) => rows.length === 0)).toEqual([]);

    const store = new Store(path);
    onTestFinished(() => store.close());
    expect(rowsOf(store)).toMatchObject(before);
    expect(store.db.pragma('foreign_key_check')).toEqual([]);
    const records = new Records(store, pino({ enabled: false }));
    expect(records.sessions()).toMatchObject([{ name: 'shop', port: 9333, closedTabs: [], warnings: [] }]);
    expect(records.tabs('k3f9')).toMatchObject([{ opened: true, origin: null, due: null }]);
    expect([records.halfMadeSessions(), records.leftovers()]).toEqual([[], []]);

    const left = { sessionId: 'k3f9', browserId: 'b2aa', contextId: 'CONTEXT', tabs: ['TAB'], since: 5 };
    records.deleteSession(left);
    expect(records.leftovers()).toEqual([left]);
    expect(records.endedSession('shop')).toBe('k3f9');
    expect(store.db.prepare('SELECT id FROM runs').pluck().all()).toEqual(['r1', 'r2']);
  },
);
