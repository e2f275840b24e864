// The stable API as lines of facts, such as `Host.run(1?).runId?: string`. Types are spelled out by their structure, so
// no line depends on a file or on a private name, and a line that disappears is a break.
import { join } from "node:path";
import { API, SignatureKind, SymbolFlags, TypeFlags } from "typescript/sync";
import { workspacePackages } from "../../scripts/workspace.ts";

const internal = /@reins\/(engine|workspace|(sandbox|compute|modal|http)-kit)$/;

/**
 * `leaks` are the places where a stable type is declared in an internal package. To compare with an earlier release, give
 * its lines: a type that it did not export is then spelled out, as it was there.
 */
export function signaturesOf(root: string, release?: string[]): { lines: string[]; leaks: string[] } {
  const known = release && new Set(release.map((line) => /^[^ ]+ (type )?\w+/.exec(line)[0]));
  const api = new API({ cwd: root });
  try {
    const config = join(root, "tsconfig.json");
    const { checker, program } = api.createSnapshot({ openProjects: [config] }).getConfiguredProject(config);
    const packages = workspacePackages(root).filter((own) => !own.private);
    const exported = packages
      .filter(({ name }) => !internal.test(name))
      .sort((a, b) => Number(b.name === "@reins/core") - Number(a.name === "@reins/core"))
      .flatMap((own) => exportsOf(own, root, checker, program))
      .filter((each) => known?.has(pathOf(each)) ?? true);
    const internalFolders = packages
      .filter(({ name }) => internal.test(name))
      .map(({ folder }) => join(root, folder, "src"));
    return describeAll(exported, checker, internalFolders);
  } finally {
    api.close();
  }
}

const pathOf = ({ entry, name, isType }) => `${entry} ${isType ? "type " : ""}${name}`;

function exportsOf({ name, folder, exports = {} }, root, checker, program) {
  return Object.entries(exports).flatMap(([subpath, target]) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(join(root, folder, target["@reins/source"])));
    const symbols = module ? checker.getExportsOfModule(module) : [];
    return symbols
      .toSorted((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap((alias) => {
        const symbol = alias.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
        const entry = (name + subpath.slice(1)).replace("@reins/", "");
        return [
          symbol.flags & SymbolFlags.Type && { isType: true, type: checker.getDeclaredTypeOfSymbol(symbol) },
          symbol.flags & SymbolFlags.Value && { isType: false, type: checker.getTypeOfSymbol(symbol) },
        ]
          .filter(Boolean)
          .map((meaning) => ({ entry, name: alias.name, ...meaning }));
      });
  });
}

