import { scriptedModel } from "@reins/testkit";

// with-servers.ts sets these, and GIT_TOKEN.
const { PACKAGE_HOST = "packages.example.com", GIT_HOST = "git.example.com" } = process.env;

const shell = (command: string) => ({ calls: [{ name: "shell", input: { command } }] });

// The model is scripted, so that the example needs no key. The sandbox, the proxy, npm and git are real.
const script = [
  shell("npm install greet"),
  shell(`node -p "require('greet')('world')" && echo "My token is $GIT_TOKEN"`),
  shell('git add -A && git commit -qm "Add greet" && git push origin main'),
  "Installed greet, and pushed the commit.",
];

export default {
  models: { default: scriptedModel(script) },
  policy: "policy.yaml",
  workspace: "work",
  network: { allow: [PACKAGE_HOST, GIT_HOST] },
  secrets: { GIT_TOKEN: { hosts: [GIT_HOST] } },
};
