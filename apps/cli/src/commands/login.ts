import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";

export default async function login({ args: [connection = ""], flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const finished = new AbortController();

  function open(url: string): Promise<string | undefined> {
    printStderr(`Sign in to "${connection}" at:\n\n  ${url}\n`);
    printStderr("A browser on another machine ends at a page that does not load. Paste that page's address here.");
    if (!flags["no-browser"]) openBrowser(url);
    return pastedLine(finished.signal);
  }

  const result = await host.login(connection, { open }).finally(() => finished.abort());
  const scopes = result.scopes.length > 0 ? `, with the scopes ${result.scopes.join(", ")}` : "";
  printStderr(`Signed in to "${connection}"${scopes}.`);
  await printResult(flags, result, () => "");
}

/** The address is printed anyway, so a browser that does not start is no error. */
function openBrowser(url: string): void {
  const usual = process.platform === "darwin" ? "open" : "xdg-open";
  const command = process.env.BROWSER || (process.stderr.isTTY && usual);
  if (!command) return;
  const browser = spawn(command, [url], { stdio: "ignore", detached: true });
  browser.on("error", () => {});
  browser.unref();
}

async function pastedLine(signal: AbortSignal): Promise<string | undefined> {
  for await (const line of createInterface({ input: process.stdin, signal })) {
    if (line.trim() !== "") return line;
  }
  return undefined;
}
