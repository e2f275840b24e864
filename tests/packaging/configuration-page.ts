/** The part of JSON Schema that zod writes for a configuration. */
export interface Schema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  const?: unknown;
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
}

export interface Key {
  path: string;
  type: string;
  required: boolean;
  description: string;
}

const choicesOf = (schema: Schema): Schema[] => (schema.anyOf ?? schema.oneOf)?.flatMap(choicesOf) ?? [schema];
const distinct = (texts: string[]): string[] => [...new Set(texts)];

function typeOf(schema: Schema): string {
  const describe = ({ type = "JSON", items, properties, ...rest }: Schema): string[] => {
    const values = "const" in rest ? [rest.const] : rest.enum;
    if (values) return values.map((value) => `\`${value}\``);
    if (items) return [`list of ${typeOf(items)}s`];
    return type === "object" && !properties ? ["map"] : [type].flat();
  };
  return distinct(choicesOf(schema).flatMap(describe)).join(", ");
}

function* keysUnder(path: string, schema: Schema): Generator<Key> {
  const choices = choicesOf(schema);
  for (const { properties, required = [], additionalProperties: values, items } of choices) {
    if (items) yield* keysUnder(`${path}[]`, items);
    if (!properties && typeof values === "object") yield* keysUnder(`${path}.<name>`, values);
    const tag = choices.length > 1 ? properties?.type?.const : undefined;
    for (const [name, inner] of Object.entries(properties ?? {})) {
      const own = path ? `${path}.${name}` : name;
      const description = inner.description && (tag && name !== "type" ? `\`${tag}\`: ` : "") + inner.description;
      yield { path: own, type: typeOf(inner), required: required.includes(name), description: description ?? "" };
      // A policy has its own page.
      if (own !== "policy") yield* keysUnder(own, inner);
    }
  }
}

export function keysOf(schema: Schema): Key[] {
  return [...keysUnder("", schema)];
}

function table(keys: Key[], shown: (path: string) => string): string {
  const rows = keys.map(
    ({ path, type, required, description }) =>
      `| ${shown(path)} | ${type}${required ? "; required" : ""} | ${description.replaceAll("|", "\\|")} |`,
  );
  return ["| Key | Type | Meaning |", "| --- | --- | --- |", ...rows].join("\n");
}

/** The rates under `price.longContext` are those of `price`, which the page has just listed. */
const repeatedKey = /\.price\.longContext\.(?!above)/;

/** A table of the top-level keys, and a section for each that has keys of its own. */
export function referenceOf(schema: Schema): string {
  const listed = keysOf(schema).filter(({ path }) => !repeatedKey.test(path));
  const groups = Map.groupBy(listed, ({ path }) => /^\w+/.exec(path)?.[0] ?? path);
  const hasSection = (path: string): boolean =>
    groups
      .get(path)
      ?.slice(1)
      .some((key) => key.path !== `${path}.type`) ?? false;
  const tops = [...groups.values()].flatMap((keys) => keys.slice(0, 1));
  const sections = tops
    .filter(({ path }) => hasSection(path))
    .map(({ path }) => {
      const keys = groups.get(path)?.slice(1) ?? [];
      const prefix = /^\w+(\[\]|\.<name>)?/.exec(keys[0]?.path ?? "")?.[0] ?? path;
      const intro = prefix === path ? "" : `In each entry of \`${path}\`:\n\n`;
      return `### ${path}\n\n${intro}${table(keys, (inner) => `\`${inner.slice(prefix.length + 1)}\``)}`;
    });
  const linked = (path: string): string => (hasSection(path) ? `[\`${path}\`](#${path.toLowerCase()})` : `\`${path}\``);
  return `${[table(tops, linked), ...sections].join("\n\n")}\n`;
}
