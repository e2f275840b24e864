import { DatabaseSync } from "node:sqlite";
import { expect, it } from "vitest";
import { withCommitSizes } from "../../bench/commit-sizes.js";

it("counts a commit for each transaction that changes rows, however many writes share it", async () => {
  const { sizes } = await withCommitSizes(() => {
    using db = new DatabaseSync(":memory:");
    db.exec("CREATE TABLE notes (text)");
    const insert = db.prepare("INSERT INTO notes VALUES (?)");
    insert.run("alone");

    db.prepare("BEGIN").run();
    insert.run(new Uint8Array(100));
    db.prepare("SELECT * FROM notes WHERE text = ?").all("only read");
    db.prepare("UPDATE notes SET text = ? WHERE text = ?").run("éééé", "alone");
    db.prepare("COMMIT").run();

    db.prepare("UPDATE notes SET text = '' WHERE text = ?").run("absent");
  });
  expect(sizes).toEqual([5, 108]);
});
