import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";

const setUp = `
  CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT NOT NULL, cents INTEGER NOT NULL, parcel TEXT NOT NULL);
  CREATE TABLE tickets (id INTEGER PRIMARY KEY, orderId INTEGER NOT NULL REFERENCES orders, message TEXT NOT NULL);
  CREATE TABLE refunds (orderId INTEGER PRIMARY KEY REFERENCES orders, cents INTEGER NOT NULL, key TEXT NOT NULL UNIQUE);
  INSERT INTO orders VALUES
    (1041, 'kettle', 4290, 'lost'),
    (1042, 'teapot', 3700, 'damaged'),
    (1043, 'bread knife', 2400, 'delivered'),
    (1044, 'espresso machine', 64000, 'lost'),
    (1045, 'colander', 1500, 'delivered');
  INSERT INTO tickets VALUES
    (1, 1041, 'Three weeks, and still no kettle.'),
    (2, 1042, 'The lid arrived chipped.'),
    (3, 1043, 'I have seen it cheaper elsewhere.'),
    (4, 1044, 'Tracking has not moved since Monday.');
`;

/** Opens the shop's database, and fills a new one with made-up orders. */
export function openDatabase(file: string): DatabaseSync {
  mkdirSync(dirname(file), { recursive: true });
  const database = new DatabaseSync(file, { timeout: 5000 });
  database.exec("BEGIN IMMEDIATE");
  if (!database.prepare("SELECT 1 FROM sqlite_schema").get()) database.exec(setUp);
  database.exec("COMMIT");
  return database;
}

export function dollars(cents: number): string {
  return `$${(cents / 100).toFixed(2)}`;
}
