import { join, resolve } from "node:path";
import { createHost } from "@reins/host";
import { createHandler, type HandlerCaller, toNodeHandler } from "@reins/server";
import { build } from "esbuild";
import express from "express";
import { model } from "./scripted-model.ts";
import { shopActions } from "./shop.ts";

const data = resolve(process.env.DATA ?? join(import.meta.dirname, ".reins"));

const host = await createHost({
  store: `sqlite:${join(data, "reins.db")}`,
  models: { default: model },
  // Otherwise the model is sent the AGENTS.md of the folder that the server starts in.
  conventions: false,
  actions: shopActions(join(data, "refunds.txt")),
});

/** The page just says who it is. In your application, `authenticate` checks a session or a token. */
const callers = new Map<string | null, HandlerCaller>();
for (const tenant of ["acme", "globex"]) {
  callers.set(`${tenant}-customer`, { principal: { id: "customer", tenant } });
  callers.set(`${tenant}-supervisor`, { principal: { id: "supervisor", tenant }, scope: "tenant" });
}

const handle = createHandler(host, {
  agents: { support: { key: "support", instruction: "Help with orders. Refund lost parcels.", tools: ["orders.*"] } },
  authenticate: (request) => callers.get(request.headers.get("x-demo-user")),
  canApprove: ({ caller }) => caller.principal.id === "supervisor",
});

const { outputFiles } = await build({
  entryPoints: [join(import.meta.dirname, "page.tsx")],
  bundle: true,
  jsx: "automatic",
  write: false,
});

const app = express();
app.all("/api/*path", toNodeHandler(handle));
app.get("/", (_request, response) => response.sendFile("index.html", { root: import.meta.dirname }));
app.get("/page.js", (_request, response) => response.type("js").send(outputFiles[0]?.text));

const server = app.listen(Number(process.env.PORT ?? 3000), "127.0.0.1", (error) => {
  if (error) throw error;
  console.log(`Open http://127.0.0.1:${server.address().port}/`);
});

// A chat that somebody is reading is taken up by itself. This finishes the others that the last process left.
await host.recover();
