// All that the page knows about particular kinds of step. A new kind needs no line here: it gets `unknownKind`.

export interface StepKind {
  icon: "step" | "prompt" | "tool" | "code" | "loop" | "child" | "approval" | "webhook" | "clock";
  /**
   * What could give the step other data when it is tried again, which decides whether a resume is worth offering.
   * - `nothing`: it only holds other steps, whose results are recorded.
   * - `calls`: the model and tool calls that are listed under it.
   * - `program-calls`: the calls that its program makes. The program itself is listed as a call too.
   * - `anything`: it reaches outside in ways that the page cannot see.
   */
  newDataFrom: "nothing" | "calls" | "program-calls" | "anything";
}

const unknownKind: StepKind = { icon: "step", newDataFrom: "anything" };

const kinds = new Map<string | undefined, StepKind>([
  ["prompt", { icon: "prompt", newDataFrom: "calls" }],
  ["tool", { icon: "tool", newDataFrom: "calls" }],
  ["script", { icon: "code", newDataFrom: "program-calls" }],
  ["code", { icon: "code", newDataFrom: "anything" }],
  ["webhook", { icon: "webhook", newDataFrom: "anything" }],
  ["approval", { icon: "approval", newDataFrom: "calls" }],
  ["wait", { icon: "clock", newDataFrom: "nothing" }],
  ["loop", { icon: "loop", newDataFrom: "nothing" }],
  ["sub-run", { icon: "child", newDataFrom: "nothing" }],
]);

export function stepKind(type: string | undefined): StepKind {
  return kinds.get(type) ?? unknownKind;
}
