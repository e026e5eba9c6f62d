/** The extensions whose jobs this one does. Two that do one job get in each other's way. */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** Each, with a command that gives it away, if it has one. */
const REPLACED: [name: string, command?: string][] = [
  ["pi-skill-orchestrator", "skill-manager"],
  ["pi-skill-cue", "cue-report"],
  ["pi-skill-gate", "skill-gate"],
  ["pi-skill-autocomplete"],
];

/** A warning about those that are installed, if any are. Ask before our own commands are registered. */
export function rivalWarning(pi: ExtensionAPI): string | undefined {
  const commands = pi.getCommands().flatMap(({ source, name }) => (source === "extension" ? [name] : []));
  const { packages, extensions } = pi.getSettings();
  const sources = JSON.stringify([packages, extensions]);
  const found = REPLACED.filter(([name, command]) => (command ? commands.includes(command) : sources.includes(name)));
  if (found.length === 0) return undefined;
  const names = found.map(([name]) => name).join(", ");
  return `also installed, and doing the same job: ${names}. Take it out with \`pi remove\`; its settings carry over.`;
}
