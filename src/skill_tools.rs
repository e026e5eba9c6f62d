//! The plugin that stands in for the catalog: a stub, `skill_search` and `skill`.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use skill_core::text::{one_line, shorten, without_tags};
use skill_core::{
    Context, Error, HookResult, Hooks, Message, Plugin, Query, Reaction, Services, SkillId, ToolCall, ToolResult,
    ToolSpec, Visibility,
};
use skill_deps::{Frame, bundle_text};
use skill_scope::Settings;

pub(crate) const NAME: &str = "skills";
const SEARCH: &str = "skill_search";
const LOAD: &str = "skill";

const STUB: &str = "Skills are instructions for particular tasks, kept out of this prompt. Before a task that may have \
                    one, call skill_search; load what fits with skill, and follow it.";
/// Starts the note that tells the model of a change of scope.
const SCOPE_NOTE: &str = "Skill scope: ";

const DEFAULT_HITS: usize = 5;
const MAX_HITS: usize = 8;
/// The Agent Skills format's own bound on a description, so a pinned skill is listed as other hosts list it.
const MAX_PINNED_CHARS: usize = 1024;

pub(crate) struct SkillTools {
    settings: Arc<Settings>,
    system_prompt: String,
}

impl SkillTools {
    pub(crate) fn new(settings: Arc<Settings>, services: &Services) -> Self {
        let pinned = services.library().iter().filter(|&(id, _)| services.visibility(id) == Visibility::Pinned);
        let listings: Vec<_> = pinned.map(|(_, skill)| skill.listing(MAX_PINNED_CHARS)).collect();
        let system_prompt = match listings.is_empty() {
            true => STUB.to_owned(),
            false => format!("{STUB} These need no search:\n{}", listings.join("\n")),
        };
        Self { settings, system_prompt }
    }
}

impl Plugin for SkillTools {
    fn name(&self) -> &str {
        NAME
    }

    fn start(&self, saved: Option<&Value>) -> HookResult<Box<dyn Hooks>> {
        let told = saved.and_then(Value::as_str).map(str::to_owned);
        Ok(Box::new(SkillHooks { settings: self.settings.clone(), told }))
    }

    fn tools(&self) -> Vec<ToolSpec> {
        let search = json!({
            "type": "object",
            "properties": {
                "query": { "type": "string", "description": "The task, in a few words" },
                "limit": { "type": "integer", "minimum": 1, "maximum": MAX_HITS },
                "scope": { "type": "string", "enum": ["active", "global"] },
            },
            "required": ["query"],
        });
        let load = json!({ "type": "object", "properties": { "name": { "type": "string" } }, "required": ["name"] });
        vec![
            ToolSpec::new(
                SEARCH,
                "Find skills for a task. Scope global looks past the user's preferred skills.",
                search,
            ),
            ToolSpec::new(LOAD, "Load a skill by name, with the skills it requires.", load),
        ]
    }

    fn system_prompt(&self) -> Option<String> {
        Some(self.system_prompt.clone())
    }
}

struct SkillHooks {
    settings: Arc<Settings>,
    /// The group that the model believes to be active.
    told: Option<String>,
}

#[derive(Deserialize)]
struct Search {
    query: String,
    limit: Option<f64>,
    scope: Option<Reach>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reach {
    Active,
    Global,
}

#[derive(Deserialize)]
struct Load {
    name: String,
}

impl Hooks for SkillHooks {
    fn on_prompt(&mut self, _prompt: &str, cx: &mut Context) -> HookResult<Reaction> {
        let group = cx.group().map(|id| self.settings.active().group(id).map_or(id, |group| &group.name));
        let group = group.map(|name| without_tags(&one_line(name)).into_owned());
        if group == self.told {
            return Ok(Reaction::Pass);
        }
        self.told = group;
        Ok(Reaction::Note(match &self.told {
            Some(name) => {
                format!("{SCOPE_NOTE}the user chose the group \"{name}\", which {SEARCH} now looks in first.")
            }
            None => format!("{SCOPE_NOTE}no group is active now."),
        }))
    }

    fn call_tool(&mut self, call: &ToolCall, cx: &mut Context) -> HookResult<ToolResult> {
        let answer = match call.name.as_str() {
            SEARCH => call.arguments().map(|request| self.search(&request, cx)),
            _ => call.arguments().map(|Load { name }| load(&name, call.nested, cx)),
        };
        Ok(answer.unwrap_or_else(|invalid| invalid))
    }

