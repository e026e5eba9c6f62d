//! `deps`: a skill's dependencies as JSON, a tree or a graph.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use skill_orchestrator::deps::{Link, Need};
use skill_orchestrator::scope::Edit;
use skill_orchestrator::{Edges, Library, Orchestrator, Resolver, SkillId};

use crate::args::DependencyEdits;
use crate::organise::known_or_listed;
use crate::print::{Printer, warn};

/// Past this depth a tree stops indenting, so that a long chain prints in linear space.
const MAX_INDENT: usize = 30;

pub(crate) fn batch(orchestrator: &Orchestrator, out: &mut Printer) -> Result<()> {
    #[derive(Deserialize)]
    struct Request {
        name: String,
    }
    crate::batch::run(out, |Request { name }| direct(orchestrator, orchestrator.find(&name)?))
}

pub(crate) fn show(
    orchestrator: Orchestrator,
    name: Option<&str>,
    dot: bool,
    edits: &DependencyEdits,
    out: &mut Printer,
) -> Result<()> {
    let Some(name) = name else {
        let ids = orchestrator.library().iter().map(|(id, _)| id);
        let edges = ids.zip(orchestrator.dependencies().all_edges());
        return graph(
            orchestrator.library(),
            edges.filter_map(|(id, edges)| Some((id, edges.map_err(warn).ok()?))),
            out,
        );
    };
    let root = orchestrator.find(name)?;
    let orchestrator = edited(orchestrator, root, edits)?;
    match (dot, out.is_json) {
        (true, _) => {
            let rows = walk(&orchestrator, root)?;
            graph(orchestrator.library(), rows.into_iter().filter_map(|row| Some((row.skill, row.edges?))), out)
        }
        (false, true) => Ok(out.json(&direct(&orchestrator, root)?)?),
        (false, false) => {
            tree(orchestrator.library(), &walk(&orchestrator, root)?, out)?;
            reasons(&orchestrator.dependencies().links(root)?, out)
        }
    }
}

/// Saves the corrections that `--add`, `--ignore` and `--reset` ask for.
fn edited(orchestrator: Orchestrator, root: SkillId, edits: &DependencyEdits) -> Result<Orchestrator> {
    let (skill, profile) = (orchestrator.library()[root].name().to_owned(), orchestrator.settings().active().clone());
    let listed = |name: &str| {
        [&profile.autoload, &profile.ignored]
            .iter()
            .filter_map(|lists| lists.get(&skill))
            .flatten()
            .any(|other| other == name)
    };
    let mut changes = Vec::new();
    for (names, added, ignored) in
        [(&edits.add, true, false), (&edits.ignore, false, true), (&edits.reset, false, false)]
    {
        let mut dependencies = known_or_listed(&orchestrator, names, listed)?;
        // A glob may match the skill itself. That is a mistake only if it was given by name.
        dependencies.retain(|name| *name != skill || names.contains(name));
        for dependency in dependencies {
            let (profile, skill) = (profile.id.clone(), skill.clone());
            let autoload = Edit::SetAutoload {
                profile: profile.clone(),
                skill: skill.clone(),
                dependency: dependency.clone(),
                on: added,
            };
            changes.extend([autoload, Edit::SetIgnored { profile, skill, dependency, on: ignored }]);
        }
    }
    Ok(if changes.is_empty() { orchestrator } else { orchestrator.edit_all(&changes)? })
}

/// The skills that `skill` points at directly, as JSON.
fn direct(orchestrator: &Orchestrator, skill: SkillId) -> Result<Value> {
    let links = orchestrator.dependencies().links(skill)?;
    let names = |need, is_installed| -> Vec<&str> {
        let fitting = links.iter().filter(|link| link.need() == Some(need) && link.skill.is_some() == is_installed);
        fitting.map(|link| link.name.as_str()).collect()
    };
    let rules: BTreeMap<_, _> = links.iter().filter_map(|link| Some((&link.name, link.rule?))).collect();
    Ok(json!({
        "required": names(Need::Required, true),
        "related": names(Need::Related, true),
        "missing": names(Need::Required, false),
        "rules": rules,
    }))
}

