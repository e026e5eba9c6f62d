//! Your own router, here on the `bm25` crate. Scope, cues and the tools work on it as they do on ours.
//!
//! `cargo run --example own_router -- examples/skills "slow SQL query"`

use bm25::{Embedder, EmbedderBuilder, Scorer, Tokenizer};
use serde_json::json;
use skill_orchestrator::{CatalogError, Hit, Library, Orchestrator, Query, Router, SkillId, Tier, ToolCall, terms};

#[derive(Default)]
struct Terms;

impl Tokenizer for Terms {
    fn tokenize(&self, text: &str) -> Vec<String> {
        terms(text)
    }
}

struct Bm25 {
    embedder: Embedder<u32, Terms>,
    scorer: Scorer<SkillId>,
}

impl Bm25 {
    fn new(library: &Library) -> Self {
        let embedder = EmbedderBuilder::with_avgdl(16.0).build();
        let mut scorer = Scorer::new();
        for (id, skill) in library.iter() {
            scorer.upsert(&id, embedder.embed(&format!("{} {}", skill.name(), skill.description())));
        }
        Self { embedder, scorer }
    }
}

impl Router for Bm25 {
    fn search(&self, query: &Query<'_>) -> Result<Vec<Hit>, CatalogError> {
        let mut matches = self.scorer.matches(&self.embedder.embed(query.text));
        matches.retain(|found| (query.filter)(found.id));
        matches.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id)));
        let tier = |score| if score > 5.0 { Tier::Strong } else { Tier::Possible };
        Ok(matches.iter().take(query.limit).map(|found| Hit::new(found.id, found.score, tier(found.score))).collect())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, skills, query] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: own_router SKILLS QUERY".into());
    };
    let mut chat = Orchestrator::builder().skills_dir(skills).router(Bm25::new).build()?.conversation();
    println!("{}", chat.call_tool(&ToolCall::new("skill_search", json!({ "query": query }))).unwrap_or_default().text);
    Ok(())
}
