// Skills and settings that several tests use.
import { join } from "node:path";
import { ROOT, sandbox } from "./harness.mjs";

export const EXAMPLES = join(ROOT, "examples/skills");

/** A sandbox in which Pi has the example skills. */
export function withExamples(t, { settings, ...options } = {}) {
  return sandbox(t, { ...options, settings: { skills: [EXAMPLES], ...settings } });
}

export function skillFile(name, description, body = `# About ${name}`) {
  return `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`;
}

/** The files of an active profile with these keys. */
export function profile(keys) {
  return {
    "agent/skill-manager.json": { version: 2, activeProfileId: "default" },
    "agent/skill-profiles/default.json": { version: 1, profileId: "default", profileName: "Default", ...keys },
  };
}

export const DATA_GROUP = {
  groups: [{ id: "data", name: "Data", description: "Tables and queries", shortcutEnabled: true, order: 10 }],
  memberships: { "sql-tuning": ["data"], "csv-cleanup": ["data"] },
};

/** A gate that keeps `write` waiting for the skill `test-first`. */
export const GATE = { "agent/skill-cue.json": { gates: { "test-first": { tools: ["write"] } } } };

/** Another extension, whose factory has this `body`, with `pi` in scope. */
export function otherExtension(box, body) {
  const file = `other${box.extensions.length}.js`;
  box.write({ [file]: `export default (pi) => { ${body} };` });
  return box.path(file);
}
