import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fillCommand } from "../src/language/shell-template.ts";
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
])("a template in %j is refused", (command) =>
  expect(() => fillCommand(command, new Variables({ v: "" }))).toThrow(/cannot be quoted/),
);

test("filling any text changes its placeholders and nothing else", async () => {
  const property = fc.property(
    fc.string({ unit: fc.constantFrom("{", "}", "{{", "}}", " ", "v", ".", "[0]") }),
    (text) => {
      const rest = placeholdersIn(text).reduceRight(
        (kept, { start, end }) => kept.slice(0, start) + kept.slice(end),
        text,
      );
      return fill(text, new Variables()) === rest;
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 2000 });
});
