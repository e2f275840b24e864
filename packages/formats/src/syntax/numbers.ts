import type { Problem } from "@reins/core";
import { type Path, quote, valueAt, warning } from "../problems.ts";
import type { Position } from "../text.ts";

/** A number that does not print as it was written, such as `1.10`, `01234` or one with twenty digits. */
export interface RespelledNumber {
  path: Path;
  written: string;
  value: number;
  position: Position;
}

/** Under these keys a number is passed on as data, and may well have been meant as text. */
const dataKeys = new Set<unknown>(["variables", "env", "headers", "metadata", "enum", "const"]);
const stepDataKeys = new Set<unknown>(["input", "body"]);

/** With `isAllData`, the file has no settings, in which `0.50` can only mean a half. */
export function numberWarnings(numbers: RespelledNumber[], root: unknown, isAllData: boolean): Problem[] {
  return numbers
    .filter(({ value }) => Number.isFinite(value))
    .filter((number) => losesDigits(number) || ((isAllData || isData(number.path)) && !isDeclared(number.path, root)))
    .map(({ path, written, value, position }) => {
      const message = `${quote(written)} is read as the number ${value}.`;
      const hint = `To keep it as it is written, put it in quotes. If it is a number, write ${value}.`;
      return { ...warning(path, message, hint), ...position };
    });
}

function losesDigits({ written, value }: RespelledNumber): boolean {
  const significant = (text: string): string => text.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
  const isDecimal = /^[-+]?[\d_.]+(e[-+]?\d+)?$/i.test(written);
  return /^[-+]?0\d/.test(written) || (isDecimal && significant(written) !== significant(String(value)));
}

function isData(path: Path): boolean {
  return path.some((key, depth) => dataKeys.has(key) || (stepDataKeys.has(key) && path[depth - 2] === "steps"));
}

function isDeclared(path: Path, root: unknown): boolean {
  return path.at(-1) === "value" && valueAt(root, path.with(-1, "type")) === "number";
}
