// Times the token saver beside pi-skill-orchestrator's on the same tool outputs. Run `cargo build --release` first.
//
//   node tools/peers/saver.mjs [FILE.jsonl | FILE.jsonl.gz] [--no-library]
//
// Each line of the file is a request of `skillctl compress --batch`, or a recorded session whose `events` are prompts
// and calls. With no file, each kind of output is timed. `--no-library` spares building the benchmark of the plugin.
// The peer and our plugin are each timed warm, inside their own process, with a fresh engine for each case. `skillctl`
// is timed from outside, so its figure also pays for a share of a process's start, and for JSON both ways.
import { execFileSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { stripTypeScriptTypes } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { installPeer } from "./peer.mjs";
import { Table } from "./table.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SKILLCTL = process.env.SKILLCTL ?? join(ROOT, "target/release/skillctl");
const SIZES = { "1 KB": 1e3, "50 KB": 50e3, "20 MB": 20e6 };
/** Each round goes through the cases until it has seen this many bytes. */
const ROUND_BYTES = 10e6;

const work = mkdtempSync(join(tmpdir(), "saver-"));
process.on("exit", () => rmSync(work, { recursive: true, force: true }));

const source = readFileSync(join(installPeer(), "src/token-saver.ts"), "utf8");
writeFileSync(join(work, "peer.mjs"), stripTypeScriptTypes(source));
const { TokenSaverEngine } = await import(pathToFileURL(join(work, "peer.mjs")));

const { values, positionals } = parseArgs({ options: { "no-library": { type: "boolean" } }, allowPositionals: true });
const [given] = positionals;
const bench = given && values["no-library"] ? undefined : buildBenchmark();

function buildBenchmark() {
  const build = ["bench", "-p", "skill-token-saver", "--bench", "cases", "--no-run", "--message-format=json"];
  const messages = execFileSync("cargo", build, { cwd: ROOT, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
  return jsonLines(messages).findLast((message) => message.executable).executable;
}

function jsonLines(text) {
  return text.trim().split("\n").map(JSON.parse);
}

/** The request that a line of the file is or, if it is a session, one for each call with the prompt before it. */
function requestsIn(line) {
  let task = "";
  const fromEvent = ({ type, text, tool, input, is_error, output }) => {
    if (type === "prompt") task = text;
    return type === "call" ? [{ tool, input, task, is_error, output }] : [];
  };
  return line.events?.flatMap(fromEvent) ?? [line];
}

function timed(run) {
  const start = performance.now();
  run();
  return performance.now() - start;
}

function peer({ tool, input, task, is_error, output }) {
  const engine = new TokenSaverEngine();
  engine.setQuery(task ?? "");
  return engine.compress(tool, input, output, is_error);
}

const table = new Table();

/** Adds the time of one pass through `cases` to the table, for each contender and each round. */
function time(row, column, cases, rounds) {
  const passes = Math.ceil(ROUND_BYTES / cases.reduce((sum, { output }) => sum + Buffer.byteLength(output), 0));
  const requests = Array(passes).fill(cases).flat();
  const file = join(work, "requests.jsonl");
  writeFileSync(file, requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  const peerCuts = cases.some((request) => peer(request).changed);
  for (let round = 0; round < rounds; round++) {
    if (bench) table.add(row, "library", column, Number(execFileSync(bench, [file], { encoding: "utf8" })) / passes);
    table.add(row, "pi-skill-orchestrator", column, peerCuts ? timed(() => requests.map(peer)) / passes : "no cut");
    const stdio = [openSync(file), "ignore"];
    table.add(
      row,
      "skillctl",
      column,
      timed(() => execFileSync(SKILLCTL, ["compress", "--batch"], { stdio })) / passes,
    );
    closeSync(stdio[0]);
  }
}

if (given) {
  const bytes = given.endsWith(".gz") ? gunzipSync(readFileSync(given)) : readFileSync(given);
  time("all the cases", "Time", jsonLines(bytes.toString()).flatMap(requestsIn), 9);
}
for (const [label, bytes] of given ? [] : Object.entries(SIZES)) {
  const samples = execFileSync(bench, { env: { SAMPLE_BYTES: bytes }, encoding: "utf8", maxBuffer: 1 << 30 });
  for (const request of jsonLines(samples)) time(`${request.kind}: \`${request.input.command}\``, label, [request], 3);
}
table.print("Output");
