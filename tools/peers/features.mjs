// Times each feature through the library, skillctl and MCP at four sizes of catalog, beside pi-skill-orchestrator where
// it does the same job. Run `npm ci` and `cargo build --release` first.
//
//   node tools/peers/features.mjs SKILLS_FOLDER [SIZE...]
//
// Each catalog is drawn evenly from the folder, with renamed copies where the folder is too small. Cells are medians.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ROOT } from "../../bindings/pi/test/harness.mjs";
import { installPeer } from "./peer.mjs";

const SKILLCTL = join(ROOT, "target/release/skillctl");
const PATIENCE_MS = 700;
const TYPED = ["r", "rev", "test", "dckr", "sql-t", "zq"];

const [source, ...given] = process.argv.slice(2);
if (!source) {
  console.error("usage: node tools/peers/features.mjs SKILLS_FOLDER [SIZE...]");
  process.exit(2);
}
const sizes = given.length > 0 ? given.map(Number) : [10, 161, 6560, 100_000];
const work = mkdtempSync(join(tmpdir(), "features-"));
process.on("exit", () => rmSync(work, { recursive: true, force: true }));

const jsonLines = (text) => text.trim().split("\n").map(JSON.parse);
const prompts = jsonLines(readFileSync(join(ROOT, "examples/prompts.jsonl"), "utf8")).map(({ query }) => query);
const cycle = (items, at) => items[at % items.length];
const spread = (items, at) => cycle(items, at * 7919);

