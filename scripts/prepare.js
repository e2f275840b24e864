// npm runs this when it installs Reins from git, on whatever Node it has. pnpm runs it after every install.
import { execSync } from "node:child_process";

if (!process.env.npm_config_user_agent?.startsWith("pnpm")) {
  execSync(`npx -y ${process.argv[2]} run bundle`, { stdio: "inherit" });
}
