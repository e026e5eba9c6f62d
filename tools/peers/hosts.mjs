// Counts the tokens of each real host's first request, with and without us. It needs Linux, like the hosts' tests.
//
//   node tools/peers/hosts.mjs SKILLS_FOLDER
import { appendFileSync, cpSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { CLAUDE_CODE, CODEX, HOSTS, install, OPENCODE, ROOT, runOffline } from "../../bindings/host-tests/hosts.mjs";
import { sandbox } from "../../bindings/host-tests/sandbox.mjs";

const TOKENIZER = { folder: join(ROOT, "target/hosts/tokenizer"), packages: ["gpt-tokenizer@3.4.0"] };
const [script, skills, isOffline] = process.argv.slice(1);
if (!skills) {
  console.error(`usage: node ${script} SKILLS_FOLDER`);
  process.exit(2);
}
if (!isOffline) {
  [...HOSTS, TOKENIZER].forEach(install);
  process.exit(runOffline(script, resolve(skills), "offline"));
}
const { countTokens } = createRequire(`${TOKENIZER.folder}/`)("gpt-tokenizer/encoding/o200k_base");

const withoutList = (box) =>
  appendFileSync(join(box.home, ".codex/config.toml"), "[skills]\ninclude_instructions = false\n");
const SETUPS = [
  { label: "Claude Code, 1M window", host: CLAUDE_CODE, folder: ".claude" },
  {
    label: "Claude Code, 200K window",
    host: CLAUDE_CODE,
    folder: ".claude",
    env: { CLAUDE_CODE_DISABLE_1M_CONTEXT: "1" },
  },
  { label: "Codex", host: CODEX, folder: ".agents" },
  { label: "Codex, with its list off", host: CODEX, folder: ".agents", configure: withoutList },
  { label: "OpenCode", host: OPENCODE, folder: ".agents" },
];

console.log("| Host | No skills | With the skills | With the skills and us |\n|---|---:|---:|---:|");
for (const { label, host, folder, env, configure } of SETUPS) {
  let cleanUp;
  const box = await sandbox({ after: (work) => (cleanUp = work) }, host);
  Object.assign(box.env, env);
  const tokens = async () => {
    const [{ all, body }] = await box.say("hello");
    const tools = body.tools.filter((tool) => !tool.defer_loading);
    return countTokens(all + JSON.stringify(tools)).toLocaleString("en");
  };
  const cells = [await tokens()];
  cpSync(skills, join(box.home, folder, "skills"), { recursive: true });
  cells.push(await tokens());
  await box.connect();
  configure?.(box);
  console.log(`| ${[label, ...cells, await tokens()].join(" | ")} |`);
  cleanUp();
}
