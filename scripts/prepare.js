// npm runs this when it installs Reins from git, on whatever Node it has. pnpm runs it after every install.
import { execSync } from "node:child_process";
import { rmSync } from "node:fs";

if (!process.env.npm_config_user_agent?.startsWith("pnpm")) {
  const pnpm = (args) => execSync(`npx -y ${process.argv[2]} ${args}`, { stdio: "inherit" });
  // The bundle leaves out Temporal's and Modal's SDKs, so they need not be downloaded to make it.
  pnpm('install --filter "!@reins/compute-temporal" --filter "!@reins/modal-kit"');
  pnpm("--config.verify-deps-before-run=false run bundle");
  pnpm("--config.verify-deps-before-run=false exec node scripts/bundle-types.ts");
  // In a checkout, pnpm would otherwise take that partial install for a whole one.
  rmSync("node_modules/.pnpm-workspace-state-v1.json", { force: true });
}
