import { execFileSync } from "node:child_process";
import { existsSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { workspacePackages } from "../scripts/workspace.ts";
import { policy, setUp } from "./cli/fixtures.ts";
import { repository } from "./support/cli.ts";
import { codeBlocks, projectFrom } from "./support/docs.ts";

const blocks = (page, language) => codeBlocks(page).flatMap((block) => (block.language === language ? block.code : []));
const echo = ({ prompt }) => `<${prompt}>`;

test("the README's agent drafts, waits, and saves", async () => {
  const config = { policy: policy({ approval: "guarded-auto", tools: ["read", "grep", "write"] }) };
  const { cwd, run, json } = await setUp({ "agent.yaml": blocks("README.md", "yaml")[0] }, ["Faster."], config);
  expect((await run("run", "agent.yaml")).code).toBe(3);
  await run("approve", (await json("approvals"))[0].id, "--resume");
  expect(readFileSync(join(cwd, "NOTES.md"), "utf8")).toBe("Faster.");
});

test("the manifests in the manual run", async () => {
  const [agent, loop, runManifest] = blocks("docs/manifests.md", "yaml");
  const { run } = await setUp({ "agent.yaml": agent, "loop.yaml": loop, "run.yaml": runManifest }, echo);
  expect((await run("run", "run.yaml")).stdout).toBe(
    "<Brief engineers on: <List facts about volcanoes.> <List myths about volcanoes.>>\n",
  );
  expect(JSON.parse((await run("run", "loop.yaml")).stdout)).toEqual([
    "<Summarise the north region.>",
    "<Summarise the south region.>",
  ]);
});

test("the Experts in the manual load and run", async () => {
  const { run, server } = await setUp({ "reins.toml": blocks("docs/experts.md", "toml")[0] }, echo);
  expect((await run("run", "reviewer", "Is the cache safe?")).stdout).toBe("<Is the cache safe?>\n");
  expect(server.requests[0].tools).toEqual(["read", "grep", "delegate__checker"]);
});

test("the crash sweep in the manual runs", () => {
  const cwd = projectFrom("docs/durability.md");
  writeFileSync(join(cwd, "sweep.ts"), blocks("docs/durability.md", "ts")[0]);
  const printed = execFileSync(process.execPath, ["--conditions=@reins/source", "sweep.ts"], { cwd, encoding: "utf8" });
  expect(printed).toMatch(/^\d+ crashes, of which [1-9]/);
});

const read = (page) => readFileSync(join(repository, page), "utf8");
const withoutCode = (text) => text.replace(/^```[\s\S]*?^```/gm, "");

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page) {
  const headings = [...withoutCode(read(page)).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

function linksOf(page) {
  const links = withoutCode(read(page)).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)/g);
  return [...links].map(([, path, anchor]) => ({ page, file: path ? join(dirname(page), path) : page, anchor }));
}

test("every link in the manual and the READMEs leads to a file, and to the heading that it names", () => {
  const pages = globSync(["*.md", "docs/**/*.md", "{apps,examples,packages,packages/*}/*/README.md"], {
    cwd: repository,
    exclude: ["**/node_modules"],
  });
  const broken = pages.flatMap(linksOf).filter(({ file, anchor }) => {
    if (!existsSync(join(repository, file))) return true;
    return anchor !== undefined && !anchorsOf(file).includes(anchor);
  });
  expect(pages).toEqual(expect.arrayContaining(["docs/guides/first-agent.md", "packages/stores/file/README.md"]));
  expect(broken).toEqual([]);
});

test("the README links every page and example", () => {
  const linked = linksOf("README.md").map(({ file }) => file);
  const pages = globSync("docs/**/*.md", { cwd: repository });
  const examples = globSync("examples/*/README.md", { cwd: repository }).map(dirname);
  expect([...pages, ...examples].filter((path) => !linked.includes(path))).toEqual([]);
});

test("every file that the architecture names exists", () => {
  const jobs = /## Where each job is done(.*?)\n## /s.exec(read("docs/architecture.md"))[1];
  const named = [...jobs.matchAll(/`([^`]+\/src[^`]*)`/g)].map(([, path]) => join("packages", path));
  expect(named.filter((path) => !existsSync(join(repository, path)))).toEqual([]);
});

test("the architecture names every package", () => {
  const page = readFileSync(join(repository, "docs/architecture.md"), "utf8");
  const folders = workspacePackages().flatMap(({ folder }) => (/^(apps|packages)\//.test(folder) ? folder : []));
  expect(folders).toContain("packages/engine");
  expect(folders.filter((folder) => !page.includes(`\`${folder.replace("packages/", "")}\``))).toEqual([]);
});
