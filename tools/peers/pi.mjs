// Times the extension in the real Pi, beside Pi alone and pi-skill-orchestrator. Run `npm run build` first.
//
//   node tools/peers/pi.mjs SKILLS_FOLDER [SIZE...]
//
// The setups take turns. An extension's time is from the handler of one loaded before it to that of one loaded after.
import { appendFileSync, globSync, readFileSync, rmSync } from "node:fs";
import { otherExtension, profile } from "../../bindings/pi/test/fixtures.mjs";
import { call, ROOT, sandbox } from "../../bindings/pi/test/harness.mjs";
import { layOut, sizes } from "./catalog.mjs";
import { installPeer } from "./peer.mjs";
import { Table } from "./table.mjs";

const PROMPTS = [
  "write a helm chart for this service",
  "why does the checkout test fail on CI?",
  "profile this slow python script",
  "turn these notes into slides",
  "thanks, that is all",
];
const PROMPT = ["input", "before_agent_start"];
/** Every event from a tool's call to the answer after its result. */
const STEP = ["tool_call", "tool_result", "message_start", "message_end", "turn_end", "before_provider_request"];
const RESULTS = { "1 KB": 1e3, "50 KB": 50e3 };
const TURNS = 2000;
/** With more skills than this there is one round. */
const FEW_SKILLS = 1000;
const ROUNDS = 3;

/** Runs `measure` in a new sandbox that has the skills and `extensions`. */
async function inSandbox(folder, extensions, measure) {
  const files = profile({ tokenSaverEnabled: true });
  // The peer looks only in the default agent folder.
  const copies = Object.entries(files).map(([name, contents]) => [`home/.pi/${name}`, contents]);
  const options = { files: { ...files, ...Object.fromEntries(copies) }, settings: { skills: [folder] } };
  const pi = await sandbox({ after() {} }, options);
  pi.extensions = extensions;
  try {
    await measure(pi);
  } finally {
    pi.dispose();
  }
}

async function timeWhole(pi, record) {
  for (const start of ["first", "later"]) {
    const [started, from] = [performance.now(), pi.model.requests.length];
    await pi.print(PROMPTS[0]);
    record(`${start} start, to a request`, pi.model.requests[from].arrived - started);
  }
}

/** Pi loads extensions, and runs an event's handlers, in order. So one on each side of ours can time it. */
function bracket(pi) {
  const events = JSON.stringify(["session_start", ...PROMPT, ...STEP]);
  const atEach = (action) => `const at = ${action}; at("load"); for (const e of ${events}) pi.on(e, () => void at(e));`;
  const tool = `pi.registerTool({ name: "bash", label: "", description: "", parameters: { type: "object" },
    execute: async (id, { bytes }) => ({ content: [{ type: "text", text: Array.from({ length: bytes / 32 },
      (_, n) => "test " + id + "::case_" + (1e7 + n) + " ... ok\\n").join("") + "test result: ok." }] }) });`;
  pi.extensions = [otherExtension(pi, atEach("() => globalThis.entered = performance.now()")), ...pi.extensions];
  const log = atEach("(e) => times.push([e, performance.now() - globalThis.entered])");
  const report = `pi.on("session_shutdown", () => console.error(JSON.stringify(times)));`;
  pi.extensions.push(otherExtension(pi, `const times = []; ${log} ${report} ${tool}`));
}

/** Runs `prompts`, each with a tool result of `bytes`. For each, the hooks' time before the call and from it. */
async function turns(pi, prompts, bytes, args) {
  for (const _ of prompts) pi.model.script(call("bash", { command: "cargo test", bytes }), "done");
  const events = JSON.parse((await pi.print(prompts, args)).stderr.trim().split("\n").at(-1));
  const all = [{ prompt: 0, step: 0 }];
  let hasCalled = false;
  for (const [event, time] of events) {
    if (event === "input" && hasCalled) all.push({ prompt: 0, step: 0 });
    hasCalled = event === "tool_call" || (hasCalled && event !== "input");
    all.at(-1)[hasCalled ? "step" : "prompt"] += time;
  }
  return all;
}

/** Makes the latest session `TURNS` turns long, by repeating its last turn. */
function lengthen(pi) {
  const file = pi.path(globSync("agent/sessions/*/*.jsonl", { cwd: pi.root }).sort().at(-1));
  const entries = readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);
  const turn = entries.slice(entries.findLastIndex(({ message }) => message?.role === "user"));
  const copies = Array(TURNS).fill(turn).flat();
  const chained = (entry, at) => ({ ...entry, id: `e${at}`, parentId: at ? `e${at - 1}` : entries.at(-1).id });
  appendFileSync(file, copies.map((entry, at) => `${JSON.stringify(chained(entry, at))}\n`).join(""));
}

async function timeHooks(pi, record, size) {
  bracket(pi);
  // This run is for Pi to compile the two timers.
  await turns(pi, PROMPTS.slice(0, 1), 0);
  rmSync(pi.path("agent/cache"), { recursive: true, force: true });
  record("first start, in hooks", (await turns(pi, PROMPTS.slice(0, 1), 0))[0].prompt);
  for (const [label, bytes] of Object.entries(RESULTS)) {
    const [first, ...later] = await turns(pi, PROMPTS, bytes);
    record("later start, in hooks", first.prompt);
    for (const { prompt, step } of later) {
      record("a prompt", prompt);
      record(`a tool call with a ${label} result`, step);
    }
  }
  if (size !== 161) return;
  await turns(pi, PROMPTS.slice(0, 2), RESULTS["1 KB"]);
  lengthen(pi);
  const [resumed, ...later] = await turns(pi, PROMPTS, RESULTS["1 KB"], ["--continue"]);
  record("resuming 2,000 turns", resumed.prompt);
  for (const { prompt, step } of later) record("a prompt and a call after those", prompt + step);
  record("a tool call with a 20 MB result", (await turns(pi, PROMPTS.slice(0, 1), 20e6))[0].step);
}

/** From Enter until tmux shows the screen, which is looked at about every 15 ms. */
async function timeManager(pi, record) {
  const terminal = pi.terminal();
  await terminal.shows(/script/);
  terminal.submit("hello");
  // Pi leaves a prompt in the editor until it has started up.
  await terminal.waitFor((screen) => /^ ok/m.test(screen) || terminal.press("Enter"), "an answer");
  const started = performance.now();
  terminal.submit("/skill-manager");
  const opened = await terminal.shows(/Groups/i).catch(() => false);
  record("opening the manager", opened ? performance.now() - started : "over 60 s");
}

const setups = { "Pi alone": [], "pi-skill-orchestrator": [installPeer()], ours: [ROOT] };
const table = new Table();
for (const size of sizes) {
  const folder = await layOut(size);
  for (let round = 0; round < (size > FEW_SKILLS ? 1 : ROUNDS); round++) {
    for (const [setup, extensions] of Object.entries(setups)) {
      const record = (row, time) => table.add(row, setup, size, time);
      for (const measure of extensions.length > 0 ? [timeHooks, timeWhole, timeManager] : [timeWhole]) {
        await inSandbox(folder, extensions, (pi) => measure(pi, record, size));
      }
    }
  }
}
table.print("In Pi");
