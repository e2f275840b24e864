import type { Problem } from "@reins/core";
import { type Path, quote, valueAt, warning } from "../problems.ts";
import type { RespelledNumber } from "./parsed.ts";

/** Under these keys a number is passed on as data, and may well have been meant as text. */
const dataKeys = new Set<unknown>(["variables", "env", "headers", "metadata", "enum", "const"]);
const stepDataKeys = new Set<unknown>(["input", "body"]);

/**
 * Warns of each number that loses digits, and of each that is data and prints differently: `1.10` may be a version.
 * In a setting, `0.50` can only mean a half. `isAllData` says that the file has no settings.
 */
export function numberWarnings(numbers: RespelledNumber[], root: unknown, isAllData: boolean): Problem[] {
  function mayBeText({ path }: RespelledNumber): boolean {
    return (isAllData || isData(path)) && !isDeclaredAsNumber(path, root);
  }

  return numbers
    .filter(({ value }) => Number.isFinite(value))
    .filter((number) => losesDigits(number) || mayBeText(number))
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

function isDeclaredAsNumber(path: Path, root: unknown): boolean {
  return path.at(-1) === "value" && valueAt(root, path.with(-1, "type")) === "number";
}
