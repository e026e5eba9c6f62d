/** The manager's first screen: groups on the left, and which skills are in them on the right. */
import { visibleWidth } from "@earendil-works/pi-tui";
import type { Group, Row, Subset } from "../addon.ts";
import { Dependencies } from "./dependencies.ts";
import { confirm, helpAction, NamingForm } from "./dialogs.ts";
import { block, checkbox, fit, GUTTER, heading, item, panes, paragraph, rule, spread } from "./draw.ts";
import { createProfile, Profiles } from "./profiles.ts";
import { type Action, Cursor, type Desk, key, letter, type Screen } from "./screen.ts";
import { SkillList } from "./skill-list.ts";
import { Suggestions } from "./suggestions.ts";

const GROUPS_WIDTH = 30;
const PACK_WIDTH = 18;
/** Descriptions stand beside the names only where they get as much room. */
const NAME_WIDTH = 38;
/** A rule, two lines of description and one of dependencies. */
const DETAIL_HEIGHT = 4;
const LIST_NAMES: Record<Subset, string> = { all: "Skills", members: "Members", ungrouped: "Ungrouped" };

export class Groups implements Screen {
  readonly title = "Skill groups";
  readonly actions: Action[];
  readonly #desk: Desk;
  readonly skills: SkillList;
  /** Line 0 is the whole profile, and the groups follow. */
  readonly #cursor = new Cursor();
  #onSkills = false;
  #subset: Subset = "all";

