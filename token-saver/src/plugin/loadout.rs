//! Shorter tool lists, and the tool search that makes up for them.

use std::collections::BTreeMap;

use bm25::{EmbedderBuilder, Scorer, Tokenizer};
use serde::{Deserialize, Serialize};
use serde_json::json;
use skill_core::{ToolResult, ToolSpec, text};

const DEFAULT_HITS: usize = 3;
const MAX_HITS: usize = 5;
/// A description with more characters than this is cut to [`SHORT_DESCRIPTION`].
const LONG_DESCRIPTION: usize = 800;
const SHORT_DESCRIPTION: usize = 420;
/// How many names a search that finds nothing offers instead.
const MAX_NAMES: usize = 60;

/// What a host should change in the tool declarations of its next request. Parameter schemas never change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Loadout {
    /// The tools to leave undeclared. Declare all others: many providers let a model call only what is declared.
    pub hidden: Vec<String>,
    /// Shorter descriptions, by tool name.
    pub descriptions: BTreeMap<String, String>,
}

impl Loadout {
    /// Hides those of `tools` that are not in `core`, and shortens the long descriptions of the rest.
    pub(super) fn new<'a>(tools: impl Iterator<Item = &'a ToolSpec>, core: &[&str], search_tool: &str) -> Self {
        let mut loadout = Self::default();
        for tool in tools {
            if !core.contains(&tool.name.as_str()) {
                loadout.hidden.push(tool.name.clone());
            } else if tool.description.chars().nth(LONG_DESCRIPTION).is_some() {
                let short = text::shorten(&tool.description, SHORT_DESCRIPTION);
                loadout.descriptions.insert(tool.name.clone(), format!("{short} ({search_tool} has the rest.)"));
            }
        }
        loadout
    }

    pub(super) fn affects(&self, tool: &ToolSpec) -> bool {
        self.hidden.contains(&tool.name) || self.descriptions.contains_key(&tool.name)
    }

    /// How many bytes of the declaration of `tool` it takes out of a request.
    pub(super) fn bytes_saved(&self, tool: &ToolSpec) -> usize {
        match self.descriptions.get(&tool.name) {
            Some(short) => tool.description.len().saturating_sub(short.len()),
            None if self.hidden.contains(&tool.name) => declared_bytes(tool),
            None => 0,
        }
    }
}

pub(super) fn declared_bytes(tool: &ToolSpec) -> usize {
    json!(tool).to_string().len()
}

pub(super) fn spec(name: &str) -> ToolSpec {
    let properties =
        json!({"query": {"type": "string"}, "limit": {"type": "integer", "minimum": 1, "maximum": MAX_HITS}});
    let description = "Find more tools by what they do, so that you can call them.";
    ToolSpec::new(name, description, json!({"type": "object", "properties": properties, "required": ["query"]}))
}

/// The arguments of the tool search.
#[derive(Deserialize)]
pub(super) struct Request {
    query: String,
    limit: Option<usize>,
}

impl Request {
    /// Those of `tools` that the search finds, best first.
    pub(super) fn hits<'a>(&self, tools: &'a [ToolSpec]) -> Vec<&'a ToolSpec> {
        let mut hits = if tools.is_empty() { Vec::new() } else { rank(tools, self.query.trim()) };
        hits.truncate(self.limit.unwrap_or(DEFAULT_HITS).clamp(1, MAX_HITS));
        hits
    }
}

/// What the model is told when a search of `tools` has found `hits`.
pub(super) fn answer(hits: &[&ToolSpec], tools: &[ToolSpec]) -> ToolResult {
    if tools.is_empty() {
        return ToolResult::ok("There are no more tools than those declared.");
    }
    if hits.is_empty() {
        let names: Vec<String> = tools.iter().take(MAX_NAMES).map(|tool| text::one_line(&tool.name)).collect();
        return ToolResult::ok(format!("No tool matches. Of {} tools, try: {}", tools.len(), names.join(", ")));
    }
    let schemas: Vec<String> = hits.iter().map(|tool| json!(tool).to_string()).collect();
    ToolResult::ok(format!("You can call these now:\n{}", schemas.join("\n")))
}

/// Splits a text into words for the `bm25` crate, in the same way as for skills.
struct Terms;

impl Tokenizer for Terms {
    fn tokenize(&self, text: &str) -> Vec<String> {
        skill_core::terms(text)
    }
}

/// The tools that match `query`: one with that very name first, then by score, then by name.
fn rank<'a>(tools: &'a [ToolSpec], query: &str) -> Vec<&'a ToolSpec> {
    let document = |tool: &ToolSpec| {
        let parameters = tool.parameters["properties"].as_object().into_iter().flat_map(|properties| properties.keys());
        [&tool.name, &tool.name, &tool.description]
            .into_iter()
            .chain(parameters)
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let documents: Vec<String> = tools.iter().map(document).collect();
    let corpus: Vec<&str> = documents.iter().map(String::as_str).collect();
    let embedder = EmbedderBuilder::<u32, _>::with_tokenizer_and_fit_to_corpus(Terms, &corpus).build();
    let mut scorer = Scorer::new();
    corpus.iter().enumerate().for_each(|(index, document)| scorer.upsert(&index, embedder.embed(document)));

    let wanted = embedder.embed(query);
    let score = |(index, tool): (usize, &'a ToolSpec)| match tool.name == query {
        true => (f32::INFINITY, tool),
        false => (scorer.score(&index, &wanted).unwrap_or_default(), tool),
    };
    let mut hits: Vec<(f32, &ToolSpec)> =
        tools.iter().enumerate().map(score).filter(|&(score, _)| score > 0.0).collect();
    hits.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.name.cmp(&b.1.name)));
    hits.into_iter().map(|(_, tool)| tool).collect()
}
