//! Fits the weights that `skill-cue` ranks skills and chooses tiers with. See `docs/routing.md`.

mod regression;
mod suites;
mod tokens;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use skill_core::SkillId;
use skill_cue::fitting::{Model, RANKING_SIGNALS, Sample, TIER_SIGNALS};

use regression::{Choice, fit, numbered, weighted_sum};
use suites::{Kind, Prompt};

/// The share of typical prompts that need no skill and get no shortlist. More silence loses more right skills.
const SILENCE: f32 = 0.66;
/// How many skills a cue can show.
const SHOWN: usize = 5;
const STEPS: usize = 800;
const SHRINKAGE: f32 = 0.1;

/// Fits skill-cue's model.tsv to labelled prompts, and prints how it does on prompts that it was not fitted to.
#[derive(Parser)]
struct Options {
    /// The suites of prompts, one JSON object a line
    #[arg(long, value_name = "FILE")]
    plan: PathBuf,
    /// The folder that the plan's paths are relative to
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Where to write the weights
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let prompts = suites::load(&options.plan, &options.data)?;
    ensure!(prompts.iter().any(|prompt| prompt.suite.is_typical), "the plan needs a suite of typical prompts");
    let own_tasks = prompts.iter().filter(|prompt| prompt.suite.name == "own").map(|prompt| prompt.text.clone());

    let ranking = lines("ranking", &RANKING_SIGNALS, &fit_ranking(&prompts)?);
    let tokens = tokens::fit_tokens(&prompts, &own_tasks.collect::<Vec<_>>())?;
    let [possible, strong] = fit_tiers(&prompts, &Model::parse(&format!("{ranking}{}", tokens.lines)), &tokens)?;
    let [possible, strong] = [lines("possible", &TIER_SIGNALS, &possible), lines("strong", &TIER_SIGNALS, &strong)];
    Ok(fs::write(options.out, [ranking, possible, strong, tokens.lines].concat())?)
}

fn lines(kind: &str, names: &[&str], weights: &[f32]) -> String {
    names.iter().zip(weights).map(|(name, weight)| format!("{kind}\t{name}\t{weight:.3}\n")).collect()
}

/// Also prints each suite's Hit@1 under weights that were fitted to the other suites.
fn fit_ranking(prompts: &[Prompt]) -> Result<Vec<f32>> {
    let mut choices = Vec::new();
    for prompt in prompts.iter().filter(|prompt| prompt.kind == Kind::Task) {
        let finalists = prompt.sample(&Model::default())?.finalists;
        let options: Vec<_> =
            finalists.iter().map(|(skill, signals)| (numbered(signals), prompt.relevant.contains(skill))).collect();
        let weight = if options.iter().any(|option| option.1) { prompt.suite.ranking } else { 0.0 };
        choices.push((&prompt.suite.name, Choice { options, weight }));
    }
    let without = |suite: Option<&String>| {
        let kept = choices.iter().filter(|(name, _)| Some(*name) != suite).map(|(_, choice)| choice);
        fit(kept, RANKING_SIGNALS.len(), SHRINKAGE, STEPS)
    };
    for suite in choices.chunk_by(|a, b| a.0 == b.0) {
        let weights = without(Some(suite[0].0));
        let is_hit = |(_, choice): &(_, Choice)| {
            let sums = choice.options.iter().map(|(signals, is_right)| (weighted_sum(&weights, signals), *is_right));
            sums.reduce(|best, next| if next.0 > best.0 { next } else { best }).is_some_and(|best| best.1)
        };
        println!("{:<16} Hit@1 {:.1}", suite[0].0, percent(suite.iter().map(is_hit)));
    }
    Ok(without(None))
}

/// What the ranking found for one prompt.
struct Outcome<'a> {
    prompt: &'a Prompt,
    signals: regression::Signals,
    shown: Vec<SkillId>,
    is_taken_for_fault: bool,
}

