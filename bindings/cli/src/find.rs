//! `list`, `search`, `route` and `load`.

use std::borrow::Cow;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::json;
use skill_orchestrator::cue::{Cue, CueHooks, Explanation};
use skill_orchestrator::manager::{Filter, Manager, Subset};
use skill_orchestrator::text::shorten;
use skill_orchestrator::{Conversation, Orchestrator, Outcome, Query, SkillId, Tier, Turn, Visibility};

use crate::args::Text;
use crate::batch;
use crate::print::{Printer, warn};

/// Two lines of a narrow terminal.
const BRIEF_CHARS: usize = 150;

#[derive(Deserialize)]
struct Request {
    query: String,
}

#[derive(Serialize)]
struct Hits<'a> {
    hits: Vec<Hit<'a>>,
}

#[derive(Serialize)]
struct Hit<'a> {
    #[serde(skip)]
    skill: SkillId,
    name: &'a str,
    path: Option<Cow<'a, str>>,
    score: f32,
    tier: Tier,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Explanation>,
}

pub(crate) fn list(
    orchestrator: &Orchestrator,
    words: &[String],
    group: Option<&str>,
    ungrouped: bool,
    out: &mut Printer,
) -> Result<()> {
    let mut chat = orchestrator.conversation();
    chat.set_group(group)?;
    let only = match (group, ungrouped) {
        (Some(_), _) => Subset::Members,
        (None, true) => Subset::Ungrouped,
        (None, false) => Subset::All,
    };
    let filter = Filter { text: words.join(" "), group: chat.group().map(|it| it.id), only, ..Filter::default() };
    let skills = Manager::new(&chat).skills(&chat, &filter).to_vec();
    for &id in &skills {
        let skill = &orchestrator.library()[id];
        match (out.is_json, orchestrator.services().visibility(id)) {
            (true, Visibility::Manual) => out.json(&skill.clone().with_manual(true))?,
            (true, _) => out.json(skill)?,
            (false, visibility) => {
                let pack = skill.pack().filter(|_| out.is_brief()).map(|pack| format!("({pack})")).unwrap_or_default();
                let remark = format!("{} {pack}", label(visibility));
                out.row(skill.name(), remark.trim(), &brief(skill.description(), out))?;
            }
        }
    }
    if !warn_if_empty(orchestrator) && skills.is_empty() {
        warn("no skill matches");
    }
    Ok(())
}

pub(crate) fn label(visibility: Visibility) -> &'static str {
    match visibility {
        Visibility::Pinned => "pinned",
        Visibility::Searchable => "",
        Visibility::Manual => "manual-only",
    }
}

pub(crate) fn search(
    orchestrator: &Orchestrator,
    text: &Text,
    limit: usize,
    explain: bool,
    out: &mut Printer,
) -> Result<()> {
    let library = orchestrator.library();
    let answer = |query: &str| -> Result<Hits<'_>> {
        let mut conversation = conversation(orchestrator, text)?;
        let found = conversation.search(Query::new(query).limit(limit))?;
        let index = explain.then(|| orchestrator.index()).flatten();
        let is_visible = |skill| conversation.context().is_visible(skill);
        let hit = |hit: skill_orchestrator::Hit| {
            let why = index.as_ref().map(|index| index.explain(&Query::new(query).filter(&is_visible), hit.skill));
            Ok(Hit {
                skill: hit.skill,
                name: library[hit.skill].name(),
                path: library[hit.skill].path().map(|path| path.to_string_lossy()),
                score: hit.score,
                tier: hit.tier,
                explanation: why.transpose()?,
            })
        };
        Ok(Hits { hits: found.into_iter().map(hit).collect::<Result<_>>()? })
    };
    if text.batch {
        return batch::run(out, |Request { query }| answer(&query));
    }
    let found = answer(&text.words.join(" "))?;
    if out.is_json {
        return Ok(out.json(&found)?);
    }
    for hit in &found.hits {
        let description = brief(library[hit.skill].description(), out);
        let about =
            hit.explanation.as_ref().map_or_else(|| description.to_string(), |why| format!("{description}\n{why}"));
        out.row(hit.name, &format!("{:.2} {:?}", hit.score, hit.tier).to_lowercase(), &about)?;
    }
    if !warn_if_empty(orchestrator) && found.hits.is_empty() {
        warn("no skill matches");
    }
    Ok(())
}

pub(crate) fn route(orchestrator: &Orchestrator, text: &Text, out: &mut Printer) -> Result<()> {
    let answer = |prompt: &str| -> Result<Cue> {
        let mut chat = conversation(orchestrator, text)?;
        // Of the slash commands only this one makes a prompt, and it changes no setting.
        let turn = match prompt.starts_with("/skill:").then(|| chat.command(prompt)).flatten() {
            Some(Outcome::Send { prompt }) => chat.on_prompt(&prompt),
            Some(Outcome::Refuse { reason }) => bail!(reason),
            Some(_) => Turn::default(),
            None => chat.on_prompt(prompt),
        };
        chat.take_diagnostics().iter().for_each(warn);
        if let Some(reason) = turn.refusal {
            bail!(reason);
        }
        let mut cue = chat.hooks::<CueHooks>().map(|cues| cues.last_cue()).unwrap_or_default();
        cue.text = [turn.note, turn.attachment].into_iter().flatten().collect::<Vec<_>>().join("\n\n");
        Ok(cue)
    };
    if text.batch {
        return batch::run(out, |Request { query }| answer(&query));
    }
    let cue = answer(&text.words.join(" "))?;
    if out.is_json {
        return Ok(out.json(&cue)?);
    }
    if !warn_if_empty(orchestrator) && cue.text.is_empty() {
        warn("this prompt gets no cue");
    }
    Ok(out.text(&cue.text)?)
}

pub(crate) fn load(orchestrator: &Orchestrator, name: &str, out: &mut Printer) -> Result<()> {
    let mut chat = orchestrator.conversation();
    let text = chat.load(name)?;
    chat.take_diagnostics().iter().for_each(warn);
    Ok(if out.is_json { out.json(&json!({ "text": text })) } else { out.text(&text) }?)
}

fn conversation(orchestrator: &Orchestrator, text: &Text) -> Result<Conversation> {
    let mut chat = orchestrator.conversation();
    chat.set_group(text.group.as_deref())?;
    Ok(chat)
}

fn brief<'a>(description: &'a str, out: &Printer) -> Cow<'a, str> {
    if out.is_brief() { shorten(description, BRIEF_CHARS) } else { description.into() }
}

fn warn_if_empty(orchestrator: &Orchestrator) -> bool {
    let is_empty = orchestrator.library().is_empty();
    if is_empty {
        warn("no skills were found; name a folder that holds some with --skills");
    }
    is_empty
}
