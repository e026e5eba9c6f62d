/** Laying text out in terminal columns, which wide characters and colours make different from its length. */
import type { Theme } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";

/** The columns between two panes: a line, and a space on each side. */
export const GUTTER = 3;
/** The columns that the frame takes from each line. */
export const FRAME = 4;

/** `text` cut or padded to exactly `width` columns. */
export function fit(text: string, width: number): string {
  return truncateToWidth(text, Math.max(width, 0), "…", true);
}

/** One line of `width` columns, with `right` at its end. `left` gives way. */
export function spread(left: string, right: string, width: number): string {
  return right ? `${fit(left, width - visibleWidth(right) - 1)} ${right}` : fit(left, width);
}

/** `lines`, cut or padded to exactly `height`. */
export function block(lines: readonly string[], height: number): string[] {
  return Array.from({ length: Math.max(height, 0) }, (_, at) => lines[at] ?? "");
}

/** `text` wrapped to at most `height` lines, the last of which shows whether more was cut. */
export function paragraph(text: string, width: number, height: number): string[] {
  const lines = wrapTextWithAnsi(text, Math.max(width, 1));
  if (lines.length <= height) return lines;
  return [...lines.slice(0, height - 1), fit(lines.slice(height - 1, height + 1).join(" "), width)];
}

/** Two panes, side by side, as high as the left one. */
export function panes(theme: Theme, left: string[], leftWidth: number, right: readonly string[]): string[] {
  return left.map((line, at) => `${fit(line, leftWidth)} ${theme.fg("borderMuted", "│")} ${right[at] ?? ""}`);
}

export function heading(theme: Theme, text: string, focused: boolean): string {
  return theme.bold(theme.fg(focused ? "accent" : "muted", text));
}

/** A line of a list. The selected one is marked, and stands out if its list has the focus. */
export function item(theme: Theme, text: string, selected: boolean, focused = true): string {
  if (!selected) return `  ${text}`;
  return focused ? theme.fg("accent", "› ") + theme.bold(text) : theme.fg("dim", "› ") + text;
}

export function checkbox(theme: Theme, isTicked: boolean): string {
  return isTicked ? theme.fg("success", "[x]") : theme.fg("dim", "[ ]");
}

export function rule(theme: Theme, width: number): string {
  return theme.fg("borderMuted", "─".repeat(Math.max(width, 0)));
}

interface Framed {
  title: string;
  status: string;
  body: string[];
  foot: string[];
}

/** The box around a screen. */
export function frame(theme: Theme, width: number, { title, status, body, foot }: Framed): string[] {
  const border = (text: string): string => theme.fg("border", text);
  const dashes = (taken: number): string => "─".repeat(Math.max(width - taken, 0));
  const inside = (line: string): string => `${border("│")} ${fit(line, width - FRAME)} ${border("│")}`;
  const left = `${border("╭─")} ${theme.bold(truncateToWidth(title, Math.floor(width / 2), "…"))} `;
  const room = Math.max(width - visibleWidth(left) - 5, 0);
  const right = ` ${theme.fg("muted", truncateToWidth(status, room, "…"))} ${border("─╮")}`;
  const top = left + border(dashes(visibleWidth(left + right))) + right;
  const lines = [top, ...body.map(inside), border(`├${dashes(2)}┤`), ...foot.map(inside), border(`╰${dashes(2)}╯`)];
  return lines.map((line) => truncateToWidth(line, width, ""));
}
