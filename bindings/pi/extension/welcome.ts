/** What the user is told at the very first start. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { Bridge } from "./bridge.ts";
import { rounded } from "./display.ts";

const WIDGET = "skill-orchestrator:welcome";
/** This file exists once the welcome has been shown. */
const MARK = "cache/skill-orchestrator.welcomed";

/** Shows the welcome above the editor, the first time that Pi starts in a terminal with some skills. */
export function welcome(bridge: Bridge, ctx: ExtensionContext): void {
  const mark = join(getAgentDir(), MARK);
  if (ctx.mode !== "tui" || existsSync(mark) || bridge.tools.areWithheld()) return;
  const { skills, tokens } = bridge.chat.snapshot().catalogSaving();
  if (skills === 0 || !create(mark)) return;
  const saving = tokens > 0 ? `, which saves ~${rounded(tokens)} tokens a request` : "";
  const lines = [
    `Skills found: ${skills}. They load when needed${saving}.`,
    "/skill groups them, : picks one in a prompt, /token-saver shortens results.",
  ];
  ctx.ui.setWidget(
    WIDGET,
    lines.map((line) => ctx.ui.theme.fg("muted", line)),
  );
}

export function endWelcome(ctx: ExtensionContext): void {
  if (ctx.mode === "tui") ctx.ui.setWidget(WIDGET, undefined);
}

/** If the mark cannot be written, the welcome would come at every start, so then it never does. */
function create(mark: string): boolean {
  try {
    mkdirSync(dirname(mark), { recursive: true });
    writeFileSync(mark, "", { flag: "wx" });
    return true;
  } catch {
    return false;
  }
}
