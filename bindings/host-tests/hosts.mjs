// The hosts under test: their packages, and how each is pointed at a scripted model and kept off the network.
import { execFileSync, spawnSync } from "node:child_process";
import { globSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url)).replace(/\/$/, "");
/** Each host is hundreds of megabytes, so it is installed apart from the project's own packages. */
const folderOf = (name) => join(ROOT, "target/hosts", name);
const KEY = "made-up-key";

export const CLAUDE_CODE = {
  name: "claude-code",
  folder: folderOf("claude-code"),
  packages: ["@anthropic-ai/claude-code@2.1.358"],
  prepare: (_box, url) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_AUTOUPDATER: "1",
  }),
  connect: [["claude", "plugin", "install", "skill-orchestrator", "--marketplace", ROOT]],
  command: (prompt, more) => ["claude", "-p", prompt, "--permission-mode", "acceptEdits", ...more],
  resume: ["--continue"],
};

const CODEX_PACKAGE = "@openai/codex@0.177.4";

export const CODEX = {
  name: "codex",
  folder: folderOf("codex"),
  packages: [CODEX_PACKAGE],
  prepare(box, url) {
    box.write({
      ".codex/config.toml": `model = "gpt-5.5"
model_provider = "scripted"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
`,
    });
    return { SCRIPTED_KEY: KEY };
  },
  connect: [
    ["codex", "plugin", "marketplace", "add", ROOT],
    ["codex", "plugin", "add", "skill-orchestrator@skill-orchestrator"],
  ],
  // A user reviews a plugin's hooks in the terminal. Codex offers this flag for automation that has vetted them.
  command: (prompt, more) => ["codex", "exec", "--dangerously-bypass-hook-trust", ...more, prompt],
  resume: ["resume", "--last"],
};

export const OPENCODE = {
  name: "opencode",
  folder: folderOf("opencode"),
  // OpenCode needs `rg`, and would download it. Codex's package has a copy.
  packages: ["opencode-ai@1.19.5", "@opencode-ai/plugin@1.19.6", CODEX_PACKAGE],
  prepare(box, url) {
    const models = { model: { limit: { context: 200_000, output: 8000 } } };
    const scripted = { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${url}/v1`, apiKey: KEY }, models };
    const dependencies = { "@opencode-ai/plugin": "1.19.6" };
    box.write({
      ".config/opencode/opencode.json": { provider: { scripted }, model: "scripted/model", share: "disabled" },
      // With any plugin, OpenCode installs this package at its start unless it finds it there.
      ".config/opencode/package.json": { dependencies },
      ".config/opencode/package-lock.json": { packages: { "": { dependencies } } },
    });
    mkdirSync(join(box.home, ".config/opencode/node_modules"));
    const [rg] = globSync(join(this.folder, "node_modules/@openai/codex-*/vendor/**/rg"));
    symlinkSync(rg, join(box.home, "bin/rg"));
    return { OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_LSP_DOWNLOAD: "1" };
  },
  connect: [["opencode", "plugin", join(ROOT, "bindings/opencode"), "--global"]],
  command: (prompt, more) => ["opencode", "run", ...more, prompt],
  resume: ["--continue"],
};

export const HOSTS = [CLAUDE_CODE, CODEX, OPENCODE];

/** Installs a host, or any other `packages`, in its `folder`. */
export function install({ folder, packages }) {
  mkdirSync(folder, { recursive: true });
  const options = ["--prefix", folder, "--no-audit", "--no-fund", "--prefer-offline", "--save-exact"];
  execFileSync("npm", ["install", ...options, ...packages], { stdio: ["ignore", 2, 2] });
}

/** Runs Node in a network of its own, which has only the loopback address. Returns its exit code. */
export function runOffline(...args) {
  const isolated = process.getuid() === 0 ? ["--net"] : ["--net", "--map-root-user"];
  const script = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';
  const command = [...isolated, "sh", "-c", script, "sh", process.execPath, ...args];
  return spawnSync("unshare", command, { stdio: "inherit" }).status ?? 1;
}
