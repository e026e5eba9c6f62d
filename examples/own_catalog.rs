//! A catalog that is not files: rows of a table, whose bodies are fetched when they are needed.
//!
//! `cargo run --example own_catalog -- refund`

use serde_json::json;
use skill_orchestrator::{Catalog, CatalogError, Orchestrator, Skill, ToolCall};

/// Stands for a database: name, description, body.
const ROWS: [[&str; 3]; 2] = [
    ["refund", "Refund an order", "You must load the `verify-customer` skill first. Then refund to the original card."],
    ["verify-customer", "Check who a caller is", "Ask for the order number and the postcode."],
];

struct Table(Vec<Skill>);

impl Catalog for Table {
    fn skills(&self) -> &[Skill] {
        &self.0
    }

    fn body(&self, skill: &Skill) -> Result<String, CatalogError> {
        let row = ROWS.iter().find(|[name, ..]| *name == skill.name());
        row.map(|[.., body]| body.to_string()).ok_or_else(|| CatalogError::UnknownSkill(skill.name().into()))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let name = std::env::args().nth(1).ok_or("usage: own_catalog SKILL")?;
    let table = Table(ROWS.iter().map(|[name, description, _]| Skill::new(name, description)).collect());
    let mut chat = Orchestrator::builder().catalog(table).build()?.conversation();
    println!("{}", chat.call_tool(&ToolCall::new("skill", json!({ "name": name }))).unwrap_or_default().text);
    Ok(())
}
