import { ReinsError, type Tool } from "@reins/core";
import { z } from "zod";
import { defineBuiltIn, type ToolsetSetup } from "../define.ts";
import { joinLines, textFor } from "../text.ts";
import { parseWebUrl, requireNetwork, webTimeoutMs } from "./url.ts";

type Search = NonNullable<NonNullable<ToolsetSetup["web"]>["search"]>;

const maxResults = 10;
const braveEndpoint = "https://api.search.brave.com/res/v1/web/search";

const optionalText = z.string().nullish();
const results = z.array(
  z.object({ title: optionalText, url: optionalText, content: optionalText, description: optionalText }),
);
const responseSchemas = {
  searxng: z.object({ results }).transform((answer) => answer.results),
  brave: z.object({ web: z.object({ results }).nullish() }).transform((answer) => answer.web?.results ?? []),
};

const resultsText = textFor(
  z.object({ results: z.array(z.object({ title: z.string(), url: z.string(), snippet: z.string() })) }),
  ({ results }) =>
    results.map(({ title, url, snippet }) => joinLines(title, url, snippet)).join("\n\n") || "[No results.]",
);

export function webSearchTool({ web }: ToolsetSetup): Tool {
  return defineBuiltIn({
    name: "web_search",
    // Otherwise a person would be asked to approve a search that cannot be made.
    description: web?.search
      ? "Search the web. Returns the title, address and a snippet of each result."
      : "Do not call this: the host has no search provider, so every search fails.",
    realm: "web",
    kind: "read",
    input: z.strictObject({ query: z.string().min(1).max(2000) }),
    timeoutMs: () => webTimeoutMs,
    inspect: () => ({ network: web?.search?.provider ?? "web search" }),
    preview: ({ query }) => `Search the web for: ${query}`,
    toText: resultsText,
    async run({ query }, context) {
      requireNetwork(context);
      const search = web?.search;
      if (!search) throw notConfigured("no search provider", "web.search");

      const { download } = await import("./download.ts");
      const { htmlToText } = await import("./html.ts");
      const { url, headers } = requestFor(search, query);
      // The host chose this address, so it may be private. A redirect would carry the key elsewhere.
      const options = { headers, mayBePrivate: () => true, maxRedirects: 0, signal: context.signal };
      const { status, body } = await download(url, options);
      const found = status === 200 ? responseSchemas[search.provider].safeParse(parseJson(body)).data : undefined;
      if (!found) {
        throw new ReinsError("SEARCH_FAILED", `${search.provider} answered with status ${status} and no result list.`, {
          hint:
            search.provider === "brave"
              ? "Check the key and its quota."
              : "Check web.search.url, and that the server's search.formats lists json.",
        });
      }

      const listed = found.filter((result) => result.url).slice(0, maxResults);
      return {
        output: {
          results: listed.map(({ title, url, content, description }) => ({
            title: title ?? "",
            url: url ?? "",
            // Brave's descriptions are HTML, and SearXNG's content is text.
            snippet: content ?? htmlToText(description ?? ""),
          })),
        },
      };
    },
  });
}

function requestFor(
  { provider, url: base, apiKey }: Search,
  query: string,
): { url: URL; headers: Record<string, string> } {
  const accept = "application/json";
  if (provider === "brave") {
    if (!apiKey) throw notConfigured("no key for Brave", "web.search.apiKeyEnv, and that variable");
    const url = parseWebUrl(base ?? braveEndpoint);
    url.searchParams.set("q", query);
    url.searchParams.set("count", String(maxResults));
    return { url, headers: { accept, "x-subscription-token": apiKey } };
  }
  if (!base) throw notConfigured("no address for SearXNG", "web.search.url");
  const url = parseWebUrl(base);
  url.pathname = url.pathname.replace(/(\/search)?\/?$/, "/search");
  url.searchParams.set("q", query);
  url.searchParams.set("format", "json");
  return { url, headers: { accept, ...(apiKey && { authorization: `Bearer ${apiKey}` }) } };
}

function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

function notConfigured(missing: string, setting: string): ReinsError {
  return new ReinsError("NOT_CONFIGURED", `The host has ${missing}.`, {
    hint: `In its configuration, set ${setting}.`,
  });
}
