// A scripted model that answers at once, in a process of its own so that its time can be told apart.
import { startModelServer } from "../packages/testkit/src/index.ts";

const server = await startModelServer(() => {
  server.requests.length = 0;
  return "Done.";
});
process.send?.(server.url);
