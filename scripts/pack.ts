/**
 * Packs the built packages into `tarballs/`, as they are published. Usage: pack.ts [package...], by default all.
 *
 * A workspace's package.json and README serve the checkout, so the packed ones are derived from them. In GitHub
 * Actions they also name the repository, which provenance requires.
 */
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { promisify } from "node:util";
import { repository, type WorkspacePackage, withDependencies, workspacePackages } from "./workspace.ts";

export interface Tarball {
  file: string;
  manifest: Omit<WorkspacePackage, "folder">;
  integrity: string;
  /** What it holds, from the package's root. */
  paths: string[];
}

const { GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_SHA } = process.env;
const origin = GITHUB_SERVER_URL && GITHUB_REPOSITORY && `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}`;

function publishedManifest(own: WorkspacePackage, all: WorkspacePackage[]): Tarball["manifest"] {
  const versions = new Map(all.map(({ name, version }) => [name, version]));
  const { folder, scripts: _scripts, devDependencies: _devDependencies, ...rest } = own;
  const source = origin && { repository: { type: "git", url: `git+${origin}.git`, directory: folder } };
  return JSON.parse(JSON.stringify({ ...rest, ...source }), (key, value) => {
    if (key === "@reins/source") return undefined;
    if (typeof value !== "string" || !value.startsWith("workspace:")) return value;
    if (value !== "workspace:^" || !versions.has(key)) {
      throw new Error(`${own.name} needs ${key} at ${value}. Only "workspace:^" of a public package can be packed.`);
    }
    return `^${versions.get(key)}`;
  });
}

/** A link into the repository would be dead on npm. It becomes absolute, or plain text that gives the path. */
function publishedReadme(folder: string): string {
  const relativeLink = /(`+)[\s\S]*?\1|\[([^\]]+)\]\((?!\w+:|#)([^)]+)\)/g;
  const readme = readFileSync(join(repository, folder, "README.md"), "utf8");
  return readme.replace(relativeLink, (whole, code: string | undefined, text: string, target: string) => {
    if (code) return whole;
    const path = posix.join(folder, target);
    if (origin) return `[${text}](${origin}/blob/${GITHUB_SHA}/${path})`;
    if (path === "README.md") return text;
    return text === path ? `\`${path}\` in the repository` : `${text} (\`${path}\` in the repository)`;
  });
}

function stage(own: WorkspacePackage, manifest: Tarball["manifest"], target: string): void {
  for (const entry of own.files ?? []) {
    const from = join(repository, own.folder, entry);
    if (!existsSync(from)) throw new Error(`${own.folder}/${entry} is missing. Run "npm run build" first.`);
    cpSync(from, join(target, entry), { recursive: true });
  }
  cpSync(join(repository, "LICENSE"), join(target, "LICENSE"));
  writeFileSync(join(target, "README.md"), publishedReadme(own.folder));
  writeFileSync(join(target, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}

/** Packs the named packages and their dependencies in the workspace. With no names, it packs all. */
export async function pack(destination: string, names: string[] = []): Promise<Tarball[]> {
  const all = workspacePackages().filter((own) => !own.private);
  const unknown = names.find((name) => !all.some((own) => own.name === name));
  if (unknown) throw new Error(`The workspace has no public package ${unknown}.`);
  const needed = withDependencies(names);
  const wanted = ({ name }: WorkspacePackage): boolean => names.length === 0 || needed.has(name);
  const staging = mkdtempSync(join(tmpdir(), "reins-pack-"));
  mkdirSync(destination, { recursive: true });
  try {
    const manifests = all.filter(wanted).map((own) => {
      const manifest = publishedManifest(own, all);
      stage(own, manifest, join(staging, own.name));
      return manifest;
    });
    const args = ["pack", "--json", "--pack-destination", destination, ...manifests.map(({ name }) => `./${name}`)];
    const { stdout } = await promisify(execFile)("npm", args, { cwd: staging, maxBuffer: 2 ** 26 });
    const packed: { name: string; filename: string; integrity: string; files: { path: string }[] }[] =
      JSON.parse(stdout);
    return manifests.flatMap((manifest) =>
      packed
        .filter(({ name }) => name === manifest.name)
        .map(({ filename, integrity, files }) => ({
          manifest,
          integrity,
          file: join(destination, filename),
          paths: files.map(({ path }) => path),
        })),
    );
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

if (import.meta.main) {
  const destination = join(repository, "tarballs");
  rmSync(destination, { recursive: true, force: true });
  console.log(`Packed ${(await pack(destination, process.argv.slice(2))).length} packages into ${destination}`);
}
