/** The Pi extension: Pi's events go to the addon, and its answers come back. */
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Addon, loadAddon } from "./addon.ts";
import { Bridge } from "./bridge.ts";
import { preloadManager, registerCommands } from "./commands.ts";
import { Picker, withSkills } from "./completion.ts";
import { registerDisplay } from "./display.ts";
import { adaptEditor } from "./editor.ts";
import { reasonOf, warnOnce } from "./notice.ts";
import { onCompaction, onInput, onMessage, onRunStart } from "./prompts.ts";
import { onTurnEnd } from "./results.ts";
import { rivalWarning } from "./rivals.ts";
import { welcome } from "./welcome.ts";

type Handler<E, R> = (event: E, ctx: ExtensionContext) => Promise<R | undefined>;

/** For an event that changes nothing to publish, or that the end of a message always follows. */
const QUIETLY = { publishes: false };

export default function skillOrchestrator(pi: ExtensionAPI): void {
  let addon: Addon;
  try {
    addon = loadAddon();
  } catch (error) {
    pi.on("session_start", (_event, ctx) => standDown(ctx, error));
    return;
  }
  registerDisplay(pi, addon);

  let opening: Promise<Bridge | undefined> | undefined;
  const session = (ctx: ExtensionContext): Promise<Bridge | undefined> => {
    opening ??= start(pi, addon, ctx).catch((error: unknown) => void standDown(ctx, error));
    return opening;
  };

  /** A handler whose failure leaves the event as Pi had it. Left to Pi, an exception would block a tool call. */
  function guarded<E, R>(
    handle: (bridge: Bridge, event: E, ctx: ExtensionContext) => R | Promise<R>,
    { publishes } = { publishes: true },
  ): Handler<E, R> {
    return async (event, ctx) => {
      let result: R | undefined;
      try {
        const open = await session(ctx);
        result = open && (await handle(open, event, ctx));
        if (publishes) open?.publish(ctx);
      } catch (error) {
        warnOnce(ctx, reasonOf(error));
      }
      return result;
    };
  }

  let isLooping = false;

  pi.on(
    "session_start",
    guarded((bridge, _event, ctx) => {
      const picker = new Picker(bridge.chat);
      ctx.ui.addAutocompleteProvider((base) => withSkills(base, picker));
      adaptEditor(ctx, addon, picker);
      welcome(bridge, ctx);
      preloadManager(ctx);
    }),
  );
  pi.on(
    "session_tree",
    guarded((bridge, _event, ctx) => bridge.resume(ctx)),
  );
  pi.on(
    "session_compact",
    guarded((bridge, { willRetry }, ctx) => onCompaction(bridge, ctx, isLooping || willRetry)),
  );
  pi.on("agent_start", () => {
    isLooping = true;
  });
  pi.on(
    "agent_end",
    guarded((bridge) => {
      isLooping = false;
      bridge.effort.restore();
    }, QUIETLY),
  );
  pi.on("input", guarded(onInput));
  pi.on("before_agent_start", guarded(onRunStart));
  pi.on(
    "message_end",
    guarded((bridge, event, ctx) => {
      // A message that joins a run deserves the user's level of effort.
      if (event.message.role === "user" || event.message.role === "custom") bridge.effort.restore();
      return onMessage(bridge, event, ctx);
    }),
  );
  pi.on(
    "message_start",
    guarded((bridge, { message }, ctx) => {
      if (message.role === "assistant") bridge.step(ctx);
    }, QUIETLY),
  );
  pi.on(
    "before_provider_request",
    guarded((bridge, { payload }) => {
      bridge.request = payload;
      bridge.effort.restore();
    }, QUIETLY),
  );
  pi.on(
    "tool_call",
    guarded(async (bridge, event, ctx) => {
      if (event.toolName === "skill") bridge.checkRequest(ctx);
      if (event.toolName === "skill_search") await bridge.indexed;
      return bridge.tools.onCall(event);
    }, QUIETLY),
  );
  pi.on(
    "turn_end",
    guarded((bridge, event, ctx) => {
      const edits = onTurnEnd(bridge, event, ctx);
      if (event.toolResults.length > 0 && bridge.chat.wantsLowEffort()) bridge.effort.lower();
      return edits;
    }),
  );
}

async function start(pi: ExtensionAPI, addon: Addon, ctx: ExtensionContext): Promise<Bridge> {
  const warning = rivalWarning(pi);
  if (warning) warnOnce(ctx, warning);
  const bridge = await Bridge.open(pi, addon, ctx);
  registerCommands(bridge);
  return bridge;
}

function standDown(ctx: ExtensionContext, error: unknown): void {
  warnOnce(ctx, `off, and Pi lists skills as it does by itself, because ${reasonOf(error)}`);
}