    fn context_changed(&mut self, messages: &[Message<'_>], _cx: &mut Context) -> HookResult<()> {
        let prompts = messages.iter().rev().filter(|message| message.call.is_none());
        // What a skill's body says is no note of ours.
        let prompts = prompts.filter(|message| message.text.contains(SCOPE_NOTE));
        let prompts = prompts.map(|message| Frame::parse(message.text).map_or(message.text, |frame| frame.prompt));
        let latest = prompts.flat_map(|text| text.lines().rev()).find(|line| line.starts_with(SCOPE_NOTE));
        self.told = latest.and_then(|note| Some(note.split_once('"')?.1.rsplit_once('"')?.0.to_owned()));
        Ok(())
    }

    fn save(&self) -> Option<Value> {
        self.told.clone().map(Value::from)
    }
}

impl SkillHooks {
    fn search(&self, request: &Search, cx: &mut Context) -> ToolResult {
        if request.query.trim().is_empty() {
            return ToolResult::error("The query is empty. Say what the task is.");
        }
        let limit = request.limit.map_or(DEFAULT_HITS, |limit| (limit as usize).clamp(1, MAX_HITS));
        let query = Query::new(&request.query).limit(limit);
        let hits = match request.scope {
            Some(Reach::Global) => cx.search_everywhere(query),
            Some(Reach::Active) | None => cx.search(query),
        };
        if hits.is_empty() {
            return ToolResult::ok("No skill matches. Go on without one, or try other words.");
        }
        let max_chars = self.settings.active().description_limit;
        let line = |skill: SkillId| match cx.is_loaded(skill) {
            true => format!("- {} (already loaded)", cx.library()[skill].name()),
            false => cx.library()[skill].listing(max_chars),
        };
        let lines: Vec<_> = hits.iter().map(|hit| line(hit.skill)).collect();
        ToolResult::ok(format!("Best first; load one with {LOAD} only if it fits:\n{}", lines.join("\n")))
    }
}

fn load(name: &str, nested: bool, cx: &mut Context) -> ToolResult {
    // A manual-only skill answers as one that does not exist.
    let Some(root) = cx.library().find_typed(name).filter(|&skill| cx.is_visible(skill)) else {
        return unknown(name, cx);
    };
    if !cx.may_load(root) {
        let name = cx.library()[root].name();
        return ToolResult::error(format!(
            "\"{name}\" is outside the user's preferred skills. If none of those fits, find it with {SEARCH} and scope global, then load it."
        ));
    }
    let unreadable =
        |error: Error| ToolResult::error(format!("The skill cannot be read: {}", without_tags(&error.to_string())));
    bundle(root, nested, cx).map_or_else(unreadable, ToolResult::ok)
}

/// The text of `root` and what it requires. A script has none of what the model has, so a `nested` call gets every body.
pub(crate) fn bundle(root: SkillId, nested: bool, cx: &mut Context) -> Result<String, Error> {
    let bundle = cx.services().resolver().resolve(&[root], &|skill, body| !nested && cx.has_body(skill, body))?;
    Ok(bundle_text(&bundle, cx))
}

fn unknown(name: &str, cx: &mut Context) -> ToolResult {
    let nearest = cx.library().nearest(name, |skill| cx.is_visible(skill));
    ToolResult::error(match offered_names(&nearest, cx) {
        Some(names) => format!("No skill of that name can be loaded. Nearest names: {names}."),
        None => format!("No skill of that name can be loaded. Find one with {SEARCH}."),
    })
}

/// The line that tells the model which of its skills are no longer in its context.
pub(crate) fn dropped_note(dropped: &[SkillId], cx: &mut Context) -> Option<String> {
    /// One line's worth.
    const MAX_CHARS: usize = 600;
    let visible: Vec<_> = dropped.iter().copied().filter(|&skill| cx.is_visible(skill)).collect();
    let names = offered_names(&visible, cx)?;
    Some(format!(
        "These skills were loaded and have left your context; load any that you still need: {}",
        shorten(&names, MAX_CHARS)
    ))
}

/// The names of `skills`, if there are any. Once the model is told of a skill, it may load it.
fn offered_names(skills: &[SkillId], cx: &mut Context) -> Option<String> {
    skills.iter().for_each(|&skill| cx.offer(skill));
    let names: Vec<_> = skills.iter().map(|&skill| cx.library()[skill].name()).collect();
    (!names.is_empty()).then(|| names.join(", "))
}
