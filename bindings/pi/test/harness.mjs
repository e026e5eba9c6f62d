// The real Pi in a throwaway home, talking to a scripted model.
//
//   const pi = await sandbox(t, { files: { "agent/skills/x/SKILL.md": "…" } });
//   pi.model.script(call("skill", { name: "x" }), "done");
//   await pi.print("hello");
//   pi.model.requests[1].last; // the tool's result, as the model got it
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { json, text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

/** The repository, which is also the Pi package. */
export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const PI = join(ROOT, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
/** Pi keeps compiled extensions in its temporary folder, so sharing one makes every start but the first quick. */
const SHARED_TEMP = join(ROOT, "node_modules/.cache/pi-tests");
const PATIENCE_MS = 60_000;

/** A reply in which the model calls a tool. A list of them is a parallel batch. */
export const call = (name, input = {}) => ({ name, input });

/** Polls until `check` returns something, and returns that. `describe` words the failure. */
export async function eventually(check, describe = () => String(check)) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(10)) {
    const found = check();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${describe()}`);
}

/** One request, as the model got it. */
class Request {
  arrived = performance.now();

  constructor(body) {
    this.body = body;
    this.texts = body.messages.map(({ content }) =>
      Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : (content ?? ""),
    );
    this.system = this.texts[0];
    this.last = this.texts.at(-1);
    this.all = this.texts.join("\n");
    this.tools = (body.tools ?? []).map((tool) => tool.function.name);
  }

  /** How often `part` stands in the messages. */
  count(part) {
    return this.all.split(part).length - 1;
  }
}

/** A chat-completions server that gives each request the next reply of its script, and "ok" after that. */
class Model {
  requests = [];
  /** The context size that it reports, from which Pi decides to compact. */
  reportedTokens = 100;
  #replies = [];
  #server = createServer((incoming, outgoing) => {
    this.#answer(incoming, outgoing).catch((error) => outgoing.writeHead(400).end(String(error)));
  });

  /** Adds replies: a text, a `call`, a list of calls, or a function (async or not) from the request to one of those. */
  script(...replies) {
    this.#replies.push(...replies);
  }

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  async #answer(incoming, outgoing) {
    const request = new Request(await json(incoming));
    const serial = this.requests.push(request);
    const next = this.#replies.shift() ?? "ok";
    const reply = typeof next === "function" ? await next(request) : next;
    const toolCall = ({ name, input }, index) => {
      return {
        index,
        id: `c${serial}x${index}`,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      };
    };
    const choice =
      typeof reply === "string"
        ? { delta: { content: reply }, finish_reason: "stop" }
        : { delta: { tool_calls: [reply].flat().map(toolCall) }, finish_reason: "tool_calls" };
    const chunk = { choices: [choice], usage: { prompt_tokens: this.reportedTokens, completion_tokens: 1 } };
    outgoing.setHeader("content-type", "text/event-stream");
    outgoing.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  }
}

/** Pi in RPC mode. */
class Rpc {
  events = [];
  #child;
  #sent = 0;

  constructor(child) {
    this.#child = child;
    createInterface({ input: child.stdout }).on("line", (line) => this.events.push(JSON.parse(line)));
  }

  /** Sends a command and returns its data. */
  async send(type, fields = {}) {
    const id = `r${this.#sent++}`;
    this.#child.stdin.write(`${JSON.stringify({ id, type, ...fields })}\n`);
    const response = await eventually(() => this.events.find((event) => event.id === id));
    if (!response.success) throw new Error(response.error);
    return response.data;
  }

  /** Sends a prompt or a slash command, and waits for the end of the run that it starts, if any. */
  async prompt(message) {
    const from = this.events.length;
    const { disposition } = await this.send("prompt", { message });
    if (disposition === "started") await this.settled(from);
  }

  /** Waits for the end of a run, among the events after the first `from`. */
  settled(from = 0) {
    return eventually(() => this.events.slice(from).some((event) => event.type === "agent_settled"));
  }

  /** What extensions asked of the user interface through `method`, such as `notify`. */
  ui(method) {
    return this.events.filter((event) => event.type === "extension_ui_request" && event.method === method);
  }
}

/** Pi's terminal interface, in a tmux server of its own. */
class Terminal {
  #socket;

  constructor(socket) {
    this.#socket = socket;
  }

  tmux(...args) {
    return execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", this.#socket, ...args], { encoding: "utf8" });
  }

  /** Pi is killed first, because on a hang-up it would still write to the folder that is being removed. */
  close() {
    const running = Number(this.tmux("display", "-p", "#{?pane_dead,0,#{pane_pid}}"));
    if (running) process.kill(running, "SIGKILL");
    this.tmux("kill-server");
  }

  get screen() {
    return this.tmux("capture-pane", "-p");
  }

  type(characters) {
    this.tmux("send-keys", "-l", "--", characters);
  }

  /** Presses keys by their tmux names. */
  press(...keys) {
    this.tmux("send-keys", ...keys);
  }

  /** Pastes a line, which opens no completion menu, and sends it. */
  submit(line) {
    this.type(`\x1b[200~${line}\x1b[201~\r`);
  }

  /** Waits until the screen matches `pattern`, and returns it. */
  shows(pattern) {
    return this.waitFor((screen) => pattern.test(screen), pattern);
  }

  /** Waits until the screen no longer matches `pattern`, and returns it. */
  hides(pattern) {
    return this.waitFor((screen) => !pattern.test(screen), `the end of ${pattern}`);
  }

  /** Waits until the screen `holds`, and returns it. */
  waitFor(holds, what) {
    return eventually(
      () => [this.screen].find(holds),
      () => `${what} on\n${this.screen}`,
    );
  }
}

/** A folder with `home`, `agent` (Pi's own folder) and `project` (the working folder), and ways to run Pi there. */
class Sandbox {
  model = new Model();
  root = realpathSync(mkdtempSync(join(tmpdir(), "pi-")));
  env = {
    PATH: process.env.PATH,
    LANG: "C.UTF-8",
    HOME: this.path("home"),
    TMPDIR: SHARED_TEMP,
    PI_CODING_AGENT_DIR: this.path("agent"),
    PI_OFFLINE: "1",
  };
  /** The packages or files that Pi loads, in order. */
  extensions = [ROOT];
  #cleanUps = [];

  path(name) {
    return join(this.root, name);
  }

  /** Writes files by their path from the root. What is not a string is written as JSON. */
  write(files) {
    for (const [name, contents] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), typeof contents === "string" ? contents : JSON.stringify(contents));
    }
  }

  readJson(name) {
    return JSON.parse(readFileSync(this.path(name), "utf8"));
  }

  /** Runs `pi` with exactly these arguments, to its end. */
  async run(...args) {
    const child = this.#spawn(args);
    child.stdin.end();
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    return { stdout, stderr, code };
  }

  /** Sends one prompt, or a list of them in one conversation, in print mode. */
  print(prompts, args = []) {
    return this.run(...this.#loading(), ...args, "--print", "--", ...[prompts].flat());
  }

  rpc(args = []) {
    return new Rpc(this.#spawn([...this.#loading(), ...args, "--mode", "rpc"]));
  }

  /** Starts the terminal interface at 80x24. */
  terminal(args = []) {
    const terminal = new Terminal(this.path(`tmux${this.#cleanUps.length}`));
    const env = Object.entries({ ...this.env, TERM: "tmux-256color" }).map((pair) => pair.join("="));
    const pi = ["env", "-i", ...env, process.execPath, PI, ...this.#loading(), ...args];
    const options = ["set", "-g", "status", "off", ";", "set", "-g", "remain-on-exit", "on", ";"];
    terminal.tmux(...options, "new-session", "-d", "-x", "80", "-y", "24", "-c", this.path("project"), ...pi);
    this.#cleanUps.push(() => terminal.close());
    return terminal;
  }

  dispose() {
    for (const cleanUp of this.#cleanUps) cleanUp();
    this.model.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  #loading() {
    return this.extensions.flatMap((extension) => ["--extension", extension]);
  }

  #spawn(args) {
    const child = spawn(process.execPath, [PI, ...args], { cwd: this.path("project"), env: this.env });
    this.#cleanUps.push(() => child.kill("SIGKILL"));
    return child;
  }
}

/** A new sandbox, disposed of when the test `t` ends. `settings` add to Pi's, and `model` to the model's entry. */
export async function sandbox(t, { files = {}, settings = {}, model = {} } = {}) {
  const box = new Sandbox();
  t.after(() => box.dispose());
  for (const folder of [box.path("home"), box.path("project"), SHARED_TEMP]) mkdirSync(folder, { recursive: true });
  const models = [{ id: "script", contextWindow: 1_000_000, ...model }];
  const local = { baseUrl: await box.model.listen(), api: "openai-completions", apiKey: "none", models };
  const defaults = { defaultProvider: "local", defaultModel: "script", quietStartup: true, cacheWarming: "off" };
  box.write({
    "agent/models.json": { providers: { local } },
    "agent/settings.json": { ...defaults, retry: { enabled: false }, ...settings },
    ...files,
  });
  return box;
}
