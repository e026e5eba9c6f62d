/** What the manager's screens have in common. */
import type { Theme } from "@earendil-works/pi-coding-agent";
import { decodePrintableKey, type Input, matchesKey, parseKey } from "@earendil-works/pi-tui";
import type { Edit, Manager, Overview, SuggestedGroup } from "../addon.ts";
import type { SkillList } from "./skill-list.ts";

/** A key of a screen. Its help and its hint are drawn from this, so they cannot differ from what it does. */
export interface Action {
  /** The names of the keys that run it, as `keyOf` gives them. */
  keys: string[];
  /** The key as the user is told of it. */
  label: string;
  /** A word or two for the foot of the screen. Without it, the key is only in the help. */
  hint?: string;
  help: string;
  run(): void;
}

export interface Screen {
  title: string;
  actions: Action[];
  /** The text field that the user is typing in, if any. */
  readonly field?: Input | undefined;
  /** The skills that it lists. While the user types a search there, `input` gets every key. */
  readonly skills?: SkillList;
  /** Takes a key that is no action of the screen. */
  input?(key: string, data: string): void;
  render(width: number, height: number): string[];
  /** Drops whatever was drawn in the last theme. */
  invalidate?(): void;
}

/** The overlay, as its screens use it. */
export interface Desk {
  readonly theme: Theme;
  readonly manager: Manager;
  /** The groups and profiles, as they are now. */
  readonly overview: Overview;
  /** Saves a change. If it is refused, this throws, and the overlay shows why. */
  edit(edit: Edit): void;
  /** Saves suggested groups, in the same way. */
  accept(groups: SuggestedGroup[]): void;
  say(message: string): void;
  open(screen: Screen): void;
  /** Leaves the screen on top; the last one closes the overlay. */
  back(): void;
  /** Goes from the groups to the browser, or the other way. */
  switchView(): void;
  /** Makes a group, or the whole profile, the scope, and closes the overlay. */
  activate(group: string | null): void;
  /** Closes the overlay and starts a prompt that loads a skill. */
  invoke(handle: string): void;
  copy(text: string): void;
  openInEditor(path: string): void;
}

/** A printable key as its character, and any other by Pi's name for it. */
export function keyOf(data: string): string {
  const typed = decodePrintableKey(data) ?? data;
  if (/^[!-~]$/.test(typed)) return typed;
  // `parseKey` does not know the Home and End that tmux sends.
  return parseKey(data) ?? (["home", "end"] as const).find((name) => matchesKey(data, name)) ?? "";
}

/** An action on a letter in either case. */
export function letter(label: string, hint: string | undefined, help: string, run: () => void): Action {
  return { keys: [label.toLowerCase(), label.toUpperCase()], label, hint, help, run };
}

/** An action on one key: a character, `Enter`, `Space` or `Tab`. */
export function key(label: string, hint: string | undefined, help: string, run: () => void): Action {
  return { keys: [label.length > 1 ? label.toLowerCase() : label], label, hint, help, run };
}

/** A place in a list that may be longer than its window. */
export class Cursor {
  index = 0;
  #top = 0;
  #height = 1;

  /** Moves by an arrow or paging key, within `length` lines. */
  move(key: string, length: number): void {
    const steps = new Map([
      ["up", -1],
      ["down", 1],
      ["pageUp", -this.#height],
      ["pageDown", this.#height],
      ["home", -length],
      ["end", length],
    ]);
    this.index = Math.max(Math.min(this.index + (steps.get(key) ?? 0), length - 1), 0);
  }

  /** The first line of a window of `height` that holds the cursor. */
  top(length: number, height: number): number {
    this.move("", length);
    this.#height = Math.max(height, 1);
    const nearest = Math.min(Math.max(this.#top, this.index - this.#height + 1), this.index);
    this.#top = Math.max(Math.min(nearest, length - this.#height), 0);
    return this.#top;
  }

  /** Draws the `items` that are in the window. */
  draw<T>(items: readonly T[], height: number, line: (item: T, selected: boolean) => string): string[] {
    const top = this.top(items.length, height);
    return items.slice(top, top + height).map((item, at) => line(item, top + at === this.index));
  }
}

/** A text that may be longer than its window. */
export class Scroller {
  top = 0;
  #page = 1;

  move(key: string): void {
    if (key === "up") this.top -= 1;
    if (key === "down") this.top += 1;
    if (key === "pageUp") this.top -= this.#page;
    if (key === "pageDown") this.top += this.#page;
    if (key === "home") this.top = 0;
    if (key === "end") this.top = Number.MAX_SAFE_INTEGER;
  }

  window(lines: readonly string[], height: number): string[] {
    this.#page = Math.max(height - 1, 1);
    this.top = Math.max(Math.min(this.top, lines.length - height), 0);
    return lines.slice(this.top, this.top + height);
  }
}
