//! Fitting what each word and pair of words says about a prompt: whether it sets a task, and whether it reports a fault.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use foldhash::HashMap;
use skill_cue::fitting::{self, Model};

use crate::regression::{Choice, Signals, fit, weighted_sum};
use crate::suites::{FOLDS, Kind, Prompt};
use crate::{percent, quantile};

/// Reports of faults, model-written, one a line.
const FAULTS: &str = include_str!("../../data/faults.txt");
/// A word in this many of our own prompts is halfway to being wholly ordinary.
const HALF_ORDINARY: f32 = 3.0;
/// The share of typical prompts that need no skill and may still be taken for a report of a fault.
const FALSE_FAULTS: f32 = 0.04;
const STEPS: usize = 150;

pub struct Fitted {
    /// The lines for the model's file.
    pub lines: String,
    /// For each prompt, what weights that were fitted without its fold make of it.
    pub task_odds: Vec<f32>,
    pub is_taken_for_fault: Vec<bool>,
}

/// Only words of our own model-written prompts get weights, so the model learns nothing of a benchmark's subjects.
pub fn fit_tokens(prompts: &[Prompt], own_tasks: &[String]) -> Result<Fitted> {
    let ordinary = fitting::ordinary_prompts().map(|text| (text, Kind::Ordinary));
    let faults = FAULTS.lines().map(|line| (line.replace("\\n", "\n"), Kind::Fault));
    let own: Vec<Prompt> = ordinary.chain(faults).map(|(text, kind)| prompts[0].with_text(text, kind)).collect();
    let in_own = count_names(own.iter().map(|prompt| &prompt.text));
    let in_any = count_names(own.iter().map(|prompt| &prompt.text).chain(own_tasks));
    let common =
        in_any.iter().filter(|(name, count)| **count > 1 || !name.contains(' ')).map(|(name, _)| name.as_str());
    let names: Vec<&str> = fitting::special_token_names().map(|name| -> &str { name }).chain(common).collect();

    let numbers: HashMap<u64, usize> = names.iter().map(|name| fitting::token(name)).zip(0..).collect();
    let blank = Model::parse(&names.iter().map(|name| format!("token\t{name}\n")).collect::<String>());
    let signals = |tokens: Vec<(u64, f32)>| -> Signals {
        tokens.into_iter().filter_map(|(token, count)| Some((*numbers.get(&token)?, count))).collect()
    };
    let (mut tasks, mut faults) = (Vec::new(), Vec::new());
    for prompt in prompts.iter().chain(&own) {
        let sample = prompt.sample(&blank)?;
        let weight = if prompt.fold == FOLDS { 1.0 } else { prompt.pick(prompt.suite.manner) };
        let weight_if = |counts: bool| if counts && prompt.kind != Kind::Optional { weight } else { 0.0 };
        let (is_task, is_fault) = (prompt.kind == Kind::Task, prompt.kind == Kind::Fault);
        tasks.push((prompt.fold, Choice::yes_or_no(signals(sample.typed_tokens), is_task, weight_if(!is_fault))));
        faults.push((prompt.fold, Choice::yes_or_no(signals(sample.all_tokens), is_fault, weight_if(true).min(1.0))));
    }
    let (task_weights, task_odds) = cross_fit(&tasks, names.len(), 0.3);
    let (mut fault_weights, fault_odds) = cross_fit(&faults, names.len(), 0.1);

    let typical = |kind| prompts.iter().zip(&fault_odds).filter(move |(it, _)| it.suite.is_typical && it.kind == kind);
    let bar = quantile(typical(Kind::Ordinary).map(|(_, odds)| *odds), 1.0 - FALSE_FAULTS);
    fault_weights[numbers[&fitting::token(fitting::EVERY_PROMPT)]] -= bar;
    println!("reports of faults recognised: {:.1}%", percent(typical(Kind::Fault).map(|(_, odds)| *odds > bar)));

    let line = |(at, name): (usize, &&str)| {
        let count = in_own.get(*name).filter(|_| !name.contains(' ')).map_or(0.0, |&count| count as f32);
        let ordinariness = count / (count + HALF_ORDINARY);
        format!("token\t{name}\t{:.2}\t{:.2}\t{ordinariness:.2}\n", task_weights[at], fault_weights[at])
    };
    let is_taken_for_fault = fault_odds.iter().map(|&odds| odds > bar).collect();
    Ok(Fitted { lines: names.iter().enumerate().map(line).collect(), task_odds, is_taken_for_fault })
}

/// In how many of `texts` each token's name occurs.
fn count_names<'a>(texts: impl Iterator<Item = &'a String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for name in texts.flat_map(|text| BTreeSet::from_iter(fitting::token_names(text))) {
        *counts.entry(name).or_default() += 1;
    }
    counts
}

/// The weights fitted to all `questions`, and each question's sum under weights fitted without its fold.
fn cross_fit(questions: &[(usize, Choice)], count: usize, shrinkage: f32) -> (Vec<f32>, Vec<f32>) {
    let without = |left_out: Option<usize>| {
        let kept = questions.iter().filter(|(fold, _)| Some(*fold) != left_out).map(|(_, choice)| choice);
        fit(kept, count, shrinkage, STEPS)
    };
    // Our own prompts are in no fold, and get the last weights, which are fitted to everything.
    let mut weights: Vec<_> = (0..FOLDS).map(Some).chain([None]).map(without).collect();
    let sums = questions.iter().map(|(fold, choice)| weighted_sum(&weights[*fold], &choice.options[0].0)).collect();
    (weights.swap_remove(FOLDS), sums)
}
