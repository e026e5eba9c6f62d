/**
 * Shortened results in Pi's transcript. We never change a result or keep a copy of one. The result stays as every
 * extension left it, and a `context_edit` entry gives the model a shorter text in its place.
 */
import { createHash } from "node:crypto";
import type { ExtensionContext, SessionBoundaryDraft, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Replacement } from "./addon.ts";
import { dataIn, textOf } from "./transcript.ts";

/** Pi does not record who made an edit, so this entry lists the hashes of ours. */
const EDITS_ENTRY = "skill-orchestrator:edits";
/** Version 0.1 changed the result itself, and kept the original in an entry of this type. */
const COPY_ENTRY = "skill-orchestrator:original";

function hashOf({ id, text }: Replacement): string {
  return createHash("sha256").update(`${id}\n${text}`).digest("hex").slice(0, 12);
}

/** The entries that put `replacements` before the model. */
export function editsFor(replacements: Replacement[]): SessionBoundaryDraft[] {
  return [
    { type: "custom", customType: EDITS_ENTRY, data: replacements.map(hashOf) },
    ...replacements.map(({ id, text }) => ({
      type: "context_edit" as const,
      targetId: id,
      replacement: { content: text },
    })),
  ];
}

/**
 * The results that we have shortened among `entries`, by their entries' ids. Another extension's edit may hide
 * something, so what it wrote counts as the original, and a result that it edited after us has none.
 */
export function shortenedIn(entries: SessionEntry[]): Map<string, { shown: string; original: string }> {
  const ours = new Set(dataIn<string[]>(entries, EDITS_ENTRY).flat());
  const allowed = new Map<string, Parameters<typeof textOf>[0]>();
  const shortened = new Map<string, { shown: string; original: string }>();
  for (const entry of entries) {
    if (entry.type === "message" && entry.message.role === "toolResult") allowed.set(entry.id, entry.message.content);
    if (entry.type !== "context_edit") continue;
    const [id, text] = [entry.targetId, textOf(entry.replacement?.content ?? "")];
    if (ours.has(hashOf({ id, text }))) {
      shortened.set(id, { shown: text, original: textOf(allowed.get(id) ?? "") });
    } else {
      allowed.set(id, text);
      shortened.delete(id);
    }
  }
  return shortened;
}

/** The original that a marker calls `id`. It may be on another branch, since the summary of a branch may quote an id. */
export function findOriginal({ sessionManager }: ExtensionContext, id: string): string | undefined {
  const among = (entries: SessionEntry[]) =>
    [...shortenedIn(entries).values()].find(({ shown }) => shown.endsWith(`=${id}]`))?.original;
  const all = sessionManager.getEntries();
  const copy = dataIn<{ id: string; text: string }>(all, COPY_ENTRY).find((copy) => copy.id === id);
  return copy?.text ?? among(sessionManager.getBranch()) ?? among(all);
}
