import type { ActionContext, Recovery, ToolKind } from "../schemas/action.ts";
import type { AgentPrincipal, Constraints, Envelope, HostDecision, Risk } from "../schemas/authority.ts";
import type { Approval } from "../schemas/events.ts";
import type { Json, JsonObject } from "../schemas/json.ts";
import type { Label } from "../schemas/labels.ts";
import type { MediaPart } from "../schemas/message.ts";
import type { Permission } from "../schemas/permission.ts";

/** What a model is told of a tool. */
export interface ToolDefinition {
  /** Valid for every provider: `orders__refund`. */
  name: string;
  description: string;
  inputSchema: JsonObject;
}

/** What authority and the generated SDK know of a tool. */
export interface ToolInfo extends ToolDefinition {
  /** Its own name, never shortened or aliased: `read`, `orders.refund`, `<connection>__<tool>`. Rules match this. */
  id: string;
  /** `engine` tools (delegates, questions, `run_code`) act only through other governed calls. */
  source: "builtin" | "mcp" | "action" | "engine";
  realm: string;
  kind: ToolKind;
  risk: Risk;
  irreversible: boolean;
  recovery: Recovery;
  outputSchema?: JsonObject;
}

/** What a call would touch, found out before it is judged so that judging needs no I/O. */
export interface CallFacts {
  /** Absolute. `path` is as it was named, and `real` is with every symlink resolved. */
  paths?: { path: string; real: string; access: "read" | "write" }[];
  command?: string;
  /** The URL or service that it would reach. */
  network?: string;
  /** The Action itself wants a person to approve this call. */
  needsApproval?: boolean;
}

/** The text on either side of a piece that was cut from it. */
export interface Surroundings {
  before?: string;
  after?: string;
}

/** A call as the host's hooks are given it. */
export interface ProposedCall {
  runId: string;
  tool: ToolInfo;
  input: Json;
  facts: CallFacts;
  principal: AgentPrincipal;
  envelopes: Envelope[];
  /** True if the call is made in a private copy of the workspace. */
  worktree?: boolean;
  /** The project's own `deny` and `ask` rules, for a call of the coder or of one of its delegates. */
  permissions?: Permission[];
  /** Those of the call's task, and of the files that the call can read. Present if the policy has `labels`. */
  labels?: Label[];
}

export interface ToolContext extends ActionContext {
  constraints: Constraints;
  /** The facts on which the call was authorized. */
  facts: CallFacts;
  /** The caller is a step or a program, and uses the result as data: give the whole, true value, or throw. */
  exact?: boolean;
  /** Hides the host's secrets. Results are redacted anyway, but a tool that cuts a text must call this on the piece. */
  redact?(text: string, around?: Surroundings): string;
  /** Tells the operator, as a warning notice of the run. */
  warn?(message: string): void;
  /** Records `network.decided`. Resolves when that is durable, which a connection should wait for. */
  recordConnection?(decision: HostDecision): Promise<void>;
  /** For a tool with `recover`, which calls it once, just before its change. Resolves when the note is durable. */
  saveNote?(note: Json): Promise<void>;
  /**
   * Asks a person, for an MCP server. Gives an answer that fits `schema`, or nothing for a refusal. If no answer comes
   * soon, the call's `signal` aborts and the run suspends. `withdrawn` says that the server has stopped waiting.
   */
  ask?(question: { message: string; schema: JsonObject }, withdrawn: AbortSignal): Promise<JsonObject | undefined>;
  /** An artifact of this run, by id or name. */
  readArtifact(reference: string): Promise<Uint8Array | undefined>;
}

export interface ToolOutput {
  /** The tool's value, which steps and programs get. A model gets it too, unless there is `shown`. */
  output: Json;
  /** What a model is shown in place of `output`. */
  shown?: Json;
  media?: MediaPart[];
}

/**
 * Built-in tools, MCP tools and Actions are all this. Whatever a method throws goes back to the caller as an error
 * result, under its code if it is a `ReinsError`.
 */
export interface Tool extends ToolInfo {
  /** Its own time limit for this input, in place of the host's default. */
  timeoutMs?(input: Json): number | undefined;
  /** Throws if the arguments are invalid. Without it they are checked against `inputSchema`. */
  validate?(input: Json): void | Promise<void>;
  inspect?(input: Json): CallFacts | Promise<CallFacts>;
  /** What an approver is shown: the command, the diff, the dry run. Changes nothing. */
  preview?(input: Json, context: ToolContext): string | undefined | Promise<string | undefined>;
  /** What an approval depends on, besides the preview. Changes nothing, and is called only for a call that asks. */
  premises?(input: Json, context: ToolContext): Approval["premises"] | Promise<Approval["premises"]>;
  blastRadius?(input: Json): number | Promise<number>;
  dryRun?(input: Json, context: ToolContext): Promise<ToolOutput>;
  run(input: Json, context: ToolContext): Promise<ToolOutput>;
  /**
   * A result as plain text, for a task's model. It is given `shown`, or else `output`, after redaction, which may have
   * changed its shape. If it returns undefined, the model gets that value as it is.
   */
  toText?(result: Json): string | undefined;
  /**
   * Finds out how a call ended that a crash cut short, from the note that it saved. Gives its result if it took
   * effect, and `retry` if it did not. `unknown` leaves it to a person. A call that saved no note is simply run again.
   */
  recover?(input: Json, note: Json): Promise<ToolOutput | "retry" | "unknown">;
}
