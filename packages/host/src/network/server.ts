// A confined MCP server under `network.allow`. It has one proxy for as long as it runs, and so for many calls.
import {
  type Confinement,
  type HostDecision,
  messageOf,
  ReinsError,
  type Sandbox,
  type ToolContext,
} from "@reins/core";
import type { Connection, ConnectionSetup } from "@reins/mcp";
import { identityOf } from "../principal.ts";
import type { Settings } from "../setup/settings.ts";
import { collectRefusals, proxyStarter } from "./proxy.ts";

type ServerTool = Connection["tools"][number];
type Wrap = NonNullable<ConnectionSetup["wrap"]>;

interface RunningCall {
  context: ToolContext;
  refusals: ReturnType<typeof collectRefusals>;
}

/** Starts the server with `connect`. A connection that it makes counts for the calls that are running at that time. */
export async function connectThroughProxy(
  settings: Settings,
  { name, sandbox, confinement }: { name: string; sandbox: Sandbox; confinement: Confinement },
  connect: (wrap: Wrap) => Promise<Connection>,
): Promise<Connection> {
  const startProxy = proxyStarter(settings, sandbox);
  const running = new Set<RunningCall>();
  const outsideCalls = collectRefusals();

  async function onDecision(decision: HostDecision): Promise<void> {
    if (running.size === 0) return outsideCalls.add(decision);
    // In a shared session, one principal must not learn which hosts another's call reaches.
    const principals = new Set([...running].map(({ context }) => identityOf(context.principal)));
    if (principals.size > 1) return;
    const calls = [...running].filter(({ context }) => !context.signal.aborted);
    for (const { refusals } of calls) refusals.add(decision);
    await Promise.all(calls.map(({ context }) => context.recordConnection?.(decision)));
  }

  const wrap: Wrap = async (argv) => {
    if (!sandbox.wrap) {
      throw new ReinsError("SANDBOX_UNAVAILABLE", `The sandbox "${sandbox.name}" cannot confine an MCP server.`);
    }
    const proxy = await startProxy(confinement, onDecision);
    try {
      const wrapped = await sandbox.wrap(argv, { ...confinement, network: false }, proxy);
      return { argv: wrapped.argv, dispose: () => proxy.close().then(() => wrapped.dispose()) };
    } catch (error) {
      await proxy.close();
      throw error;
    }
  };

  function watched(tool: ServerTool): ServerTool {
    return {
      ...tool,
      async run(input, context) {
        const call = { context, refusals: collectRefusals() };
        running.add(call);
        try {
          const result = await tool.run(input, context);
          const note = call.refusals.take().join(" ");
          return note ? { ...result, shown: { note, result: result.shown ?? result.output } } : result;
        } catch (error) {
          throw withRefusals(error, call.refusals.take());
        } finally {
          running.delete(call);
        }
      },
    };
  }

  const connection = await connect(wrap).catch((error) => {
    throw withRefusals(error, outsideCalls.take());
  });
  return {
    get tools() {
      return connection.tools.map(watched);
    },
    get listed() {
      return connection.listed;
    },
    get warnings() {
      const refused = outsideCalls.take().map((reason) => `The server "${name}" was refused a connection. ${reason}`);
      return [...connection.warnings, ...refused];
    },
    refresh: () => connection.refresh(),
    close: () => connection.close(),
  };
}

function withRefusals(error: unknown, reasons: string[]): unknown {
  if (reasons.length === 0) return error;
  const known = ReinsError.is(error) ? error : undefined;
  const message = `${messageOf(error)}\n${reasons.join(" ")}`;
  return new ReinsError(known?.code ?? "TOOL_FAILED", message, { hint: known?.hint, cause: error });
}
