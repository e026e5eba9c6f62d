/** Slash commands: the facade carries them out, and this shows the outcome. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Outcome, View } from "./addon.ts";
import type { Bridge } from "./bridge.ts";
import { printable } from "./display.ts";
import type { Text } from "./manager/overlay.ts";
import { giveBack, tell } from "./notice.ts";

/** Pi cuts a notification short and drops it at the next key, so a longer answer gets a view of its own. */
const MAX_NOTIFIED_LINES = 3;
const MAX_ARGUMENTS = 50;
const PRELOAD_DELAY_MS = 500;

/** Registers the commands that have a fixed name. Those with a colon, and groups' aliases, arrive as input. */
export function registerCommands(bridge: Bridge): void {
  for (const { name, description } of bridge.chat.commands()) {
    bridge.pi.registerCommand(name, {
      description,
      getArgumentCompletions: (typed) => {
        const command = `/${name} `;
        const found = bridge.chat.complete(command + typed, MAX_ARGUMENTS);
        const items = found?.replaces.startsWith(command) ? found.items : [];
        // An open menu would take the Enter that is meant to run a command which is already complete.
        if (items.some(({ value }) => value === command + typed)) return null;
        return items.map((item) => ({ ...item, value: item.value.slice(command.length) }));
      },
      handler: async (argument, ctx) => {
        await bridge.follow(ctx);
        await carryOut(bridge, `/${name} ${argument}`.trim(), ctx);
        bridge.publish(ctx);
      },
    });
  }
}

/** Loads the manager's code once Pi has started, so that neither the start nor the first `/skill` waits for it. */
export function preloadManager(ctx: ExtensionContext): void {
  // A failure here shows again when the manager is opened.
  if (ctx.mode === "tui") setTimeout(() => import("./manager/overlay.ts").catch(() => {}), PRELOAD_DELAY_MS).unref();
}

/** Carries out `line` if it is a command of ours. Returns the prompt to send, if there is one. */
export async function carryOut(bridge: Bridge, line: string, ctx: ExtensionContext): Promise<string | undefined> {
  const outcome = await outcomeOf(bridge, line);
  if (!outcome) return line;
  if (outcome.type === "send") return outcome.prompt;
  if (outcome.type === "show") await show(bridge, line, outcome.text, ctx);
  if (outcome.type === "refuse") giveBack(ctx, line, outcome.reason);
  if (outcome.type === "open") await openView(bridge, outcome.view, ctx);
  return undefined;
}

async function outcomeOf({ chat }: Bridge, line: string): Promise<Outcome | null> {
  // The doctor needs the index and tries every skill, so it works on another thread.
  if (/^\/skill-doctor(\s|$)/.test(line)) return JSON.parse(await chat.snapshot().command(line));
  return line.startsWith("/") ? chat.command(line) : null;
}

async function show(bridge: Bridge, title: string, text: string, ctx: ExtensionContext): Promise<void> {
  if (ctx.mode !== "tui" || text.split("\n").length <= MAX_NOTIFIED_LINES) tell(ctx, text);
  else await openOverlay(bridge, { title: printable(title.replace(/\s+/g, " ")), text: printable(text) }, ctx);
}

async function openOverlay({ chat, pi }: Bridge, view: View | Text, ctx: ExtensionContext): Promise<void> {
  const { showManager } = await import("./manager/overlay.ts");
  const fallback = process.platform === "win32" ? "notepad" : "nano";
  const editor = pi.getSettings().externalEditor || process.env.VISUAL || process.env.EDITOR || fallback;
  await showManager(ctx, chat, view, editor).finally(() => chat.closeManager());
}

async function openView(bridge: Bridge, view: View, ctx: ExtensionContext): Promise<void> {
  const { chat } = bridge;
  if (ctx.mode === "tui") {
    await openOverlay(bridge, view, ctx);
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
