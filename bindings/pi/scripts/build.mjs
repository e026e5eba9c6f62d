// Builds the addon with cargo and puts it where the extension looks, with the licences of the crates in it.
// Arguments replace cargo's `--release`.
import { spawnSync } from "node:child_process";
import { copyFileSync, renameSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { notices } from "./notices.mjs";

const CRATE = "skill-orchestrator-pi";
const folder = fileURLToPath(new URL("..", import.meta.url));
const addon = `${folder}addon.${process.platform}-${process.arch}.node`;

function fail(reason) {
  console.error(`skill-orchestrator: ${reason}`);
  process.exit(1);
}

const options = process.argv.length > 2 ? process.argv.slice(2) : ["--release", "--locked"];
const cargo = spawnSync("cargo", ["build", "-p", CRATE, "--message-format=json-render-diagnostics", ...options], {
  cwd: folder,
  encoding: "utf8",
  stdio: ["ignore", "pipe", "inherit"],
  maxBuffer: Number.POSITIVE_INFINITY,
});
if (cargo.error?.code === "ENOENT") {
  fail("cargo was not found. Building from source needs Rust (https://rustup.rs); the packed tarball does not.");
}
if (cargo.status !== 0) fail(cargo.error?.message ?? "cargo could not build the addon; see its message above.");

const messages = cargo.stdout
  .split("\n")
  .filter((line) => line.startsWith("{"))
  .map((line) => JSON.parse(line));
const library = messages
  .findLast((message) => message.target?.kind.includes("cdylib"))
  .filenames.find((file) => /\.(so|dylib|dll)$/.test(file));

// Writing over a loaded library would crash a Pi that is running.
copyFileSync(library, `${addon}.new`);
renameSync(`${addon}.new`, addon);

const others = messages.filter((message) => message.manifest_path && !message.package_id.startsWith("path+"));
writeFileSync(`${folder}THIRD-PARTY-NOTICES.txt`, notices(others.map((message) => message.manifest_path)));
