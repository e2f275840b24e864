import { chatAtTerminal } from "../chat/at-terminal.ts";
import { openConversation } from "../chat/conversation.ts";
import { chatFromPipe } from "../chat/from-pipe.ts";
import type { Invocation } from "../invocation.ts";

export default async function chat(invocation: Invocation): Promise<number> {
  const conversation = await openConversation(invocation);
  const isInteractive = process.stdin.isTTY && process.stderr.isTTY && process.env.TERM !== "dumb";
  return isInteractive ? chatAtTerminal(conversation) : chatFromPipe(conversation);
}
