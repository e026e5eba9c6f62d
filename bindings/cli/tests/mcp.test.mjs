// `skillctl mcp` with real clients: the official TypeScript one, and Pi. Run `cargo build --release` first.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { call, ROOT, sandbox } from "../../pi/test/harness.mjs";

const server = (box) => ({
  command: process.env.SKILLCTL ?? join(ROOT, "target/release/skillctl"),
  args: ["--skills", join(ROOT, "examples/skills"), "--skills", box.path("project"), "--home", box.path("home"), "mcp"],
});

/** Make the client before the sandbox, so that the server has stopped writing its cache when the folder is removed. */
function clientOf(t) {
  const client = new Client({ name: "test", version: "1" });
  t.after(() => client.close());
  return client;
}

async function connect(t) {
  const client = clientOf(t);
  const box = await sandbox(t);
  await client.connect(new StdioClientTransport({ ...server(box), cwd: box.path("project") }));
  const ask = async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return isError ? `error: ${content[0].text}` : content[0].text;
  };
  return { box, client, ask };
}

test("the official client searches, and gets a whole skill every time", async (t) => {
  const { client, ask } = await connect(t);
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map(({ name }) => name),
    ["skill_search", "skill"],
  );
  assert.match(client.getInstructions(), /skill_search/);
  assert.match(await ask("skill_search", { query: "slow SQL query", limit: 1 }), /\n- sql-tuning: [^\n]+$/);

  const bundle = await ask("skill", { name: "ci-triage" });
  assert.match(bundle, /# Root cause.*# CI triage/s);
  assert.equal(await ask("skill", { name: "ci-triage" }), bundle);
});

test("a bad call gets an error, and the server goes on", async (t) => {
  const { client, ask } = await connect(t);
  assert.match(await ask("skill", {}), /^error: Invalid arguments.*name/);
  assert.match(await ask("skill", { name: "deploy-production" }), /^error: No skill/);
  await assert.rejects(ask("nope", {}), { code: -32602 });
  await assert.rejects(ask("skill_search", { query: "half a pair \ud83d" }), { code: -32700 });
  assert.deepEqual(await client.ping(), {});
});

test("added, rewritten and deleted skills are noticed without a restart", async (t) => {
  const { box, ask } = await connect(t);
  const save = (description) =>
    box.write({ "project/bees/SKILL.md": `---\ndescription: ${description}\n---\nSmoke first.` });
  const search = () => ask("skill_search", { query: "inspect a beehive" });
  assert.doesNotMatch(await search(), /- bees/);
  save("Inspect a beehive");
  assert.match(await search(), /- bees: Inspect a beehive/);
  save("Open and inspect a beehive");
  assert.match(await search(), /- bees: Open and/);
  rmSync(box.path("project/bees"), { recursive: true });
  assert.doesNotMatch(await search(), /- bees/);
});

test("Pi finds and loads a skill through it", async (t) => {
  const pi = await sandbox(t);
  pi.extensions = [];
  pi.write({ "agent/mcp.json": { mcpServers: { skills: { ...server(pi), exposure: "direct" } } } });
  pi.model.script(
    call("mcp__skills__skill_search", { query: "why is CI red?" }),
    call("mcp__skills__skill", { name: "ci-triage" }),
  );
  await pi.print("fix the build");
  const [, searched, loaded] = pi.model.requests;
  assert.match(searched.last, /- ci-triage: /);
  assert.match(loaded.last, /# Root cause.*# CI triage/s);
});

test("the instructions fit what Claude Code shows, however many skills are pinned", async (t) => {
  for (const count of [12, 400]) {
    const client = clientOf(t);
    const box = await sandbox(t);
    const names = Array.from({ length: count }, (_, at) => `pinned-${at}`);
    for (const name of names)
      box.write({ [`project/${name}/SKILL.md`]: `---\ndescription: ${"Words. ".repeat(99)}\n---\nx` });
    const { command, args } = server(box);
    execFileSync(command, [...args.slice(0, -1), "pin", ...names]);
    await client.connect(new StdioClientTransport({ command, args }));
    const text = client.getInstructions();
    assert.ok(text.length > 1800 && text.length <= 2048, text);
    if (count === 12) assert.ok(names.every((name) => text.includes(`- ${name}: Words.`)));
    else assert.match(text, /\n- pinned-\d+$/);
  }
});
