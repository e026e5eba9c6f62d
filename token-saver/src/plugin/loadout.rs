//! Shorter tool lists, and the `token_tool_search` tool that makes up for them.

use std::collections::BTreeMap;

use bm25::{EmbedderBuilder, Scorer, Tokenizer};
use serde::{Deserialize, Serialize};
use serde_json::json;
use skill_core::{ToolResult, ToolSpec, text};

use super::retrieve::RETRIEVE_TOOL;

/// The name of the tool that finds hidden tools.
pub const SEARCH_TOOL: &str = "token_tool_search";

/// Tools that lead to other tools or to skills. They stay declared in full, and their results stay whole.
pub(super) const GATEWAYS: [&str; 6] = [RETRIEVE_TOOL, SEARCH_TOOL, "skill", "skill_search", "tool_search", "codemode"];

const DEFAULT_HITS: usize = 3;
const MAX_HITS: usize = 5;
/// A description with more characters than this is cut to [`SHORT_DESCRIPTION`].
const LONG_DESCRIPTION: usize = 800;
const SHORT_DESCRIPTION: usize = 420;
/// How many names a search that finds nothing offers instead.
const MAX_NAMES: usize = 60;

/// What a host should change in its tool declarations. Parameter schemas never change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Loadout {
    /// The tools to leave undeclared. They must stay callable.
    pub hidden: Vec<String>,
    /// Shorter descriptions, by tool name.
    pub descriptions: BTreeMap<String, String>,
}

impl Loadout {
    pub(super) fn new(tools: &[ToolSpec], core: &[&str]) -> Self {
        let mut loadout = Self::default();
        for tool in tools.iter().filter(|tool| !GATEWAYS.contains(&tool.name.as_str())) {
            if !core.contains(&tool.name.as_str()) {
                loadout.hidden.push(tool.name.clone());
            } else if tool.description.chars().nth(LONG_DESCRIPTION).is_some() {
                let short = text::shorten(&tool.description, SHORT_DESCRIPTION);
                loadout.descriptions.insert(tool.name.clone(), format!("{short} ({SEARCH_TOOL} has the rest.)"));
            }
        }
        loadout
    }

    pub(super) fn affects(&self, tool: &ToolSpec) -> bool {
        self.hidden.contains(&tool.name) || self.descriptions.contains_key(&tool.name)
    }
}

pub(super) fn spec() -> ToolSpec {
    let properties =
        json!({"query": {"type": "string"}, "limit": {"type": "integer", "minimum": 1, "maximum": MAX_HITS}});
    let description = "Find more tools by what they do. Call one by the name and schema that this returns.";
    ToolSpec::new(SEARCH_TOOL, description, json!({"type": "object", "properties": properties, "required": ["query"]}))
}

#[derive(Deserialize)]
pub(super) struct Request {
    query: String,
    limit: Option<usize>,
}

struct Terms;

impl Tokenizer for Terms {
    fn tokenize(&self, text: &str) -> Vec<String> {
        skill_core::terms(text)
    }
}

impl Request {
    pub(super) fn answer(&self, tools: &[ToolSpec]) -> ToolResult {
        if tools.is_empty() {
            return ToolResult::ok("There are no more tools than those declared.");
        }
        let hits =
            rank(tools, self.query.trim()).into_iter().take(self.limit.unwrap_or(DEFAULT_HITS).clamp(1, MAX_HITS));
        let schemas: Vec<String> = hits.map(|tool| json!(tool).to_string()).collect();
        if schemas.is_empty() {
            let names: Vec<String> = tools.iter().take(MAX_NAMES).map(|tool| text::one_line(&tool.name)).collect();
            return ToolResult::ok(format!("No tool matches. Of {} tools, try: {}", tools.len(), names.join(", ")));
        }
        ToolResult::ok(format!("You can call these now:\n{}", schemas.join("\n")))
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
