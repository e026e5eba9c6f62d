// Times each feature through the library, skillctl and MCP at four sizes of catalog, beside pi-skill-orchestrator where
// it does the same job. Run `npm ci` and `cargo build --release` first.
//
//   node tools/peers/features.mjs SKILLS_FOLDER [SIZE...]
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ROOT } from "../../bindings/pi/test/harness.mjs";
import { layOut, sizes, work } from "./catalog.mjs";
import { installPeer } from "./peer.mjs";
import { middle, Table } from "./table.mjs";

const SKILLCTL = join(ROOT, "target/release/skillctl");
const PATIENCE_MS = 700;
const TYPED = ["r", "rev", "test", "dckr", "sql-t", "zq"];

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
  return middle(times);
}

/** The median time of each of `features`, by name. */
async function medians(features) {
  const times = {};
  for (const [feature, run] of Object.entries(features)) times[feature] = await median(run);
  return times;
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

function commandLine(flags, skills, home) {
  return medians({
    "first start, to an answer": (at) => {
      rmSync(join(home, "cache"), { recursive: true, force: true });
      skillctl(flags, "route", cycle(prompts, at));
    },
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
  const times = { "later start, to an answer": performance.now() - start, ...(await medians({ search, load })) };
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

const [features, conversations] = [new Table(), new Table()];
for (const size of sizes) {
  const [folder, home] = [await layOut(size), join(work, `home-${size}`)];
  const flags = ["--skills", folder, "--home", home];
  const skills = jsonLines(skillctl(flags, "list", "--json"));
  const interfaces = {
    library: library({ SKILLS: folder }),
    "pi-skill-orchestrator": await peer(skills, home),
    skillctl: await commandLine(flags, skills, home),
    MCP: await mcp(flags, skills),
  };
  for (const [through, times] of Object.entries(interfaces)) {
    for (const [feature, time] of Object.entries(times)) features.add(feature, through, size, time);
  }
}
features.print("Feature");
for (const [feature, time] of Object.entries(library({ SKILLS: await layOut(161), CONVERSATION: "1" }))) {
  conversations.add(feature, "library", "Time", time);
}
conversations.print("In a conversation with 161 skills");
