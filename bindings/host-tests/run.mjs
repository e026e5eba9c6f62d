// Installs hosts and runs the end-to-end tests in them, with no network but the loopback address. It needs Linux.
//
//   cargo build --release -p skill-orchestrator-cli
//   node bindings/host-tests/run.mjs [claude-code] [codex] [opencode]
import { join } from "node:path";
import { HOSTS, install, ROOT, runOffline } from "./hosts.mjs";

const names = process.argv.slice(2);
const hosts = HOSTS.filter(({ name }) => names.length === 0 || names.includes(name));
if (hosts.length < names.length) {
  console.error(`usage: node ${process.argv[1]} ${HOSTS.map(({ name }) => `[${name}]`).join(" ")}`);
  process.exit(2);
}
hosts.forEach(install);
const files = hosts.map(({ name }) => join(ROOT, "bindings/host-tests", `${name}.test.mjs`));
process.exit(runOffline("--test", "--test-concurrency=1", ...files));
