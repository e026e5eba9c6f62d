// The extension that the scripts here are timed beside.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const NAME = "pi-skill-orchestrator";
const VERSION = "0.1.26";
export const PEER = `${NAME} ${VERSION}`;

/** Installs it apart from the project's own packages, and returns its folder. */
export function installPeer() {
  const prefix = fileURLToPath(new URL("../../node_modules/.cache/peer", import.meta.url));
  const options = ["--prefix", prefix, "--ignore-scripts", "--legacy-peer-deps", "--silent"];
  execFileSync("npm", ["install", ...options, `${NAME}@${VERSION}`]);
  return join(prefix, "node_modules", NAME);
}
