import type { Command, Redirection, SyntaxNode } from "unbash";
import { bashParser } from "../bash-parser.ts";
import { quote } from "../verdicts.ts";
import { display, isComputed, textOf, textOfParts, unknownMark } from "./words.ts";
import { unwrap } from "./wrappers.ts";

const maxCommandLength = 100_000;
const maxSyntaxDepth = 200;
const maxWrapperDepth = 20;

export interface Analysis {
  /** The words of every simple command, wrappers and what they wrap alike. */
  commands: string[][];
  /** Why there may be more commands than these. */
  unclear?: string;
  /** The limit that stopped the analysis. */
  tooLarge?: string;
}

/** Finds every simple command that a Bash command line would run, as far as that can be known without running it. */
export function analyse(source: string): Analysis {
  const { parse, forEachChild } = bashParser();
  const analysis: Analysis = { commands: [] };

  const tooDeep = "The command is nested too deeply to be judged.";
  if (source.length > maxCommandLength) {
    return { commands: [], tooLarge: `A command may have at most ${maxCommandLength} characters.` };
  }

  /** `wrapping` counts the wrappers that are around this node, such as `sudo` or `bash -c`. */
  function visit(node: SyntaxNode, depth: number, wrapping: number): void {
    if (depth > maxSyntaxDepth) analysis.tooLarge = tooDeep;
    if (analysis.tooLarge) return;
    if (node.type === "Script") {
      const errors = node.errors ?? [];
      if (errors.some(({ message }) => /nesting|depth/i.test(message))) analysis.tooLarge = tooDeep;
      if (errors[0]) analysis.unclear ??= `it is not valid Bash (${quote(errors[0].message)})`;
    } else if (node.type === "Command") {
      visitSimpleCommand(wordsOf(node), node.redirects, wrapping);
    } else if (node.type === "ParameterExpansion" && node.text.endsWith("@P}")) {
      analysis.unclear ??= `${quote(node.text)} runs what a variable holds`;
    } else if ("script" in node && node.script === undefined) {
      analysis.tooLarge = tooDeep;
    }
    // Operators chain to the left, so a long sum is deep without being nested.
    forEachChild(node, (child) => visit(child, depth + (node.type === "ArithmeticBinary" ? 0.1 : 1), wrapping));
  }

  function visitSimpleCommand(words: string[], redirects: readonly Redirection[], wrapping: number): void {
    if (wrapping > maxWrapperDepth) analysis.tooLarge = tooDeep;
    const [program] = words;
    if (program === undefined || analysis.tooLarge) return;
    analysis.commands.push(words);
    if (isComputed(program)) analysis.unclear ??= `the program in ${quote(display(words))} is computed as it runs`;

    const { commands = [], scripts = [], readsInput, unclear } = unwrap(words);
    if (readsInput) analysis.unclear ??= `${quote(program)} runs code from its input`;
    if (unclear) analysis.unclear ??= `${quote(display(words))} does not show what it runs`;
    for (const command of commands) visitSimpleCommand(command, commands.length === 1 ? redirects : [], wrapping + 1);
    const allScripts = readsInput ? [...scripts, ...redirects.flatMap(inlineInput)] : scripts;
    for (const script of allScripts) {
      if (unknownMark.test(script)) analysis.unclear ??= `the code given to ${quote(program)} is computed as it runs`;
      visit(parse(script), 0, wrapping + 1);
    }
  }

  visit(parse(source), 0, 0);
  return analysis;
}

function wordsOf({ name, args }: Command): string[] {
  if (!name) return [];
  return [textOf(name), ...args.map((argument) => (argument.type === "Word" ? textOf(argument) : argument.text))];
}

/** The text of a here-string or a here-document. */
function inlineInput(redirect: Redirection): string[] {
  if (redirect.type === "HereString") return redirect.target ? [textOf(redirect.target)] : [];
  if (redirect.type !== "HereDoc") return [];
  return [redirect.body.parts ? textOfParts(redirect.body.parts, true) : redirect.body.text];
}
