//! The plugin that stands in for the catalog: a stub, `skill_search` and `skill`.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use skill_core::text::{one_line, path_in_prompt, shorten, without_tags};
use skill_core::{
    Context, Error, FileRefusal, HookResult, Hooks, Loader, Message, Plugin, Query, Reaction, Services, SkillId,
    ToolCall, ToolNames, ToolResult, ToolSpec, Visibility,
};
use skill_deps::References;
use skill_scope::Settings;

pub(crate) const NAME: &str = "skills";

/// Starts the note that tells the model of a change of scope.
const SCOPE_NOTE: &str = "Skill scope: ";

const DEFAULT_HITS: usize = 5;
const MAX_HITS: usize = 8;
/// The Agent Skills format's own bound on a description, so a pinned skill is listed as other hosts list it.
const MAX_PINNED_CHARS: usize = 1024;

pub(crate) struct SkillTools {
    settings: Arc<Settings>,
    names: ToolNames,
    system_prompt: String,
}

impl SkillTools {
    pub(crate) fn new(settings: Arc<Settings>, services: &Services, stub: Option<&str>) -> Self {
        let names = services.tool_names().clone();
        let ToolNames { search, load, .. } = &names;
        let own_stub = format!(
            "Skills are instructions for particular tasks, kept out of this prompt. Before a task that may have one, \
             call {search}; load what fits with {load}, and follow it."
        );
        let stub = stub.unwrap_or(&own_stub);
        let pinned = services.library().iter().filter(|&(id, _)| services.visibility(id) == Visibility::Pinned);
        let listings: Vec<_> = pinned.map(|(_, skill)| skill.listing(MAX_PINNED_CHARS)).collect();
        let system_prompt = match listings.is_empty() || names.loader == Loader::HostTool {
            true => stub.to_owned(),
            false => format!("{stub}\nThese need no search:\n{}", listings.join("\n")),
        };
        Self { settings, names, system_prompt }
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
        let load = json!({
            "type": "object",
            "properties": { "name": { "type": "string" }, "file": { "type": "string" } },
            "required": ["name"],
        });
        let mut tools = vec![
            ToolSpec::new(
                &self.names.search,
                "Find skills for a task. Scope global looks past the user's preferred skills.",
                search,
            ),
            ToolSpec::new(
                &self.names.load,
                "Load a skill by name, with the skills it requires; or one file in its folder.",
                load,
            ),
        ];
        tools.retain(|tool| self.names.loader != Loader::HostTool || tool.name != self.names.load);
        tools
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
    file: Option<String>,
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
                format!(
                    "{SCOPE_NOTE}the user chose the group \"{name}\", which {} now looks in first.",
                    cx.tool_names().search
                )
            }
            None => format!("{SCOPE_NOTE}no group is active now."),
        }))
    }

    fn call_tool(&mut self, call: &ToolCall, cx: &mut Context) -> HookResult<ToolResult> {
        let answer = match call.name == cx.tool_names().search {
            true => call.arguments().map(|request| self.search(&request, cx)),
            false => call.arguments().map(|request| load(&request, call.nested, cx)),
        };
        Ok(answer.unwrap_or_else(|invalid| invalid))
    }

    fn context_changed(&mut self, messages: &[Message<'_>], _cx: &mut Context) -> HookResult<()> {
        let prompts = messages.iter().rev().filter(|message| message.call.is_none());
        // What a skill's body says is no note of ours.
        let prompts = prompts.filter(|message| message.text.contains(SCOPE_NOTE));
        let prompts = prompts.map(|message| References::before_attachment(message.text));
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
        let Ok(hits) = hits.map_err(|error| cx.warn(error.into())) else {
            return ToolResult::error("Search is unavailable just now. Go on without a skill, or try again later.");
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
        ToolResult::ok(format!(
            "Best first; load one with {} only if it fits:\n{}",
            cx.tool_names().load,
            lines.join("\n")
        ))
    }
}

fn load(Load { name, file }: &Load, nested: bool, cx: &mut Context) -> ToolResult {
    // A manual-only skill answers as one that does not exist.
    let Some(root) = cx.library().find_typed(name).filter(|&skill| cx.is_visible(skill)) else {
        return unknown(name, cx);
    };
    if !(cx.may_load(root) || file.is_some() && cx.is_loaded(root)) {
        let (name, search) = (cx.library()[root].name(), &cx.tool_names().search);
        return ToolResult::error(format!(
            "\"{name}\" is outside the user's preferred skills. If none of those fits, find it with {search} and scope global, then load it."
        ));
    }
    // Models that must fill in every parameter pass an empty text, or the skill's own file, when they mean none.
    let file = file.as_deref().map(str::trim).filter(|file| !file.is_empty() && !file.eq_ignore_ascii_case("SKILL.md"));
    let text = match file {
        Some(path) => cx.library().read_file(root, relative_to(cx.library()[root].folder(), path)),
        None => skill_deps::load(&[root], nested, cx),
    };
    text.map_or_else(|error| explain(error, root, cx), ToolResult::ok)
}

/// `path` without the skill's `folder` at its start. A loaded skill shows that folder, so a model may pass it back.
fn relative_to<'a>(folder: Option<&Path>, path: &'a str) -> &'a str {
    folder.and_then(|folder| Path::new(path).strip_prefix(folder).ok()?.to_str()).unwrap_or(path)
}

/// What the model is told when a skill or one of its files cannot be read.
fn explain(error: Error, skill: SkillId, cx: &mut Context) -> ToolResult {
    /// About a hundred paths.
    const MAX_LIST_CHARS: usize = 4000;
    ToolResult::error(match error {
        Error::SkillFile(refusal @ (FileRefusal::Missing | FileRefusal::Outside)) => {
            let files = cx.library().files(skill).unwrap_or_default().join(", ");
            let files = if files.is_empty() { "none".into() } else { shorten(&files, MAX_LIST_CHARS) };
            format!("Not read: {refusal}. Its files: {}", path_in_prompt(&files))
        }
        Error::SkillFile(refusal) => format!("Not read: {refusal}."),
        // A store's own message may hold addresses or credentials, so only the user gets it.
        error => {
            cx.warn(error.into());
            "The skill cannot be read just now. Go on without it, or try again later.".to_owned()
        }
    })
}

fn unknown(name: &str, cx: &mut Context) -> ToolResult {
    let nearest = cx.library().nearest(name, |skill| cx.is_visible(skill));
    ToolResult::error(match offered_names(&nearest, cx) {
        Some(names) => format!("No skill of that name can be loaded. Nearest names: {names}."),
        None => format!("No skill of that name can be loaded. Find one with {}.", cx.tool_names().search),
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
