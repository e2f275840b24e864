// A server's question (an elicitation) does not say which call it belongs to, so that has to be worked out.
import type { ElicitResult } from "@modelcontextprotocol/client";
import type { ToolContext } from "@reins/core";

type Ask = NonNullable<ToolContext["ask"]>;
type Question = Parameters<Ask>[0];
export type Caller = Pick<ToolContext, "signal" | "ask" | "warn">;

export interface Questions {
  /** Counts a call as in flight, until the function that it returns is called. */
  enter(caller: Caller): () => void;
  answer(question: Question, withdrawn: AbortSignal): Promise<ElicitResult>;
}

/** A question is never cut, and it is copied into the run's state and onto every screen that lists approvals. */
const maxQuestionLength = 100_000;

interface Call {
  caller: Caller;
  isAsking: boolean;
}

/**
 * A call that has asked cannot end, so a question is held until only one call is left that can have asked it. If they
 * have all asked, one question is refused: a guess could show it in the wrong run, as part of the wrong call.
 */
export function createQuestions(): Questions {
  const calls = new Set<Call>();
  const held: PromiseWithResolvers<Call>[] = [];

  function assign(): void {
    const candidates = [...calls].filter(({ isAsking }) => !isAsking);
    const [only] = candidates;
    if (only && candidates.length === 1 && held.length > 0) {
      only.isAsking = true;
      held.shift()?.resolve(only);
      assign();
      return;
    }
    while (held.length > 0 && held.length >= candidates.length) {
      held.pop()?.reject(new Error("The client cannot tell which call this question belongs to."));
      for (const { caller } of candidates) {
        caller.warn?.("An MCP server asked questions in several calls at once, so one was refused. Make them in turn.");
      }
    }
  }

  async function ownerOf(withdrawn: AbortSignal): Promise<Call> {
    const owner = Promise.withResolvers<Call>();
    held.push(owner);
    withdrawn.addEventListener("abort", () => {
      if (held.includes(owner)) held.splice(held.indexOf(owner), 1);
      owner.reject(withdrawn.reason);
    });
    assign();
    return owner.promise;
  }

  return {
    enter(caller) {
      const call = { caller, isAsking: false };
      calls.add(call);
      return () => {
        calls.delete(call);
        assign();
      };
    },
    async answer(question, withdrawn) {
      const call = await ownerOf(withdrawn);
      try {
        if (!call.caller.ask) return { action: "cancel" };
        if (JSON.stringify(question).length > maxQuestionLength) {
          const refusal = `An MCP server's question was refused, since it has over ${maxQuestionLength} characters.`;
          call.caller.warn?.(refusal);
          throw new Error(refusal);
        }
        const content = await call.caller.ask(question, withdrawn);
        return content ? { action: "accept", content: content as ElicitResult["content"] } : { action: "decline" };
      } catch {
        // An error, since a server may take `cancel` as leave to go on with its defaults. The cause is not its business.
        throw new Error("The question was not answered.");
      } finally {
        call.isAsking = false;
        assign();
      }
    },
  };
}
