// Times the token saver beside pi-skill-orchestrator's on the same tool outputs. Run `cargo build --release` first.
//
//   node tools/peers/saver.mjs CASES.jsonl
//
// Each line of the file is a request of `skillctl compress --batch`. The peer and our plugin are each timed warm, inside
// their own process, with a fresh engine for each case. `skillctl` is timed from outside, so its figure also pays for
// starting a process, a conversation for each case, and JSON both ways.
import { execFileSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { stripTypeScriptTypes } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { installPeer, PEER } from "./peer.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SKILLCTL = process.env.SKILLCTL ?? join(ROOT, "target/release/skillctl");
const ROUNDS = 7;
/** Each round goes through the cases until it has seen this many bytes. */
const ROUND_BYTES = 20e6;

const [file] = process.argv.slice(2);
if (!file) {
  console.error("usage: node tools/peers/saver.mjs CASES.jsonl");
  process.exit(2);
}
const work = mkdtempSync(join(tmpdir(), "saver-"));
process.on("exit", () => rmSync(work, { recursive: true, force: true }));

const cases = readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);
const bytesOf = (requests) => requests.reduce((sum, { output }) => sum + Buffer.byteLength(output), 0);
const requests = Array.from({ length: Math.ceil(ROUND_BYTES / bytesOf(cases)) }, () => cases)
  .flat()
  .map(({ tool, input, task, is_error, output }) => ({ tool, input, task, is_error, output }));
const requestsFile = join(work, "requests.jsonl");
writeFileSync(requestsFile, requests.map((request) => `${JSON.stringify(request)}\n`).join(""));

const source = readFileSync(join(installPeer(), "src/token-saver.ts"), "utf8");
writeFileSync(join(work, "peer.mjs"), stripTypeScriptTypes(source));
const { TokenSaverEngine } = await import(pathToFileURL(join(work, "peer.mjs")));

const build = ["bench", "-p", "skill-token-saver", "--bench", "cases", "--no-run", "--message-format=json"];
const bench = execFileSync("cargo", build, { cwd: ROOT, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] })
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .findLast((message) => message.executable).executable;

const timed = (run) => () => {
  const start = performance.now();
  run();
  return performance.now() - start;
};

/** Each goes through the requests once and returns its milliseconds. */
const contenders = {
  "token-saver, in process": () => Number(execFileSync(bench, [requestsFile], { encoding: "utf8" })),
  "skillctl compress --batch": timed(() => {
    const input = openSync(requestsFile);
    execFileSync(SKILLCTL, ["--skills", work, "--home", work, "compress", "--batch"], { stdio: [input, "ignore"] });
    closeSync(input);
  }),
  [`${PEER}, in process`]: timed(() => {
    for (const { tool, input, task, is_error, output } of requests) {
      const engine = new TokenSaverEngine();
      engine.setQuery(task ?? "");
      engine.compress(tool, input, output, is_error);
    }
  }),
};

const best = {};
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, run] of Object.entries(contenders)) {
    best[name] = Math.min(best[name] ?? Infinity, run());
  }
}
console.log(`| Best of ${ROUNDS} rounds | MB/s |\n|---|---|`);
for (const [name, ms] of Object.entries(best))
  console.log(`| ${name} | ${(bytesOf(requests) / ms / 1000).toFixed(0)} |`);
