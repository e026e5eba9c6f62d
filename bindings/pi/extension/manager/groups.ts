/** The manager's first screen: groups on the left, and which skills are in them on the right. */
import type { Group, Row } from "../addon.ts";
import { Dependencies } from "./dependencies.ts";
import { confirm, helpAction, NamingForm } from "./dialogs.ts";
import { block, fit, GUTTER, heading, item, panes, paragraph, rule, spread } from "./draw.ts";
import { createProfile, Profiles } from "./profiles.ts";
import { type Action, Cursor, type Desk, key, letter, type Screen } from "./screen.ts";
import { SkillList } from "./skill-list.ts";

const GROUPS_WIDTH = 24;
/** Descriptions stand beside the names only where they get as much room. */
const NAME_WIDTH = 38;
/** A rule, two lines of description and one of dependencies. */
const DETAIL_HEIGHT = 4;

export class Groups implements Screen {
  readonly title = "Skill groups";
  readonly actions: Action[];
  readonly #desk: Desk;
  readonly skills: SkillList;
  /** Line 0 is the whole profile, and the groups follow. */
  readonly #cursor = new Cursor();
  #onSkills = false;

  constructor(desk: Desk) {
    this.#desk = desk;
    this.skills = new SkillList(desk, () => ({ group: this.#group?.id }));
    this.#cursor.index = desk.overview.groups.findIndex((group) => group.active) + 1;
    this.actions = [
      key("Tab", "pane", "Go between the groups and the skills, as do ← and →", () => {
        this.#onSkills = !this.#onSkills;
      }),
      key("Enter", "use", "Search this group first, or load this skill", () => this.#use()),
      key("Space", "member", "Put the skill in the group, or take it out", () => this.#toggleMember()),
      letter("N", "new", "Create a group", () => this.#create()),
      letter("R", "edit", "Change the group's name, description or short command", () => this.#change()),
      letter("D", "delete", "Delete the group", () => this.#delete()),
      letter("A", "needs", "Choose what loads with the skill", () => {
        const skill = this.skills.selected;
        if (skill) desk.open(new Dependencies(desk, skill.name));
      }),
      key("/", "search", "Search names and descriptions", () => {
        this.#onSkills = true;
        this.skills.startSearch();
      }),
      letter("T", "saver", "Switch the token saver for this profile", () => {
        desk.edit({ type: "set_saver", profile: desk.overview.profile, on: !desk.overview.saver });
      }),
      letter("P", undefined, "Create a profile", () => createProfile(desk)),
      letter("L", "profiles", "List the profiles", () => desk.open(new Profiles(desk))),
      letter("V", "browse", "Read and pin skills in the browser", () => desk.switchView()),
      helpAction(desk, this, [
        ["●", "The scope that is active"],
        ["[x]", "A member of the selected group"],
        ["", "Each change is saved at once."],
      ]),
    ];
  }

  input(key: string, data: string): void {
    if (!this.skills.field && (key === "left" || key === "right")) this.#onSkills = key === "right";
    else if (this.#onSkills || key === "escape") this.skills.input(key, data);
    else this.#cursor.move(key, this.#desk.overview.groups.length + 1);
  }

  render(width: number, height: number): string[] {
    const { theme } = this.#desk;
    const listHeight = height < 2 * DETAIL_HEIGHT ? height : height - DETAIL_HEIGHT;
    const leftWidth = Math.min(GROUPS_WIDTH, Math.floor(width / 3));
    const groups = block(this.#groupLines(leftWidth, listHeight), listHeight);
    const line = (row: Row, room: number): string => this.#skillLine(row, room);
    const skills = this.skills.render(width - leftWidth - GUTTER, listHeight, this.#onSkills, line);
    const [about, more] = this.#onSkills ? this.#aboutSkill() : this.#aboutGroup();
    const detail = [...block(paragraph(about, width, 2), 2), theme.fg("muted", more)];
    return [...panes(theme, groups, leftWidth, skills), rule(theme, width), ...detail];
  }

  get #group(): Group | undefined {
    return this.#desk.overview.groups[this.#cursor.index - 1];
  }

  #groupLines(width: number, height: number): string[] {
    const { theme, overview } = this.#desk;
    const whole = { name: "Whole profile", size: overview.size, active: !overview.groups.some(({ active }) => active) };
    const lines = this.#cursor.draw([whole, ...overview.groups], height - 1, ({ name, size, active }, selected) => {
      const text = spread(`${active ? theme.fg("success", "●") : " "} ${name}`, theme.fg("dim", `${size}`), width - 2);
      return item(theme, text, selected, !this.#onSkills);
    });
    return [heading(theme, "Groups", !this.#onSkills), ...lines];
  }

  #skillLine(row: Row, width: number): string {
    const { theme } = this.#desk;
    const box = row.member ? theme.fg("success", "[x] ") : theme.fg("dim", "[ ] ");
    const name = (this.#group ? box : "") + row.name;
    if (width < 2 * NAME_WIDTH) return fit(name, width);
    return `${fit(name, NAME_WIDTH)} ${theme.fg("dim", fit(row.description, width - NAME_WIDTH - 1))}`;
  }

  #aboutSkill(): [string, string] {
    const skill = this.skills.selected;
    if (!skill) return ["", ""];
    const needs = this.#desk.manager.needs(skill.name);
    return [skill.description, needs.length > 0 ? `Loads with: ${needs.join(", ")}` : ""];
  }

  #aboutGroup(): [string, string] {
    const group = this.#group;
    if (group) return [group.description, `Command: /skill:${group.token}${group.alias ? `, or /${group.token}` : ""}`];
    if (this.#desk.overview.groups.length > 0) return ["The skills of all the groups are searched first.", ""];
    return ["Every skill is searched. To have some searched first, press N and make a group.", ""];
  }

  /** The selected group, for an action that needs one. */
  #chosenGroup(): Group {
    if (!this.#group) throw new Error("Select a group on the left first, or press N to make one.");
    return this.#group;
  }

  #use(): void {
    const skill = this.skills.selected;
    if (!this.#onSkills) this.#desk.activate(this.#group?.id ?? null);
    else if (skill) this.#desk.invoke(skill.handle);
  }

  #toggleMember(): void {
    const [group, skill] = [this.#chosenGroup().id, this.skills.selected];
    const type = skill?.member ? "remove_members" : "add_members";
    if (!this.#onSkills) this.#onSkills = true;
    else if (skill) this.#desk.edit({ type, profile: this.#desk.overview.profile, group, skills: [skill.name] });
  }

  #create(): void {
    const desk = this.#desk;
    const form = new NamingForm(desk, "New group", { name: "", description: "", alias: true }, (naming) => {
      const known = new Set(desk.overview.groups.map(({ id }) => id));
      desk.edit({ type: "create_group", profile: desk.overview.profile, ...naming });
      this.#cursor.index = desk.overview.groups.findIndex(({ id }) => !known.has(id)) + 1;
    });
    desk.open(form);
  }

  #change(): void {
    const [desk, group] = [this.#desk, this.#chosenGroup()];
    desk.open(
      new NamingForm(desk, "Edit group", group, (naming) =>
        desk.edit({ type: "update_group", profile: desk.overview.profile, group: group.id, ...naming }),
      ),
    );
  }

  #delete(): void {
    const [desk, { id, name }] = [this.#desk, this.#chosenGroup()];
    confirm(desk, `Delete the group ${name}? Its skills stay installed.`, () =>
      desk.edit({ type: "delete_group", profile: desk.overview.profile, group: id }),
    );
  }
}
