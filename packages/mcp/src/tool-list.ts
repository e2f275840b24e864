import { type Client, ProtocolError } from "@modelcontextprotocol/client";
import { isJsonObject, type Json, type JsonObject, nestsDeeperThan } from "@reins/core";
import { maxValueDepth } from "./limits.ts";
import { uncheckedReply } from "./unchecked.ts";

export interface ToolList {
  /** As the server sent them. */
  entries: Json[];
  /** Each follows the words `The MCP server "name"`. */
  warnings: string[];
}

const maxPages = 200;
const maxCharacters = 16 * 1024 * 1024;

/** Reads every page. When paging goes wrong, the tools read so far are kept. */
export async function listTools(client: Client, timeout: number, usesResources = false): Promise<ToolList> {
  if (!client.getServerCapabilities()?.tools) {
    const hasResources = client.getServerCapabilities()?.resources !== undefined;
    const advice = hasResources
      ? "so set `resources: true` to use its resources"
      : "and Reins uses nothing else of a server";
    return { entries: [], warnings: usesResources ? [] : [`declares no tools, ${advice}`] };
  }

  async function readPage(cursor: string | undefined): Promise<JsonObject> {
    const params = cursor === undefined ? undefined : { cursor };
    return uncheckedReply(await client.request({ method: "tools/list", params }, { timeout }));
  }

  const entries = new Map<string, Json>();
  const followed = new Set<string>();
  let cursor: string | undefined;
  let characters = 0;
  let hasTooDeep = false;

  function finish(problem?: string): ToolList {
    // Some servers end their list with an empty cursor, so a failure after following one gets no warning.
    const warnings = problem === undefined || cursor === "" ? [] : [`${problem}, so some of its tools may be missing`];
    if (hasTooDeep) warnings.push(`lists a tool that nests more than ${maxValueDepth} levels deep, which is left out`);
    return { entries: [...entries.values()], warnings };
  }

  for (let pages = 1; pages <= maxPages; pages++) {
    let page: JsonObject;
    try {
      page = await readPage(cursor);
    } catch (error) {
      if (pages === 1 || !(error instanceof ProtocolError)) throw error;
      return finish(`refused page ${pages} of its tool list with the error ${error.code}`);
    }
    if (!Array.isArray(page.tools)) return finish(`sent no list of tools on page ${pages}`);
    const known = entries.size;
    for (const entry of page.tools) {
      if (nestsDeeperThan(maxValueDepth, entry)) {
        hasTooDeep = true;
        continue;
      }
      const text = JSON.stringify(entry);
      if (!entries.has(text)) characters += text.length;
      if (characters > maxCharacters) return finish(`lists over ${maxCharacters} characters of tools`);
      entries.set(text, entry);
    }

    const next = page.nextCursor;
    if (next === undefined || next === null) return finish();
    if (isJsonObject(next) || Array.isArray(next)) return finish("sent a cursor that is not text");
    cursor = String(next);
    if (followed.has(cursor) && entries.size === known) return finish("repeats the pages of its tool list");
    followed.add(cursor);
  }
  return finish(`lists over ${maxPages} pages of tools`);
}
