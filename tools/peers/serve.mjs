// Times round trips through `skillctl serve`, from a Node host.   node tools/peers/serve.mjs SKILLS_FOLDER [SIZE...]
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { layOut, sizes, work } from "./catalog.mjs";
import { Table } from "./table.mjs";

const SKILLCTL = fileURLToPath(new URL("../../target/release/skillctl", import.meta.url));
const ROUNDS = 1000;
const testRun = (round, lines) =>
  Array.from({ length: lines }, (_, at) => `test r${round}::case_${at} ... ok\n`).join("");

const table = new Table();
for (const size of sizes) {
  const options = ["--skills", await layOut(size), "--home", join(work, `home-${size}`), "serve"];
  const server = spawn(SKILLCTL, options, { stdio: ["pipe", "pipe", "ignore"] });
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  async function send(label, request) {
    const [line, start] = [`${JSON.stringify(request)}\n`, performance.now()];
    server.stdin.write(line);
    const { error } = JSON.parse((await replies.next()).value);
    if (error) throw new Error(error);
    if (label) table.add(label, "serve", size, performance.now() - start);
  }
  await send("", { event: "start", saver: true });
  for (let round = 0; round < ROUNDS; round++) {
    await send("a prompt", { event: "prompt", text: `why does the build of module ${round} fail in CI?` });
    await send("a step, which does almost no work", { event: "step" });
    for (const [label, lines] of [
      ["a result of 1 KB", 40],
      ["a result of 50 KB", 1900],
    ]) {
      const call = { id: `${round}-${lines}`, tool: "bash", input: { command: "cargo test" } };
      await send("a call", { event: "call", ...call });
      await send(label, { event: "result", ...call, output: testRun(round, lines) });
    }
  }
  server.stdin.end();
}
table.print("Round trip");