  constructor(desk: Desk) {
    this.#desk = desk;
    this.skills = new SkillList(desk, () => ({ group: this.#group?.id, only: this.#listed }));
    this.#cursor.index = desk.overview.groups.findIndex((group) => group.active) + 1;
    this.actions = [
      key("Tab", "pane", "Go between the groups and the skills, as do ← and →", () => {
        this.#onSkills = !this.#onSkills;
      }),
      key("Enter", "use", "Search this group first, or load this skill", () => this.#use()),
      key("Space", "member", "Put the skill in the group, or take it out", () => this.#toggleMember()),
      key("+", "add all", "Put all the listed skills in the group", () => this.#changeAll("add_members")),
      key("-", undefined, "Take all the listed skills out of it", () => this.#changeAll("remove_members")),
      letter("S", "suggest", "Suggest groups for the skills that are in none", () => this.#suggest()),
      letter("N", "new", "Create a group", () => this.#create()),
      letter("R", "edit", "Change the group's name, description or short command", () => this.#change()),
      letter("D", "delete", "Delete the group", () => this.#delete()),
      letter("F", "list", "List all skills, the group's members, or the ungrouped", () => this.#nextSubset()),
      letter("A", "needs", "Choose what loads with the skill", () => {
        const skill = this.skills.selected;
        if (skill) desk.open(new Dependencies(desk, skill.name));
      }),
      key("/", "search", "Search names, packs and descriptions, or by a glob: python-*", () => {
        this.#onSkills = true;
        this.skills.startSearch();
      }),
      letter("W", undefined, "Narrow the whole profile to its groups' members, or undo that", () => {
        desk.edit({ type: "update_profile", profile: desk.overview.profile, narrowed: !desk.overview.narrowed });
      }),
      letter("T", undefined, "Switch the token saver for this profile", () => {
        desk.edit({ type: "set_saver", profile: desk.overview.profile, on: !desk.overview.saver });
      }),
      letter("P", undefined, "Create a profile", () => createProfile(desk)),
      letter("L", "profiles", "List the profiles", () => desk.open(new Profiles(desk))),
      letter("V", "pins", "Read and pin skills in the browser", () => desk.switchView()),
      helpAction(desk, this, [
        ["●", "The scope that is active"],
        ["[x]", "A member of the selected group"],
      ]),
    ];
  }

  input(key: string, data: string): void {
    if (!this.skills.field && (key === "left" || key === "right")) this.#onSkills = key === "right";
    else if (this.#onSkills || key === "escape") this.skills.input(key, data);
    else this.#moveAmongGroups(key);
  }

  render(width: number, height: number): string[] {
    const { theme } = this.#desk;
    const listHeight = height < 2 * DETAIL_HEIGHT ? height : height - DETAIL_HEIGHT;
    const leftWidth = Math.min(GROUPS_WIDTH, Math.floor(width * 0.36));
    const groups = block(this.#groupLines(leftWidth, listHeight), listHeight);
    const line = (row: Row, room: number): string => this.#skillLine(row, room);
    const skills = this.skills.render(
      width - leftWidth - GUTTER,
      listHeight,
      this.#onSkills,
      line,
      LIST_NAMES[this.#listed],
    );
    const [about, more] = this.#onSkills ? this.#aboutSkill() : this.#aboutGroup();
    const detail = [...block(paragraph(about, width, 2), 2), theme.fg("muted", more)];
    return [...panes(theme, groups, leftWidth, skills), rule(theme, width), ...detail];
  }

  get #group(): Group | undefined {
    return this.#desk.overview.groups[this.#cursor.index - 1];
  }

  /** The whole profile has no members of its own, so there the list of members holds every skill. */
  get #listed(): Subset {
    return this.#subset === "members" && !this.#group ? "all" : this.#subset;
  }

  #moveAmongGroups(key: string): void {
    this.#cursor.move(key, this.#desk.overview.groups.length + 1);
    if (this.#subset === "members") this.skills.rewind();
  }

  #nextSubset(): void {
    const next = { all: this.#group ? "members" : "ungrouped", members: "ungrouped", ungrouped: "all" } as const;
    this.#subset = next[this.#listed];
    this.skills.rewind();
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
    const name = (this.#group ? `${checkbox(theme, row.member)} ` : "") + row.name;
    // The name matters more, so the pack gets only the room that is left.
    const packWidth = Math.min(PACK_WIDTH, width - visibleWidth(name) - 1);
    const pack = row.pack && packWidth > 3 ? theme.fg("muted", fit(row.pack, packWidth).trimEnd()) : "";
    if (width < 2 * NAME_WIDTH + PACK_WIDTH) return spread(name, pack, width);
    return spread(`${fit(name, NAME_WIDTH)} ${theme.fg("dim", row.description)}`, pack, width);
  }

  #aboutSkill(): [string, string] {
    const skill = this.skills.selected;
    if (!skill) return ["", ""];
    const needs = this.#desk.manager.needs(skill.name);
    const facts = [needs.length > 0 && `Loads with: ${needs.join(", ")}`, skill.pack && `Pack: ${skill.pack}`];
    return [skill.description, facts.filter(Boolean).join(" · ")];
  }

  #aboutGroup(): [string, string] {
    const group = this.#group;
    if (group) return [group.description, `Command: /skill:${group.token}${group.alias ? `, or /${group.token}` : ""}`];
    const { groups, narrowed, ungrouped } = this.#desk.overview;
    if (groups.length === 0) return ["Every skill is searched. Press S for suggested groups, or N to make one.", ""];
    const about = narrowed
      ? "The groups' members are searched first. W has every skill searched alike."
      : "Every skill is searched alike. W narrows that to the groups' members.";
    return [about, `In no group: ${ungrouped}`];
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

  #changeAll(type: "add_members" | "remove_members"): void {
    const [desk, { id, name }] = [this.#desk, this.#chosenGroup()];
    const skills = desk.manager.listed(this.skills.filter);
    const listed = `the listed skills (${skills.length})`;
    confirm(desk, type === "add_members" ? `Put ${listed} in ${name}?` : `Take ${listed} out of ${name}?`, () =>
      desk.edit({ type, profile: desk.overview.profile, group: id, skills }),
    );
  }

  #suggest(): void {
    const firstNew = this.#desk.overview.groups.length + 1;
    const showMembers = (): void => {
      this.#cursor.index = firstNew;
      this.#subset = "members";
      this.#onSkills = false;
      this.skills.rewind();
    };
    this.#desk.open(new Suggestions(this.#desk, showMembers));
  }

  #create(): void {
    const desk = this.#desk;
    const form = new NamingForm(desk, "New group", { name: "", description: "", alias: true }, (naming) => {
      const known = new Set(desk.overview.groups.map(({ id }) => id));
      desk.edit({ type: "create_group", profile: desk.overview.profile, ...naming });
      this.#cursor.index = desk.overview.groups.findIndex(({ id }) => !known.has(id)) + 1;
      if (this.#subset === "members") this.#subset = "all";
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
