//! Claude Code's names for skills, and its list of them.

use std::collections::HashMap;

use serde_json::Value;
use skill_orchestrator::text::path_in_prompt;
use skill_orchestrator::{Conversation, Library, Orchestrator, Skill, SkillId, Visibility};

/// The Agent Skills format's own bound on a description.
const MAX_DESCRIPTION_CHARS: usize = 1024;

/// What Claude Code calls `skill`: the name of its folder, after `plugin:` if it is a plugin's.
fn host_name(skill: &Skill) -> Option<String> {
    let plugin = skill.name().strip_suffix(skill.declared_name())?;
    Some(format!("{plugin}{}", skill.folder()?.file_name()?.to_str()?))
}

/// The skill that Claude Code loads for `name`.
fn find(library: &Library, name: &str) -> Option<SkillId> {
    let name = name.trim().trim_start_matches('/');
    let by_folder = library.iter().find(|(_, skill)| host_name(skill).is_some_and(|own| own == name));
    by_folder.map(|(id, _)| id).or_else(|| library.find(name))
}

/// Whether Claude Code lists and loads `skill` only once the model has touched a file that its `paths` match.
fn waits_for_files(skill: &Skill) -> bool {
    skill.frontmatter().contains_key("paths")
}

/// Takes in the Skill tool's `response` to a call for `name`, which says whether the skill was loaded and has no body.
///
/// If the tool did not know a skill that only [waits for files](waits_for_files), a cue or a search has found that skill
/// by the task instead. The note that is returned then tells the model to read it.
pub(super) fn after_skill_tool(chat: &mut Conversation, name: &str, response: &Value) -> Option<String> {
    let id = find(chat.context().library(), name)?;
    // A skill that runs in a subagent has another status, and leaves no body in this context.
    if response["success"] == true && response["status"].as_str().is_none_or(|status| status == "inline") {
        chat.loaded_by_host(id);
    }
    let skill = &chat.context().library()[id];
    let is_unknown = response.is_string() && waits_for_files(skill) && chat.context().is_visible(id);
    let file = path_in_prompt(&skill.path().filter(|_| is_unknown)?.to_string_lossy());
    Some(format!("The Skill tool does not have \"{}\" yet. Read it instead: {file}", skill.name()))
}

/// The skill that a `prompt` such as `/name task` puts in the model's context, and the task.
pub(super) fn slash_command<'a>(library: &Library, prompt: &'a str) -> Option<(SkillId, &'a str)> {
    let (command, task) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
    let skill = find(library, command.strip_prefix('/')?)?;
    let is_set_to = |key, value: Value| library[skill].frontmatter().get(key) == Some(&value);
    // A forked skill runs in a subagent, and its body never enters this context.
    (!is_set_to("context", "fork".into()) && !is_set_to("user-invocable", false.into())).then_some((skill, task))
}

/// `listing` without the rows of the skills that we [stand in for](Orchestrator::stands_in_for).
///
/// A row is `- name`, perhaps with ` (alias)`, and then `: description` if Claude Code had room for it. A pinned skill
/// gets its description back.
pub(super) fn trim_listing(orchestrator: &Orchestrator, listing: &str) -> String {
    let library = orchestrator.library();
    let by_host_name: HashMap<_, _> = library.iter().filter_map(|(id, skill)| Some((host_name(skill)?, id))).collect();
    let (mut kept, mut has_removed) = (Vec::new(), false);
    for line in listing.lines() {
        let head = line.strip_prefix("- ").map(|row| row.split_once(": ").map_or(row, |(head, _)| head));
        let name = head.map(|head| head.split_once(" (").map_or(head, |(name, _)| name));
        match name.and_then(|name| by_host_name.get(name)) {
            // Claude Code lists such a skill at the moment that it becomes relevant, which is worth passing on.
            Some(&id) if waits_for_files(&library[id]) => kept.push(line.to_owned()),
            Some(&id) if orchestrator.stands_in_for(library[id].name()) => has_removed = true,
            Some(&id) if !line.contains(": ") && orchestrator.services().visibility(id) == Visibility::Pinned => {
                kept.push(library[id].listing(MAX_DESCRIPTION_CHARS));
            }
            _ => kept.push(line.to_owned()),
        }
    }
    // Without this the model would take the list for complete, and the Skill tool tells it not to guess other names.
    let search = &orchestrator.services().tool_names().search;
    kept.extend(
        has_removed.then(|| format!("\nMore skills are installed. Any name from {search} or a hook works too.")),
    );
    kept.join("\n")
}
