// Counts the commits that a program really makes, by watching `node:sqlite` itself.
import { DatabaseSync } from "node:sqlite";

const { prepare, exec } = DatabaseSync.prototype;

function bytesOf(value) {
  return typeof value === "string" ? Buffer.byteLength(value) : (value?.byteLength ?? 8);
}

/**
 * Runs `work`, and gives its output and the size of each transaction that changed a row. Writes that share a transaction
 * count as one. A write's size is that of its largest value, since the others mostly pick the row and are not stored.
 */
export async function withCommitSizes(work) {
  const sizes = [];
  const connections = new Map();

  function afterStatement(db, values) {
    if (!connections.has(db)) {
      connections.set(db, { totalChanges: prepare.call(db, "SELECT total_changes() AS count"), seen: 0 });
    }
    const connection = connections.get(db);
    const { count } = connection.totalChanges.get();
    if (count > connection.seen) {
      connection.uncommitted = (connection.uncommitted ?? 0) + Math.max(0, ...values.map(bytesOf));
      connection.seen = count;
    }
    if (db.isTransaction || connection.uncommitted === undefined) return;
    sizes.push(connection.uncommitted);
    connection.uncommitted = undefined;
  }

  DatabaseSync.prototype.exec = function (text) {
    exec.call(this, text);
    afterStatement(this, []);
  };
  DatabaseSync.prototype.prepare = function (...args) {
    const statement = prepare.apply(this, args);
    for (const method of ["run", "get", "all"]) {
      const execute = statement[method].bind(statement);
      statement[method] = (...values) => {
        const result = execute(...values);
        afterStatement(this, values);
        return result;
      };
    }
    return statement;
  };
  try {
    return { output: await work(), sizes };
  } finally {
    Object.assign(DatabaseSync.prototype, { prepare, exec });
  }
}
