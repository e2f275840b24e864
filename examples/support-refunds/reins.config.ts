import { join } from "node:path";
import { openDatabase } from "./database.ts";
import { shopHost } from "./shop.ts";

const folder = join(import.meta.dirname, ".reins");

export default shopHost(openDatabase(join(folder, "shop.db")), folder);