function describeAll(exported, checker, internalFolders) {
  const lines = new Set<string>();
  const leaks = new Set<string>();
  const fileOf = (symbol) => String(symbol?.declarations?.[0]?.path ?? "");
  const isObject = (type) => type.isObjectType() || type.isIntersectionType();
  const membersOf = (type) => (type.isUnionType() ? type.getTypes() : [type]);
  const named = new Map();
  for (const each of exported) {
    const { name, type, isType } = each;
    if (isType && membersOf(type).some(isObject) && !named.has(type.id))
      named.set(type.id, { name, type, path: pathOf(each) });
  }
  const namedUnions = [...named.values()]
    .filter(({ type }) => type.isUnionType())
    .sort((a, b) => b.type.getTypes().length - a.type.getTypes().length);

  function describe(type, path, open, isRoot = false) {
    const symbol = type.getAliasSymbol() ?? type.getSymbol();
    const isType = symbol && !(symbol.flags & SymbolFlags.Function);
    if (isType && internalFolders.some((folder) => fileOf(symbol).startsWith(folder))) leaks.add(path);
    if (!isRoot && named.has(type.id)) return lines.add(`${path}: ${named.get(type.id).name}`);
    if (open.includes(type.id) || open.length > 14) return lines.add(`${path}: recursive`);
    if (type.isUnionType()) return describeUnion(type, path, [...open, type.id], isRoot);
    if (type.isConditionalType()) return lines.add(`${path}: conditional`);
    if (type.isTupleType()) {
      return checker.getTypeArguments(type).map((element, index) => describe(element, `${path}[${index}]`, open));
    }
    if (!isObject(type)) return lines.add(`${path}: ${checker.typeToString(type)}`);
    const own = type.getSymbol();
    if (fileOf(own).includes("node_modules") && !own.name.startsWith("__"))
      return describeLibraryType(type, path, open);
    return describeObject(type, path, [...open, type.id]);
  }

  function describeLibraryType(type, path, open) {
    const { name } = type.getSymbol();
    const isZod = fileOf(type.getSymbol()).includes("/zod/");
    const parameters = type.isTypeReference() && !isZod ? checker.getTypeArguments(type) : [];
    if (parameters.length === 0) return lines.add(`${path}: ${name}`);
    return describe(parameters[0], name === "Array" ? `${path}[]` : `${path}<${name}>`, open);
  }

  function describeUnion(type, path, open, isRoot) {
    let members = type.getTypes();
    // `Json | undefined` has lost its name, and is only a longer list of members.
    for (const union of namedUnions.filter((candidate) => !isRoot || candidate.type.id !== type.id)) {
      const ids = union.type.getTypes().map(({ id }) => id);
      if (!ids.every((id) => members.some((member) => member.id === id))) continue;
      lines.add(`${path}: ${union.name}`);
      members = members.filter(({ id }) => !ids.includes(id));
    }
    const isOptional = /\?\)?$/.test(path);
    const several = members.filter(isObject).length > 1;
    for (const member of members) {
      if (
        member.flags & TypeFlags.BooleanLiteral &&
        members.filter(({ flags }) => flags & TypeFlags.BooleanLiteral).length === 2
      ) {
        lines.add(`${path}: boolean`);
      } else if (!(isOptional && member.flags & TypeFlags.Undefined)) {
        describe(member, several && isObject(member) && !named.has(member.id) ? path + tagOf(member) : path, open);
      }
    }
  }

  /** What tells one member of a union from the others. */
  function tagOf(member) {
    for (const key of ["type", "status", "kind", "durability"]) {
      const property = member.getProperty(key);
      const type = property && checker.getTypeOfSymbol(property);
      if (type?.isStringLiteralType()) return `{${type.value}}`;
    }
    return "";
  }

  function describeObject(type, path, open) {
    const before = lines.size;
    for (const kind of [SignatureKind.Call, SignatureKind.Construct]) {
      for (const signature of checker.getSignaturesOfType(type, kind)) {
        for (const [index, parameter] of signature.getParameters().entries()) {
          const declaration = parameter.declarations[0]?.resolve();
          const mark = declaration?.dotDotDotToken
            ? "..."
            : declaration?.questionToken || declaration?.initializer
              ? "?"
              : "";
          describe(checker.getTypeOfSymbol(parameter), `${path}(${index}${mark})`, open);
        }
        describe(checker.getReturnTypeOfSignature(signature), `${path}()`, open);
      }
    }
    for (const { valueType } of type.getIndexInfos()) describe(valueType, `${path}[key]`, open);
    for (const property of type.getProperties()) {
      // What a class inherits from the language, and what is private to it.
      if (fileOf(property).includes("node_modules") || /^(__)?[#@]|^prototype$/.test(property.name)) continue;
      const mark = property.flags & SymbolFlags.Optional ? "?" : "";
      describe(checker.getTypeOfSymbol(property), `${path}.${property.name}${mark}`, open);
    }
    if (lines.size === before && type.getProperties().length === 0) lines.add(`${path}: object`);
  }

  for (const { entry, name, type, isType } of exported) {
    const path = pathOf({ entry, name, isType });
    // A type that several packages export is spelled out once.
    describe(type, path, [], named.get(type.id)?.path === path);
  }
  return { lines: [...lines].sort(), leaks: [...leaks] };
}
