/**
 * Passes Claude Code's list of skills through `skillctl`, which takes out those that its search and cues stand in for.
 * Whenever that cannot be done, the list stays as it is.
 */

/** The part of Claude Code's interface for hook modules that this one uses. */
interface Engine {
  agent: { list(): Promise<{ id: string; type: string }[]> };
  process: { run(command: string[], options: { stdin: string }): Promise<{ stdout: string }> };
  session: { root(): Promise<string> };
  tool: { list(): Promise<{ name: string }[]> };
}
interface Listing {
  text: string;
  agentId?: string;
}
type Hook = ($: Engine, listing: Listing, next: (listing: Listing) => Promise<unknown>) => Promise<unknown>;

const SEARCH_TOOL = "mcp__plugin_skill-orchestrator_skills__skill_search";
/** Claude Code's own subagents, which get every MCP tool. One that a user defines may have been given only a few tools. */
const AGENTS_WITH_SEARCH = ["general-purpose", "claude", "Explore", "Plan"];

export function register(on: (event: string, filter: { type: string }, hook: Hook) => void): void {
  on("prompt.attachment", { type: "skill_listing" }, async ($, listing, next) => {
    let text = listing.text;
    try {
      const agent = (await $.agent.list()).find(({ id }) => id === listing.agentId);
      const isKnownAgent = !listing.agentId || AGENTS_WITH_SEARCH.includes(agent?.type ?? "");
      if (isKnownAgent && (await $.tool.list()).some(({ name }) => name === SEARCH_TOOL)) {
        const stdin = JSON.stringify({ hook_event_name: "SkillListing", cwd: await $.session.root(), text });
        text = JSON.parse((await $.process.run(["skillctl", "hook", "claude-code"], { stdin })).stdout).text;
      }
    } catch {
      // The hook at the session's start has told the user if `skillctl` is missing.
    }
    return next({ ...listing, text });
  });
}