/// Says why each of a skill's own `links` is what it is.
fn reasons(links: &[Link], out: &mut Printer) -> Result<()> {
    if !links.is_empty() {
        writeln!(out, "\nWhy:")?;
    }
    for link in links {
        let reason = match (link.need(), link.rule.unwrap_or_default()) {
            _ if link.added => "required: you added it".to_owned(),
            (None, _) => "ignored: you chose so".to_owned(),
            (_, rule) if link.withheld => format!("asked for, but manual-only: {rule}"),
            (Some(Need::Required), rule) => format!("required: {rule}"),
            (Some(Need::Related), rule) => format!("related: {rule}"),
        };
        out.row(&link.name, &reason, "")?;
    }
    Ok(())
}

fn names<'a>(library: &'a Library, skills: &[SkillId]) -> Vec<&'a str> {
    skills.iter().map(|&skill| library[skill].name()).collect()
}

/// One line of the tree. A skill has its edges only where it first appears.
struct Row {
    skill: SkillId,
    depth: usize,
    is_last: bool,
    edges: Option<Edges>,
}

/// What `root` requires, depth first.
fn walk(orchestrator: &Orchestrator, root: SkillId) -> Result<Vec<Row>> {
    let (mut rows, mut seen) = (Vec::new(), BTreeSet::new());
    let mut waiting = vec![Row { skill: root, depth: 0, is_last: true, edges: None }];
    while let Some(mut row) = waiting.pop() {
        if seen.insert(row.skill) {
            let edges = orchestrator.dependencies().edges(row.skill)?;
            let below = |(at, &skill)| Row { skill, depth: row.depth + 1, is_last: at == 0, edges: None };
            waiting.extend(edges.required.iter().rev().enumerate().map(below));
            row.edges = Some(edges);
        }
        rows.push(row);
    }
    Ok(rows)
}

/// Draws `rows`. The rails are the vertical lines that lead down to the later branches of each ancestor.
fn tree(library: &Library, rows: &[Row], out: &mut Printer) -> Result<()> {
    let mut rails: Vec<&str> = Vec::new();
    for row in rows {
        let mut branch = String::new();
        if row.depth > 0 {
            rails.truncate(row.depth.min(MAX_INDENT) - 1);
            branch = rails.concat() + if row.is_last { "└── " } else { "├── " };
            rails.push(if row.is_last { "    " } else { "│   " });
        }
        let remark = row.edges.as_ref().map_or_else(|| "see above".to_owned(), |edges| remark(library, edges));
        write!(out, "{branch}")?;
        out.row(library[row.skill].name(), &remark, "")?;
    }
    Ok(())
}

fn remark(library: &Library, edges: &Edges) -> String {
    let lists = [
        ("missing", edges.missing.join(", ")),
        ("related", names(library, &edges.related).join(", ")),
        ("asked for, but manual-only unless you --add it", names(library, &edges.withheld).join(", ")),
    ];
    let lists = lists.iter().filter(|(_, names)| !names.is_empty()).map(|(label, names)| format!("({label}: {names})"));
    lists.collect::<Vec<_>>().join(" ")
}

/// Prints `skills` and their edges in Graphviz's DOT language.
fn graph(library: &Library, skills: impl Iterator<Item = (SkillId, Edges)>, out: &mut Printer) -> Result<()> {
    writeln!(out, "digraph skills {{")?;
    for (skill, edges) in skills {
        let from = json!(library[skill].name());
        writeln!(out, "  {from};")?;
        let missing = edges.missing.iter().map(String::as_str).collect();
        let kinds = [
            (names(library, &edges.required), ""),
            (names(library, &edges.related), " [style=dashed]"),
            (missing, " [color=red]"),
        ];
        for (targets, style) in kinds {
            targets.iter().try_for_each(|to| writeln!(out, "  {from} -> {}{style};", json!(to)))?;
        }
    }
    Ok(writeln!(out, "}}")?)
}
