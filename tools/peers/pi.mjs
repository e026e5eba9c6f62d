// Times the extension in the real Pi, beside Pi alone and pi-skill-orchestrator. Run `npm run build` first.
//
//   node tools/peers/pi.mjs SKILLS_FOLDER [ROUNDS]
//
// The setups take turns, after one round that only fills the caches. Each cell is best / median, in milliseconds.
// A first start is the first in its folder; a later one can begin indexing while Pi is still loading.
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { otherExtension, profile } from "../../bindings/pi/test/fixtures.mjs";
import { call, ROOT, sandbox } from "../../bindings/pi/test/harness.mjs";
import { installPeer, PEER } from "./peer.mjs";

const PROMPTS = [
  "write a helm chart for this service",
  "why does the checkout test fail on CI?",
  "profile this slow python script",
  "turn these notes into slides",
  "thanks, that is all",
];
/** What an extension does before the first request. */
const START = ["load", "session_start", "input", "before_agent_start"];
/** The events that are timed after that, by the row that they add up in. */
const HOOKS = {
  "hooks, prompt": ["input", "before_agent_start"],
  "hooks, request": ["before_provider_request"],
  "hooks, tool call": ["tool_call"],
  "hooks, 40 KB result": ["tool_result"],
};

const [folder, rounds = "9"] = process.argv.slice(2);
if (!folder) {
  console.error("usage: node tools/peers/pi.mjs SKILLS_FOLDER [ROUNDS]");
  process.exit(2);
}

/** Runs `measure` in a new sandbox that has the skills and `extensions`. */
async function inSandbox(extensions, files, measure) {
  // The peer looks only in the default agent folder.
  const copies = Object.entries(files).map(([name, contents]) => [`home/.pi/${name}`, contents]);
  const options = { files: { ...files, ...Object.fromEntries(copies) }, settings: { skills: [resolve(folder)] } };
  const pi = await sandbox({ after() {} }, options);
  pi.extensions = extensions;
  try {
    await measure(pi);
  } finally {
    pi.dispose();
  }
}

async function timeStart(pi, record) {
  let started = performance.now();
  await pi.print(PROMPTS[0]);
  record("first start, to first request", pi.model.requests.pop().arrived - started);
  started = performance.now();
  await pi.print(PROMPTS);
  const arrivals = pi.model.requests.map(({ arrived }) => arrived);
  record("later start, to first request", arrivals[0] - started);
  for (const [at, arrived] of arrivals.slice(1).entries()) record("prompt to prompt", arrived - arrivals[at]);
}

/** Pi loads extensions, and runs an event's handlers, in order. So one on each side of ours can time it. */
function bracket(pi) {
  const events = JSON.stringify(["session_start", ...Object.values(HOOKS).flat()]);
  const atEach = (action) => `const at = ${action}; at("load"); for (const e of ${events}) pi.on(e, () => void at(e));`;
  pi.extensions = [otherExtension(pi, atEach("() => globalThis.entered = performance.now()")), ...pi.extensions];
  const log = atEach("(e) => (times[e] ??= []).push(performance.now() - globalThis.entered)");
  const report = `pi.on("session_shutdown", () => console.error(JSON.stringify(times)));`;
  pi.extensions.push(otherExtension(pi, `const times = {}; ${log} ${report}`));
}

async function timeHooks(pi, record) {
  const run = async (prompts) => JSON.parse((await pi.print(prompts)).stderr);
  const sum = (times, events, at) => events.reduce((total, event) => total + times[event][at], 0);
  bracket(pi);
  // This run is for Pi to compile the two timers.
  await run(PROMPTS[0]);
  rmSync(pi.path("agent/cache"), { recursive: true, force: true });
  record("first start, within the extension", sum(await run(PROMPTS[0]), START, 0));

  for (const at of PROMPTS.keys()) {
    const command = `seq -f 'test suite${at}::case_%g ... ok' 1400; echo 'test result: ok. 1400 passed; 0 failed'`;
    pi.model.script(call("bash", { command }), "done");
  }
  const times = await run(PROMPTS);
  record("later start, within the extension", sum(times, START, 0));
  for (const [row, events] of Object.entries(HOOKS)) {
    for (let at = 1; at < times[events[0]].length; at++) record(row, sum(times, events, at));
  }
}

/** From Enter until tmux shows the screen, which is looked at about every 15 ms. Past a minute, it is Infinity. */
async function timeManager(pi, record) {
  const terminal = pi.terminal();
  await terminal.shows(/script/);
  terminal.submit("hello");
  // Pi leaves a prompt in the editor until it has started up.
  await terminal.waitFor((screen) => /^ ok/m.test(screen) || terminal.press("Enter"), "an answer");
  const started = performance.now();
  terminal.submit("/skill-manager");
  const opened = await terminal.shows(/Groups/i).catch(() => false);
  record("manager opens", opened ? performance.now() - started : Number.POSITIVE_INFINITY);
}

const setups = { "Pi alone": [], [PEER]: [installPeer()], "skill-orchestrator": [ROOT] };
const saverOn = profile({ tokenSaverEnabled: true });
const samples = {};
for (let round = 0; round <= Number(rounds); round++) {
  for (const [setup, extensions] of Object.entries(setups)) {
    const record = (row, milliseconds) => {
      samples[row] ??= {};
      samples[row][setup] ??= [];
      if (round > 0) samples[row][setup].push(milliseconds);
    };
    await inSandbox(extensions, {}, (pi) => timeStart(pi, record));
    if (extensions.length === 0) continue;
    await inSandbox(extensions, saverOn, (pi) => timeHooks(pi, record));
    await inSandbox(extensions, {}, (pi) => timeManager(pi, record));
  }
}

function cell(values) {
  if (!values) return "";
  const sorted = values.toSorted((a, b) => a - b);
  return [sorted[0], sorted[sorted.length >> 1]].map((ms) => ms.toFixed(ms < 10 ? 2 : 0)).join(" / ");
}

const names = Object.keys(setups);
console.log(`| | ${names.join(" | ")} |\n|---|${"---:|".repeat(names.length)}`);
for (const [row, bySetup] of Object.entries(samples)) {
  console.log(`| ${row} | ${names.map((name) => cell(bySetup[name])).join(" | ")} |`);
}
