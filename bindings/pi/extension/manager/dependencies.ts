/** The screen that chooses what loads with a skill. */
import type { Relation, Row } from "../addon.ts";
import { helpAction } from "./dialogs.ts";
import { block, checkbox, paragraph, rule, spread } from "./draw.ts";
import { type Action, type Desk, key, letter, type Screen } from "./screen.ts";
import { SkillList } from "./skill-list.ts";

const LINKS: Record<Relation, { loads: boolean; label: string; help: string }> = {
  added: { loads: true, label: "added", help: "You chose to load it" },
  detected: { loads: true, label: "detected", help: "The skill's own text requires it" },
  ignored: { loads: false, label: "ignored", help: "You chose to leave it out" },
  related: { loads: false, label: "mentioned", help: "The skill's text only points at it" },
};

export class Dependencies implements Screen {
  readonly title: string;
  readonly actions: Action[];
  readonly #desk: Desk;
  readonly skills: SkillList;

  constructor(desk: Desk, skill: string) {
    this.#desk = desk;
    this.title = `Loads with ${skill}`;
    this.skills = new SkillList(desk, () => ({ neededBy: skill }));
    const { profile } = desk.overview;
    const legend = Object.values(LINKS).map(({ label, help }): [string, string] => [label, help]);
    this.actions = [
      key("Space", "add or remove", "Always load this one too, or stop doing so", () => {
        const row = this.skills.selected;
        if (row) desk.edit({ type: "set_autoload", profile, skill, dependency: row.name, on: row.link !== "added" });
      }),
      letter("I", "ignore", "Leave out one that was detected, or bring it back", () => {
        const row = this.skills.selected;
        if (row?.link !== "detected" && row?.link !== "ignored") throw new Error("Only a detected one can be ignored.");
        desk.edit({ type: "set_ignored", profile, skill, dependency: row.name, on: row.link === "detected" });
      }),
      key("/", "search", "Search names and descriptions", () => this.skills.startSearch()),
      helpAction(desk, this, legend),
    ];
  }

  input(key: string, data: string): void {
    this.skills.input(key, data);
  }

  render(width: number, height: number): string[] {
    const list = this.skills.render(width, height - 3, true, (row, room) => this.#line(row, room));
    const about = paragraph(this.skills.selected?.description ?? "", width, 2);
    return [...list, rule(this.#desk.theme, width), ...block(about, 2)];
  }

  #line(row: Row, width: number): string {
    const { theme } = this.#desk;
    const link = row.link ? LINKS[row.link] : undefined;
    const box = checkbox(theme, link?.loads ?? false);
    return spread(`${box} ${row.name}`, link ? theme.fg("muted", link.label) : "", width);
  }
}