async function median(run) {
  const times = [];
  for (const began = performance.now(); performance.now() - began < PATIENCE_MS; ) {
    const start = performance.now();
    await run(times.length);
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[times.length >> 1];
}

/** The median time of each of `features`, by name. */
async function medians(features) {
  const times = {};
  for (const [feature, run] of Object.entries(features)) times[feature] = await median(run);
  return times;
}

function layOut(size) {
  const files = globSync(join(source, "**/SKILL.md")).sort();
  const folder = join(work, `skills-${size}`);
  for (let at = 0; at < size; at++) {
    const copy = Math.floor(at / files.length);
    const text = readFileSync(cycle(files, Math.floor(at * Math.max(1, files.length / size))), "utf8");
    mkdirSync(join(folder, `s${at}`), { recursive: true });
    writeFileSync(join(folder, `s${at}/SKILL.md`), copy ? text.replace(/^name: *["']?/m, `$&v${copy}-`) : text);
  }
  return folder;
}

function library(env) {
  const options = { cwd: ROOT, env: { ...process.env, ...env }, encoding: "utf8" };
  return JSON.parse(execFileSync("cargo", ["bench", "-q", "--bench", "features"], options));
}

function skillctl(flags, ...args) {
  const run = spawnSync(SKILLCTL, [...flags, ...args], { cwd: work, encoding: "utf8", maxBuffer: 1 << 30 });
  if (run.status !== 0) throw new Error(run.stderr);
  return run.stdout;
}

function commandLine(flags, skills) {
  return medians({
    start: () => skillctl(flags, "group"),
    search: (at) => skillctl(flags, "search", cycle(prompts, at)),
    route: (at) => skillctl(flags, "route", cycle(prompts, at)),
    load: (at) => skillctl(flags, "load", "--", spread(skills, at).name),
    deps: (at) => skillctl(flags, "deps", "--", spread(skills, at).name),
    "profile edit": (at) => skillctl(flags, "profile", "edit", "--saver", at % 2 ? "on" : "off"),
    report: () => skillctl(flags, "report"),
    doctor: () => skillctl(flags, "doctor"),
  });
}

async function mcp(flags, skills) {
  const client = new Client({ name: "features", version: "1" });
  const transport = new StdioClientTransport({
    command: SKILLCTL,
    args: [...flags, "mcp"],
    cwd: work,
    stderr: "ignore",
  });
  const search = (at) => client.callTool({ name: "skill_search", arguments: { query: cycle(prompts, at) } });
  const load = (at) => client.callTool({ name: "skill", arguments: { name: spread(skills, at).name } });
  const start = performance.now();
  await client.connect(transport);
  await search(0);
  const times = { "start to first answer": performance.now() - start, ...(await medians({ search, load })) };
  const status = process.platform === "linux" ? readFileSync(`/proc/${transport.pid}/status`, "utf8") : "";
  await client.close();
  return { ...times, "peak memory": `${Math.round(status.match(/VmHWM:\s*(\d+)/)?.[1] / 1024)} MB` };
}

/** Node strips types only outside node_modules, so the peer's source is copied out. */
async function peer(skills, home) {
  cpSync(join(installPeer(), "src"), join(work, "peer"), { recursive: true });
  writeFileSync(join(work, "peer/package.json"), '{"type": "module"}');
  const modules = ["search", "dependencies", "skill-io", "autocomplete", "profiles", "config"];
  const its = Object.assign({}, ...(await Promise.all(modules.map((name) => import(join(work, `peer/${name}.ts`))))));
  const records = skills.map(({ name, description, path }) => ({
    name,
    description,
    filePath: path,
    modelVisible: true,
  }));
  const byName = new Map(records.map((record) => [record.name, record]));
  const store = new its.SkillProfileStore(join(home, "manager.json"), join(home, "profiles"));
  const body = (record) => its.readSkillBody(record).catch(() => "");
  return medians({
    search: (at) => its.rankSkillRecordsBySearch(records, cycle(prompts, at)),
    // Its loads follow every mention, which takes minutes in a large catalog; this is the root's own share alone.
    load: (at) => its.loadSkill(spread(records, at), byName.keys(), its.DEFAULT_CONFIG).catch(() => {}),
    deps: async (at) => its.detectDependencies(await body(spread(records, at)), "", byName.keys()),
    completion: (at) => its.buildPiSkillItems(cycle(TYPED, at), records),
    "profile edit": (at) => store.saveActiveConfig({ ...its.DEFAULT_CONFIG, tokenSaverEnabled: at % 2 === 0 }),
  });
}

function cell(value) {
  if (typeof value !== "number") return value ?? "";
  const [scale, unit] = value < 1 ? [1e3, "µs"] : value < 1000 ? [1, "ms"] : [1e-3, "s"];
  return `${Number((value * scale).toPrecision(2))} ${unit}`;
}

const rows = {};
for (const size of sizes) {
  const [folder, home] = [layOut(size), join(work, `home-${size}`)];
  const flags = ["--skills", folder, "--home", home];
  const skills = jsonLines(skillctl(flags, "list", "--json"));
  const interfaces = {
    library: library({ SKILLS: folder }),
    "pi-skill-orchestrator": await peer(skills, home),
    skillctl: await commandLine(flags, skills),
    MCP: await mcp(flags, skills),
  };
  for (const [through, times] of Object.entries(interfaces)) {
    for (const [feature, time] of Object.entries(times)) {
      rows[feature] ??= {};
      rows[feature][through] = { ...rows[feature][through], [size]: time };
    }
  }
}

console.log(`| Feature | Through | ${sizes.map((size) => size.toLocaleString("en")).join(" | ")} |`);
console.log(`|---|---|${"---:|".repeat(sizes.length)}`);
for (const [feature, interfaces] of Object.entries(rows)) {
  for (const [at, [through, times]] of Object.entries(interfaces).entries()) {
    console.log(`| ${at ? "" : feature} | ${through} | ${sizes.map((size) => cell(times[size])).join(" | ")} |`);
  }
}
console.log("\n| In a conversation with 161 skills | Library |\n|---|---:|");
for (const [feature, time] of Object.entries(library({ SKILLS: layOut(161), CONVERSATION: "1" }))) {
  console.log(`| ${feature} | ${cell(time)} |`);
}
