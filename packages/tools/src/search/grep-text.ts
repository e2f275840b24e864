import { z } from "zod";
import { joinLines, oneLine, remark, textFor } from "../text.ts";

const lineSchema = z.object({ path: z.string(), line: z.number(), text: z.string(), warning: z.string().optional() });

/** Lines as `grep -n` prints them. */
export const grepText = textFor(
  z.object({ matches: z.array(lineSchema), note: z.string().optional() }),
  ({ matches, note }) => {
    const rows = matches.map(({ path, line, text, warning }) =>
      joinLines(`${oneLine(path)}:${line}:${text}`, remark(warning)),
    );
    return joinLines(remark(note), rows.join("\n") || "[No line matches.]");
  },
);
