/** A `skillctl serve` process. `docs/serve.md` describes its requests and replies. */
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

export interface Reply {
  system?: string;
  tools?: { name: string; description: string; parameters: { properties: object } }[];
  note?: string;
  attachment?: string;
  refusal?: string;
  block?: string;
  output?: string;
  text?: string;
  hidden?: string[];
  diagnostics?: string[];
}

export interface Skillctl {
  /** Once the process has ended, or if it never started, every reply is empty and OpenCode goes on without us. */
  ask(request: object): Promise<Reply>;
  close(): void;
}

export function startSkillctl(cwd: string, variables: Record<string, string> = {}): Skillctl {
  const env = { ...process.env, ...variables };
  const child = spawn("skillctl", ["--host", "opencode", "serve"], { cwd, env, stdio: ["pipe", "pipe", "ignore"] });
  const waiting: ((reply: Reply) => void)[] = [];
  let hasEnded = false;
  const end = (): void => {
    hasEnded = true;
    for (const resolve of waiting.splice(0)) resolve({});
  };
  child.on("error", end).on("close", end);
  child.stdin?.on("error", end);
  if (child.stdout) createInterface(child.stdout).on("line", (line) => waiting.shift()?.(JSON.parse(line)));
  // Half of a surrogate pair, which a cut text may end in, is not valid in JSON as Rust reads it.
  const wellFormed = (_key: string, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value);
  return {
    ask: (request) =>
      new Promise((resolve) => {
        if (hasEnded) return resolve({});
        waiting.push(resolve);
        child.stdin?.write(`${JSON.stringify(request, wellFormed)}\n`);
      }),
    close: () => child.stdin?.end(),
  };
}
