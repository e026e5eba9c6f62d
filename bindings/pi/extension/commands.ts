/** Slash commands: the facade carries them out, and this shows the outcome. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { View } from "./addon.ts";
import type { Bridge } from "./bridge.ts";
import { giveBack, tell } from "./notice.ts";

/** Registers the commands that have a fixed name. Those with a colon, and groups' aliases, arrive as input. */
export function registerCommands(bridge: Bridge): void {
  for (const { name, description, arguments: words } of bridge.chat.commands()) {
    bridge.pi.registerCommand(name, {
      description,
      getArgumentCompletions: (typed) =>
        words.filter((word) => word !== typed && word.startsWith(typed)).map((word) => ({ value: word, label: word })),
      handler: async (argument, ctx) => {
        await bridge.follow(ctx);
        await carryOut(bridge, `/${name} ${argument}`.trim(), ctx);
        bridge.publish(ctx);
      },
    });
  }
}

/** Carries out `line` if it is a command of ours. Returns the prompt to send, if there is one. */
export async function carryOut(bridge: Bridge, line: string, ctx: ExtensionContext): Promise<string | undefined> {
  // The doctor needs the index and tries every skill, so it works on another thread.
  if (line === "/skill-doctor") return void tell(ctx, await bridge.chat.snapshot().doctor());
  const outcome = line.startsWith("/") ? bridge.chat.command(line) : null;
  if (!outcome) return line;
  if (outcome.type === "send") return outcome.prompt;
  if (outcome.type === "show") tell(ctx, outcome.text);
  if (outcome.type === "refuse") giveBack(ctx, line, outcome.reason);
  if (outcome.type === "open") await openView(bridge, outcome.view, ctx);
  return undefined;
}

async function openView({ chat, pi }: Bridge, view: View, ctx: ExtensionContext): Promise<void> {
  if (ctx.mode === "tui") {
    const { showManager } = await import("./manager/overlay.ts");
    const fallback = process.platform === "win32" ? "notepad" : "nano";
    const editor = pi.getSettings().externalEditor || process.env.VISUAL || process.env.EDITOR || fallback;
    await showManager(ctx, chat, view, editor).finally(() => chat.closeManager());
  } else if (view === "profiles" && ctx.hasUI) {
    const { profiles } = chat.overview();
    const chosen = await ctx.ui.select(
      "Skill profile",
      profiles.map(({ name }) => name),
    );
    const profile = profiles.find(({ name }) => name === chosen);
    if (profile) chat.edit({ type: "switch_profile", profile: profile.id });
  } else {
    tell(ctx, "This screen needs Pi's terminal interface. In a shell, skillctl makes the same changes.", "warning");
  }
}
