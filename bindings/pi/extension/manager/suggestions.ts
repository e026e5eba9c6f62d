/** The screen that shows suggested groups, and saves those that the user accepts. */
import type { SuggestedGroup } from "../addon.ts";
import { helpAction, NamingForm } from "./dialogs.ts";
import { block, checkbox, GUTTER, heading, item, panes, paragraph, rule, spread } from "./draw.ts";
import { type Action, Cursor, type Desk, key, letter, type Screen, Scroller } from "./screen.ts";

const GROUPS_WIDTH = 38;
/** A rule, and a line about the selected group. */
const DETAIL_HEIGHT = 2;

export class Suggestions implements Screen {
  readonly title = "Suggested groups";
  readonly actions: Action[];
  readonly #desk: Desk;
  readonly #cursor = new Cursor();
  readonly #members = new Scroller();
  #groups: SuggestedGroup[];
  readonly #declined = new Set<SuggestedGroup>();

  /** Throws if there is nothing to suggest. `onAccept` runs once the groups are saved. */
  constructor(desk: Desk, onAccept: () => void) {
    this.#desk = desk;
    this.#groups = desk.manager.suggestGroups();
    if (this.#groups.length === 0) throw new Error("There is nothing to suggest: no skill is outside the groups.");
    this.actions = [
      key("Enter", "save the ticked", "Save the groups that are ticked", () => {
        const accepted = this.#accepted;
        if (accepted.length === 0) throw new Error("No group is ticked. Space ticks one, and Esc goes back.");
        desk.accept(accepted);
        desk.back();
        onAccept();
        desk.say(`Saved ${accepted.length} groups. Enter on one has it searched first, and F lists other skills.`);
      }),
      key("Space", "tick", "Leave this group out, or take it again", () => {
        const group = this.#selected;
        if (group && !this.#declined.delete(group)) this.#declined.add(group);
      }),
      letter("R", "rename", "Change its name or description", () => this.#rename()),
      key("+", "more", "Start again, with more and smaller groups", () => this.#regroup(1)),
      key("-", "fewer", "Start again, with fewer and larger groups", () => this.#regroup(-1)),
      helpAction(desk, this, [
        ["PgUp PgDn", "Scroll the group's skills"],
        ["", "Only skills that are in no group yet are sorted."],
        ["", "Nothing is saved until you press Enter."],
      ]),
    ];
  }

  input(key: string): void {
    if (key === "escape") {
      this.#desk.back();
    } else if (key === "pageUp" || key === "pageDown") {
      this.#members.move(key);
    } else {
      this.#cursor.move(key, this.#groups.length);
      this.#members.top = 0;
    }
  }

  render(width: number, height: number): string[] {
    const { theme } = this.#desk;
    const [leftWidth, rows] = [Math.min(GROUPS_WIDTH, Math.floor(width / 2)), Math.max(height - DETAIL_HEIGHT - 1, 1)];
    const groups = this.#cursor.draw(this.#groups, rows, (group, selected) => {
      const name = `${checkbox(theme, !this.#declined.has(group))} ${group.name}`;
      return item(theme, spread(name, theme.fg("dim", `${group.skills.length}`), leftWidth - 2), selected);
    });
    const skills = this.#selected?.skills ?? [];
    const members = this.#members.window(skills, rows);
    const range = `${this.#members.top + 1}-${this.#members.top + members.length}/${skills.length}`;
    const left = spread(heading(theme, "Groups", true), theme.fg("dim", `${this.#accepted.length} ticked`), leftWidth);
    const right = spread(heading(theme, "Skills", false), theme.fg("dim", range), width - leftWidth - GUTTER);
    const lists = panes(theme, block([left, ...groups], rows + 1), leftWidth, [right, ...members]);
    return [...lists, rule(theme, width), ...paragraph(this.#selected?.description ?? "", width, 1)];
  }

  get #selected(): SuggestedGroup | undefined {
    return this.#groups[this.#cursor.index];
  }

  get #accepted(): SuggestedGroup[] {
    return this.#groups.filter((group) => !this.#declined.has(group));
  }

  #rename(): void {
    const group = this.#selected;
    if (!group) return;
    const save = ({ name, description }: Omit<SuggestedGroup, "skills">): void => {
      Object.assign(group, { name, description });
    };
    this.#desk.open(new NamingForm(this.#desk, "Rename group", group, save));
  }

  /** One group more or less would hardly show among many, so the step is a fifth of their number. */
  #regroup(direction: 1 | -1): void {
    const count = this.#groups.length;
    this.#groups = this.#desk.manager.suggestGroups(Math.max(count + direction * Math.ceil(count / 5), 1));
    this.#declined.clear();
  }
}
