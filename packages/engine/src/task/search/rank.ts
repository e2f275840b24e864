// Ranks tools for a query by BM25. It needs no model and no index on disk, and gives the same order every time.
import { isJsonObject, type ToolInfo } from "@reins/core";

/** How quickly further uses of a word stop counting, and how much a long text is marked down. The usual values. */
const saturation = 1.2;
const lengthPenalty = 0.75;
/** A server's text may be of any length. */
const maxTextLength = 2000;
const nameWeight = 4;
const commonWords = new Set("a an and as at by for from i in is it me my of on or that the this to with".split(" "));

interface Entry<Tool> {
  tool: Tool;
  counts: Map<string, number>;
  length: number;
}

/** Makes `lists`, `listing` and `list` one word. It need not be a real one. */
function stemOf(word: string): string {
  return word
    .replace(/(?<=..)ies$/, "y")
    .replace(/(?<=..[^s])s$/, "")
    .replace(/(?<=...)(ing|ed|e)$/, "");
}

function wordsOf(text: string): string[] {
  const spaced = text.slice(0, maxTextLength).replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  // Chinese and Japanese have no spaces, so each of their characters is a word.
  const words = spaced.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !commonWords.has(word)).map(stemOf);
}

function entryOf<Tool extends ToolInfo>(tool: Tool): Entry<Tool> {
  const { properties } = tool.inputSchema;
  const fields = Object.keys(isJsonObject(properties) ? properties : {}).join(" ");
  const names = [...new Set([...wordsOf(tool.id), ...wordsOf(tool.name)])];
  const others = [...wordsOf(tool.description), ...wordsOf(fields)];
  const counts = new Map(names.map((word) => [word, nameWeight]));
  for (const word of others) counts.set(word, (counts.get(word) ?? 0) + 1);
  return { tool, counts, length: names.length * nameWeight + others.length };
}

/** Gives a function from a query to the tools that match it, best first. A tool that the query names comes first. */
export function createRanking<Tool extends ToolInfo>(tools: Tool[]): (query: string) => Tool[] {
  const entries = tools.map(entryOf);
  const meanLength = entries.reduce((sum, { length }) => sum + length, 0) / entries.length || 1;

  return (query) => {
    const spelled = new Set([query.trim(), ...query.split(/[\s,]+/)]);
    const terms = [...new Set(wordsOf(query))].map((word) => {
      const having = entries.filter(({ counts }) => counts.has(word)).length;
      return { word, rarity: Math.log(1 + (entries.length - having + 0.5) / (having + 0.5)) };
    });
    const scored = entries.map(({ tool, counts, length }) => {
      const damping = saturation * (1 - lengthPenalty + (lengthPenalty * length) / meanLength);
      let score = 0;
      for (const { word, rarity } of terms) {
        const count = counts.get(word) ?? 0;
        score += (rarity * count) / (count + damping);
      }
      return { tool, score, isNamed: spelled.has(tool.name) || spelled.has(tool.id) };
    });
    return scored
      .filter(({ score, isNamed }) => isNamed || score > 0)
      .sort(
        (a, b) => Number(b.isNamed) - Number(a.isNamed) || b.score - a.score || (a.tool.name < b.tool.name ? -1 : 1),
      )
      .map(({ tool }) => tool);
  };
}
