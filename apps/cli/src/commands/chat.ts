import { chatAtTerminal } from "../chat/at-terminal.ts";
import { openConversation } from "../chat/conversation.ts";
import { chatFromPipe } from "../chat/from-pipe.ts";
import type { Invocation } from "../invocation.ts";
import { canAsk, canRedraw } from "../terminal.ts";

export default async function chat(invocation: Invocation): Promise<number> {
  const conversation = await openConversation(invocation);
  return canAsk() && canRedraw() ? chatAtTerminal(conversation) : chatFromPipe(conversation);
}
