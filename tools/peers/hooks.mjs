// Times `skillctl hook` as a whole process with a warm cache, beside `node -e 0`, the least that a script hook costs.
//
//   node tools/peers/hooks.mjs SKILLS_FOLDER 10 161 6560
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { layOut, sizes, work } from "./catalog.mjs";
import { Table } from "./table.mjs";

const SKILLCTL = process.env.SKILLCTL ?? fileURLToPath(new URL("../../target/release/skillctl", import.meta.url));
const ROUNDS = 41;
const table = new Table();

for (const size of sizes) {
  const [skills, HOME] = [await layOut(size), join(work, `home-${size}`)];
  const cwd = join(HOME, "project");
  for (const folder of ["project/.git", ".pi/agent", ".claude", ".agents"]) {
    mkdirSync(join(HOME, folder), { recursive: true });
  }
  for (const host of [".claude", ".agents"]) symlinkSync(skills, join(HOME, host, "skills"));
  const run = (program, args, input) => {
    const start = performance.now();
    const { stdout, status } = spawnSync(program, args, {
      cwd,
      env: { HOME },
      input,
      encoding: "utf8",
      maxBuffer: 1e9,
    });
    if (status !== 0) throw new Error(`${program} ${args.join(" ")} ended with ${status}`);
    return { stdout, time: performance.now() - start };
  };

  const listed = run(SKILLCTL, ["--host", "codex", "list", "--json"]).stdout.trim().split("\n");
  const { name, description, path } = listed.map((line) => JSON.parse(line)).find((skill) => !skill.manual);
  writeFileSync(join(HOME, ".pi/agent/skill-cue.json"), JSON.stringify({ gates: { [name]: { tools: ["write"] } } }));
  const shell = (command, tool_response) => ({ tool_name: "Bash", tool_input: { command }, tool_response });
  // Each event has a text that its answer must hold, so that a hook that fails cannot look fast.
  const events = [
    ["Prompt with a cue", "UserPromptSubmit", { prompt: description }, /additionalContext/],
    ["Call that no gate concerns", "PreToolUse", shell("ls"), /^$/],
    ["Call that a gate blocks", "PreToolUse", shell("echo > file"), /"deny"/],
    ["Result of no interest", "PostToolUse", shell("ls", "a file\n".repeat(1000)), /^$/],
    ["Result that loads a skill", "PostToolUse", shell(`cat ${path}`, readFileSync(path, "utf8")), /^$|requires/],
  ];
  for (let round = -2; round < ROUNDS; round++) {
    const add = (...cell) => round >= 0 && table.add(...cell);
    for (const [label, hook_event_name, fields, expected] of events) {
      for (const host of ["claude-code", "codex"]) {
        const event = JSON.stringify({ session_id: `${host} ${round}`, cwd, hook_event_name, ...fields });
        const { stdout, time } = run(SKILLCTL, ["hook", host], event);
        if (!expected.test(stdout)) throw new Error(`${label}: unexpected answer ${stdout}`);
        add(label, host, size, time);
      }
    }
    add("An empty script", "`node -e 0`", size, run(process.execPath, ["-e", "0"]).time);
  }
}
table.print("Hook");