impl Outcome<'_> {
    fn has_any(&self, skills: &[SkillId], among: usize) -> bool {
        self.shown.iter().take(among).any(|skill| skills.contains(skill))
    }

    /// Whether a shortlist is wanted. A task whose skill was not found teaches nothing about that.
    fn possible_question(&self) -> Choice {
        let prompt = self.prompt;
        let counts = match prompt.kind {
            Kind::Task => self.has_any(&prompt.relevant, SHOWN),
            Kind::Optional => self.has_any(&prompt.acceptable, SHOWN / 2),
            Kind::Fault => false,
            Kind::Ordinary => true,
        };
        // Close rivals are a reason for a shortlist, so the best skill's lead must not count against one.
        let signals = self.signals.iter().copied().filter(|&(at, _)| TIER_SIGNALS[at] != "lead").collect();
        let weight = if counts { prompt.pick(prompt.suite.possible) } else { 0.0 };
        Choice::yes_or_no(signals, prompt.kind != Kind::Ordinary, weight)
    }

    /// Whether a directive for the best skill would be right.
    fn strong_question(&self) -> Choice {
        let is_right = self.has_any(&self.prompt.relevant, 1);
        let counts = is_right || !self.has_any(&self.prompt.acceptable, 1);
        Choice::yes_or_no(self.signals.clone(), is_right, if counts { self.prompt.suite.strong } else { 0.0 })
    }
}

/// The weights of the possible tier and of the strong one. A directive is given when it is more likely right than not.
fn fit_tiers(prompts: &[Prompt], model: &Model, tokens: &tokens::Fitted) -> Result<[Vec<f32>; 2]> {
    let position = |name| TIER_SIGNALS.iter().position(|known| *known == name).expect("the signal exists");
    let mut outcomes = Vec::new();
    for (at, prompt) in prompts.iter().enumerate() {
        let Sample { finalists, tier_signals, .. } = prompt.sample(model)?;
        let mut signals = tier_signals.unwrap_or_else(|| vec![0.0; TIER_SIGNALS.len()]);
        // The shipped token weights have seen this prompt, and would seem more trustworthy than they are.
        signals[position("manner")] = tokens.task_odds[at];
        signals[position("constant")] = 1.0;
        let (shown, is_taken_for_fault) = (finalists.iter().map(|it| it.0).collect(), tokens.is_taken_for_fault[at]);
        outcomes.push(Outcome { prompt, signals: numbered(&signals), shown, is_taken_for_fault });
    }
    let [mut possible, strong] = [Outcome::possible_question, Outcome::strong_question].map(|question| {
        fit(outcomes.iter().map(question).collect::<Vec<_>>().iter(), TIER_SIGNALS.len(), SHRINKAGE, STEPS)
    });
    let typical = outcomes.iter().filter(|it| it.prompt.suite.is_typical && it.prompt.kind == Kind::Ordinary);
    possible[position("constant")] -= quantile(typical.map(|it| weighted_sum(&possible, &it.signals)), SILENCE);
    outcomes.chunk_by(|a, b| a.prompt.suite.name == b.prompt.suite.name).for_each(|it| report(it, &possible, &strong));
    Ok([possible, strong])
}

fn report(suite: &[Outcome<'_>], possible: &[f32], strong: &[f32]) {
    let passes = |outcome: &Outcome<'_>, weights| weighted_sum(weights, &outcome.signals) > 0.0;
    let of = |kind| suite.iter().filter(move |outcome| outcome.prompt.kind == kind);
    let is_wrong = |it: &Outcome<'_>| !it.has_any(&it.prompt.relevant, 1) && !it.has_any(&it.prompt.acceptable, 1);
    println!(
        "{:<16} in view {:5.1}  strong and right {:5.1}  silent {:5.1}  false strong {:4.1}  wrong directives {:4.1}",
        suite[0].prompt.suite.name,
        percent(of(Kind::Task).map(|it| passes(it, possible) && it.has_any(&it.prompt.relevant, SHOWN))),
        percent(of(Kind::Task).map(|it| passes(it, strong) && it.has_any(&it.prompt.relevant, 1))),
        percent(of(Kind::Ordinary).map(|it| !passes(it, possible) && !it.is_taken_for_fault)),
        percent(of(Kind::Ordinary).map(|it| passes(it, strong))),
        percent(suite.iter().map(|it| passes(it, strong) && is_wrong(it))),
    );
}

fn percent(outcomes: impl Iterator<Item = bool>) -> f32 {
    let (yes, all) = outcomes.fold((0, 0), |(yes, all), outcome| (yes + usize::from(outcome), all + 1));
    100.0 * yes as f32 / all as f32
}

/// The value that `share` of `values` do not exceed.
fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    values[(share * values.len() as f32) as usize]
}
