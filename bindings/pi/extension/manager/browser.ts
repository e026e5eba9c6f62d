/** The screen for reading skills and pinning them to the system prompt. */
import { getMarkdownTheme } from "@earendil-works/pi-coding-agent";
import { Markdown } from "@earendil-works/pi-tui";
import type { Level, Row, Visibility } from "../addon.ts";
import { confirm, helpAction } from "./dialogs.ts";
import { GUTTER, panes, paragraph, rule, spread } from "./draw.ts";
import { type Action, type Desk, key, letter, type Screen, Scroller } from "./screen.ts";
import { SkillList } from "./skill-list.ts";

const SIDEBAR_SHARE = 0.38;
const MAX_SIDEBAR_WIDTH = 44;
const MARKS: Record<Visibility, string> = { pinned: "●", searchable: "○", manual: "-" };
const SCROLL_KEYS = ["pageUp", "pageDown", "home", "end"];

export class Browser implements Screen {
  readonly actions: Action[];
  readonly #desk: Desk;
  readonly skills: SkillList;
  readonly #scroller = new Scroller();
  #shown: { name: string; markdown: Markdown } | undefined;
  #level: Level = "global";
  #byUses = false;
  #hasSidebar = true;

  constructor(desk: Desk) {
    this.#desk = desk;
    this.skills = new SkillList(desk, () => ({ level: this.#level, byUses: this.#byUses }));
    const onSelected = (run: (row: Row) => void) => (): void => {
      const row = this.skills.selected;
      if (row) run(row);
    };
    const invoke = ({ name, handle }: Row): void =>
      confirm(desk, `Start a prompt with ${name}?`, () => desk.invoke(handle));
    const toggle = (visibility: Visibility): (() => void) => onSelected((row) => this.#toggle(row, visibility));
    const copy = (row: Row): void => desk.copy(desk.manager.body(row.name));
    const edit = (row: Row): void => desk.openInEditor(desk.manager.path(row.name));
    this.actions = [
      key("Space", "pin", "List the skill in the system prompt, or stop", toggle("pinned")),
      key("m", undefined, "Keep the skill from the model unless you load it, or stop", toggle("manual")),
      key("Enter", "use", "Start a prompt that loads the skill", onSelected(invoke)),
      key("/", "search", "Search names, packs and descriptions, or by a glob", () => this.#search(false)),
      key("f", "full text", "Search the skills' whole text", () => this.#search(true)),
      key("g", "global/project", "Edit the global pins, or this project's", () => this.#switchLevel()),
      key("a", undefined, "Pin all that are listed", () => this.#pinAll("Pin", "pinned")),
      key("A", undefined, "Unpin all that are listed", () => this.#pinAll("Unpin", "searchable")),
      key("r", undefined, "Forget the pins of all that are listed", () => this.#pinAll("Reset")),
      key("u", "uses", "Show how often you used each, and sort by that", () => {
        this.#byUses = !this.#byUses;
      }),
      key("b", "sidebar", "Hide or show the list", () => {
        this.#hasSidebar = !this.#hasSidebar;
      }),
      key("y", "copy", "Copy the skill's text", onSelected(copy)),
      key("o", "open", "Open its file in your editor", onSelected(edit)),
      letter("v", "groups", "Go to the groups", () => desk.switchView()),
      helpAction(desk, this, [
        ["PgUp PgDn", "Scroll the text; Home and End go to its ends"],
        ["● ○ -", "Pinned; found by search; loaded only by you"],
        ["*", "This project has its own setting"],
      ]),
    ];
  }

  get title(): string {
    return `Skill browser · ${this.#level === "project" ? "this project's" : "global"} pins`;
  }

  input(key: string, data: string): void {
    if (!this.skills.field && SCROLL_KEYS.includes(key)) this.#scroller.move(key);
    else this.skills.input(key, data);
  }

  render(width: number, height: number): string[] {
    if (!this.#hasSidebar) return this.#reader(width, height);
    const listWidth = Math.min(Math.floor(width * SIDEBAR_SHARE), MAX_SIDEBAR_WIDTH);
    const list = this.skills.render(listWidth, height, true, (row, room) => this.#line(row, room));
    return panes(this.#desk.theme, list, listWidth, this.#reader(width - listWidth - GUTTER, height));
  }

  invalidate(): void {
    this.#shown = undefined;
  }

  #line(row: Row, width: number): string {
    const { theme } = this.#desk;
    const mark = theme.fg(row.visibility === "pinned" ? "success" : "dim", MARKS[row.visibility]);
    const notes = `${row.overridden ? "*" : ""}${this.#byUses ? row.uses : ""}`;
    return spread(`${mark} ${row.name}`, notes && theme.fg("muted", notes), width);
  }

  #reader(room: number, height: number): string[] {
    const { theme, manager } = this.#desk;
    const [row, width] = [this.skills.selected, Math.max(room, 1)];
    if (!row) return [];
    if (this.#shown?.name !== row.name) {
      this.#shown = { name: row.name, markdown: new Markdown(manager.body(row.name), 0, 0, getMarkdownTheme()) };
      this.#scroller.top = 0;
    }
    const about = paragraph(row.description, width, Number.POSITIVE_INFINITY).map((line) => theme.fg("muted", line));
    const text = [...about, rule(theme, width), ...this.#shown.markdown.render(width)];
    const lines = this.#scroller.window(text, height - 1);
    const read = Math.round((100 * (this.#scroller.top + lines.length)) / text.length);
    return [
      spread(
        theme.bold(row.name),
        theme.fg("dim", [row.pack, row.visibility, `${read}%`].filter(Boolean).join(" · ")),
        width,
      ),
      ...lines,
    ];
  }

  #search(fullText: boolean): void {
    this.#hasSidebar = true;
    this.skills.startSearch(fullText);
  }

  #switchLevel(): void {
    if (!this.#desk.overview.inProject) throw new Error("The home folder is not a project.");
    this.#level = this.#level === "global" ? "project" : "global";
  }

  #toggle(row: Row, wanted: Visibility): void {
    if (row.locked) throw new Error("This skill's own file keeps it from the model (disable-model-invocation).");
    const visibility = row.visibility === wanted ? "searchable" : wanted;
    this.#desk.edit({ type: "set_visibility", skills: [row.name], visibility, level: this.#level });
  }

  #pinAll(verb: string, visibility?: Visibility): void {
    const [desk, level] = [this.#desk, this.#level];
    const skills = desk.manager.pinnable(this.skills.filter);
    const where = level === "project" ? "in this project" : "globally";
    confirm(desk, `${verb} the listed skills (${skills.length}) ${where}?`, () => {
      desk.edit(
        visibility
          ? { type: "set_visibility", skills, visibility, level }
          : { type: "reset_visibility", skills, level },
      );
    });
  }
}
