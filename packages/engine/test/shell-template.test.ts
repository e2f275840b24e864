import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { fillCommand, quotingsIn } from "../src/language/shell-template.ts";
import { fill, placeholdersIn } from "../src/language/template.ts";
import { Variables } from "../src/language/variables.ts";

const awkward = fc
  .string({ unit: fc.constantFrom(..."'\"`$(){}\\;|&*#! \na"), maxLength: 12 })
  .map((text) => `${text}.`);

test.each([
  "printf %s {{ v }}",
  "printf %s '{{ v }}'",
  'printf %s "{{ v }}"',
  'printf %s "$(printf %s {{ v }})"',
  `printf %s "$(printf %s "{{ v }}")"`,
  "# it's a comment\n(printf %s {{ v }})",
  ": \\' \"'\"; printf %s {{ v }}",
  ': a\\ #"\n"; printf %s "{{ v }}"',
  ': a\r#"\n"; printf %s "{{ v }}"',
  ': "in case of <<" a[0-9] 2>&1; [ -n a ] && printf %s \\\n  {{ v }}',
  ": >& /dev/null; : >& 2; : 2>&1>/dev/null; printf %s {{ v }}",
  'a=("b c" --d=e\n $(echo f) $HOME); printf %s {{ v }}',
  `a=(%s {{ v }}); printf "\${a[@]}"`,
  `declare -a a=(%s "{{ v }}"); printf "\${a[@]}"`,
  'true &&\\\nprintf "%s"\\\n  {{ v }}',
  "[ {{ v }} -gt 3 ] 2>/dev/null; printf %s {{ v }}",
  ": [1/3] [+] [$(echo a)] .items[{{ v }}] --ignore-case a; printf %s {{ v }}",
])("a real shell reads any value in %j as that text", async (command) => {
  const property = fc.property(awkward, (v) => {
    expect(execFileSync("bash", ["-c", fillCommand(command, new Variables({ v }))], { encoding: "utf8" })).toBe(v);
  });
  await fc.assert(property, { seed: 3, numRuns: 25 });
});

test.each([
  "echo `echo {{ v }}`",
  "echo $(( {{ v }} ))",
  "echo \\{{ v }}",
  "echo $'{{ v }}'",
  "echo # {{ v }}",
  "[[ {{ v }} -eq 1 ]]",
  'echo "$$( {{ v }} )"',
  'echo $(echo a)#"\n{{ v }}"',
  'echo "$\\\n(echo {{ v }})"',
  "cat <\\\n<END\n{{ v }}\nEND",
  "a[{{ v }}]=1",
  "a=( [ {{ v }} ]=1 )",
  "a=(|{{ v }})",
  "function f a=(in); echo {{ v }}",
  "echo >&{{ v }}",
  "echo >& a{{ v }}",
  "# a\\\nb[{{ v }}]=1",
  "a\\\nb\\\n[{{ v }}]=1",
  "echo {a[{{ v }}]}>f",
])("a template in %j is refused", (command) =>
  expect(() => fillCommand(command, new Variables({ v: "" }))).toThrow(/cannot be quoted/),
);

const syntax = [
  ...["echo ", "a", "a=", "a[", "]", "]=1", "[ ", " ", "\t", "\r", "\n", ";", "|", "&&", "#", "\\", "\\\n", "\\ "],
  ...["'", '"', "(", ")", "$", "$$", "$(", "$(echo a)", `\${a}`, "${a:-", "{ ", "}", "`", "<", ">", ">&", "2", "<("],
  ...["case ", "a in ", "a)", ";; esac", "a=(", "a=(a)", "[", "{a[", "\\\\\n"],
];
const someSyntax = fc.string({ unit: fc.constantFrom(...syntax), maxLength: 4 });
/** Mostly balanced, since the shell runs nothing of a line that it cannot parse. */
const surrounded = fc
  .array(
    fc.tuple(
      someSyntax,
      fc.constantFrom(
        ["", ""],
        ['"', '"'],
        ['"\n', '"'],
        ["'", "'"],
        ["$(", ")"],
        ["(", ")"],
        ["a[", "]=1"],
        ["a=(", ")"],
      ),
    ),
    { minLength: 1, maxLength: 3 },
  )
  .map((layers) => layers.reduce((inner, [before, [open, close]]) => before + open + inner + close, "{{ v }}"));

test("in any command that is accepted, a value runs nothing", async () => {
  const cwd = mkdtempSync(join(tmpdir(), "reins-test-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const mark = ">ran";
  const values = fc.constantFrom(`$(${mark})`, `'$(${mark})'`, `"$(${mark})"`, `\n${mark}\n`, `\\';${mark};#`);
  const accepted = fc
    .tuple(fc.constantFrom("", "echo "), surrounded)
    .map((parts) => parts.join(""))
    .filter((command) => {
      try {
        return quotingsIn(command).size > 0;
      } catch {
        return false;
      }
    });
  const property = fc.property(accepted, values, (command, v) => {
    rmSync(join(cwd, "ran"), { force: true });
    spawnSync("bash", ["-c", fillCommand(command, new Variables({ v }))], { cwd, timeout: 2000 });
    return !existsSync(join(cwd, "ran"));
  });
  await fc.assert(property, { seed: 6, numRuns: 600 });
});

test("filling any text changes its placeholders and nothing else", async () => {
  const plain = fc
    .string({ unit: fc.constantFrom("{ ", " }", "}}", " ", "v", "$&", "[0]") })
    .map((text) => [text, text]);
  const filled = fc.constantFrom(["{{v}}", "{{ w }}"], ["{{ W[0] }}", "$1"], ["{{ none.x }}", ""]);
  const variables = new Variables({ v: "{{ w }}", w: ["$1"] });
  const property = fc.property(fc.array(fc.oneof(plain, filled)), (pieces) => {
    const [text, expected] = [0, 1].map((side) => pieces.map((piece) => piece[side]).join(""));
    expect(fill(text, variables)).toBe(expected);
    const placed = placeholdersIn(text).map(({ start, end }) => text.slice(start, end));
    expect(placed).toEqual(pieces.map(([written]) => written).filter((written) => written.startsWith("{{")));
  });
  await fc.assert(property, { seed: 5, numRuns: 2000 });
});
