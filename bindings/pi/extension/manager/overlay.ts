/** The manager: a stack of screens in one frame. Pi's start does not wait for this module to load. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyToClipboard, type ExtensionContext, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, type Focusable, type TUI, visibleWidth } from "@earendil-works/pi-tui";
import type { Edit, Manager, Overview, SuggestedGroup, View } from "../addon.ts";
import { reasonOf } from "../notice.ts";
import { Browser } from "./browser.ts";
import { block, FRAME, frame, paragraph } from "./draw.ts";
import { Groups } from "./groups.ts";
import { Profiles } from "./profiles.ts";
import { Report } from "./report.ts";
import { type Desk, keyOf, type Screen } from "./screen.ts";

const FOOT_HEIGHT = 2;
const MAX_MESSAGE_HEIGHT = 5;
/** The frame's top, its bottom, and the line over the foot. */
const FRAME_HEIGHT = 3;

interface Setting {
  tui: TUI;
  theme: Theme;
  manager: Manager;
  /** The command line of the user's editor. */
  editor: string;
  /** Closes the overlay, with the text to start a prompt with, if any. */
  done(draft?: string): void;
}

/** A text to read, in place of one of the manager's own screens. */
export interface Text {
  title: string;
  text: string;
}

class Overlay implements Component, Focusable, Desk {
  focused = false;
  readonly theme: Theme;
  readonly manager: Manager;
  overview: Overview;
  readonly #setting: Setting;
  #screens: Screen[];
  #message = "";

  constructor(setting: Setting, view: View | Text) {
    this.#setting = setting;
    this.theme = setting.theme;
    this.manager = setting.manager;
    this.overview = this.manager.overview();
    const screens = { manager: Groups, browser: Browser, profiles: Profiles };
    this.#screens = [typeof view === "string" ? new screens[view](this) : new Report(this, view.title, view.text)];
  }

  handleInput(data: string): void {
    const [screen, key] = [this.#screens.at(-1), keyOf(data)];
    this.#message = "";
    // Pi does not catch what a key handler throws.
    try {
      if (key === "ctrl+c") this.#setting.done();
      else if (screen) this.#press(screen, key, data);
    } catch (error) {
      this.#complain(error);
    }
    this.#setting.tui.requestRender();
  }

  render(width: number): string[] {
    const screen = this.#screens.at(-1);
    if (!screen) return [];
    const inner = Math.max(width - FRAME, 1);
    const words = this.#message ? paragraph(this.#message, inner, MAX_MESSAGE_HEIGHT) : this.#hints(screen, inner);
    const foot = block(words, Math.max(this.#message ? words.length : 0, FOOT_HEIGHT));
    const height = Math.max(this.#setting.tui.terminal.rows - FRAME_HEIGHT - foot.length, 1);
    const body = block(this.#draw(screen, inner, height), height);
    const status = `${this.overview.scope} · saver ${this.overview.saver ? "on" : "off"}`;
    return frame(this.theme, width, { title: screen.title, status, body, foot });
  }

  invalidate(): void {
    for (const screen of this.#screens) screen.invalidate?.();
  }

  edit(edit: Edit): void {
    this.manager.edit(edit);
    this.overview = this.manager.overview();
  }

  accept(groups: SuggestedGroup[]): void {
    this.manager.acceptGroups(groups);
    this.overview = this.manager.overview();
  }

  say(message: string): void {
    this.#message = message;
    this.#setting.tui.requestRender();
  }

  open(screen: Screen): void {
    this.#screens.push(screen);
  }

  back(): void {
    if (this.#screens.length > 1) this.#screens.pop();
    else this.#setting.done();
  }

  switchView(): void {
    this.#screens = [this.#screens[0] instanceof Browser ? new Groups(this) : new Browser(this)];
  }

  activate(group: string | null): void {
    this.manager.activate(group);
    this.#setting.done();
  }

  invoke(handle: string): void {
    this.#setting.done(`/skill:${handle} `);
  }

  copy(text: string): void {
    copyToClipboard(text).then(
      () => this.say("Copied."),
      (error: unknown) => this.#complain(error),
    );
  }

  openInEditor(path: string): void {
    this.#runEditor(path).catch((error: unknown) => this.#complain(error));
  }

  async #runEditor(path: string): Promise<void> {
    const { tui, editor } = this.#setting;
    const [program = "", ...options] = editor.trim().split(/\s+/);
    tui.stop({ preserveScreen: true });
    try {
      await once(spawn(program, [...options, path], { stdio: "inherit" }), "close").catch(() => {
        throw new Error(`The editor "${program}" did not start. Set VISUAL or EDITOR.`);
      });
    } finally {
      this.invalidate();
      tui.start();
      tui.requestRender(true);
    }
  }

  #press(screen: Screen, key: string, data: string): void {
    const action = screen.actions.find(({ keys }) => keys.includes(key));
    if (action && !screen.skills?.field) action.run();
    else if (screen.input) screen.input(key, data);
    else if (key === "escape") this.back();
  }

  #draw(screen: Screen, width: number, height: number): string[] {
    const field = screen.field ?? screen.skills?.field;
    if (field) field.focused = this.focused;
    try {
      return screen.render(width, height);
    } catch (error) {
      return paragraph(this.theme.fg("error", reasonOf(error)), width, height);
    }
  }

  /** The keys at the foot, broken into lines between keys. */
  #hints(screen: Screen, width: number): string[] {
    const searching = [
      { label: "Enter", hint: "keep the search" },
      { label: "Esc", hint: "drop it" },
    ];
    const leave = { label: "Esc", hint: this.#screens.length > 1 ? "back" : "close" };
    const keys = screen.skills?.field ? searching : [...screen.actions.filter(({ hint }) => hint), leave];
    const lines: string[] = [];
    for (const { label, hint = "" } of keys) {
      const text = `${this.theme.fg("accent", label)} ${this.theme.fg("dim", hint)}`;
      const joined = `${lines.at(-1)}  ${text}`;
      if (lines.length > 0 && visibleWidth(joined) <= width) lines[lines.length - 1] = joined;
      else lines.push(text);
    }
    return lines;
  }

  #complain(error: unknown): void {
    this.say(this.theme.fg("error", reasonOf(error)));
  }
}

/** Shows the manager until the user closes it. */
export async function showManager(
  ctx: ExtensionContext,
  manager: Manager,
  view: View | Text,
  editor: string,
): Promise<void> {
  const draft = await ctx.ui.custom<string | undefined>(
    (tui, theme, _keys, done) => new Overlay({ tui, theme, manager, editor, done }, view),
    { overlay: true, overlayOptions: { width: "100%", maxHeight: "100%" } },
  );
  if (draft) ctx.ui.setEditorText(draft + ctx.ui.getEditorText());
}
