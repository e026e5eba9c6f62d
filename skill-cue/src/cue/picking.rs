//! Choosing the skills that a prompt's cue shows.

use skill_core::{Context, CueReason, Hit, Query, SkillId, Tier};

use super::{Cues, Rules, naming};

/// The most skills in one cue, unless `maxSkills` allows more strong ones. A sixth is seldom the right one.
const MAX_SHOWN: usize = 5;

/// A skill for a cue, and what earned it its place.
#[derive(Debug)]
pub(super) struct Pick {
    pub hit: Hit,
    pub reason: CueReason,
}

impl Pick {
    pub(super) fn is_strong(&self) -> bool {
        self.hit.tier == Tier::Strong
    }
}

impl Cues {
    /// The skills to show, the strong ones first.
    pub(super) fn pick(&self, prompt: &str, cx: &mut Context) -> Vec<Pick> {
        let (mut picks, mut strong) = (Vec::new(), 0);
        // Once the model knows of a better skill, the ones behind it would only be noise.
        let mut knows_better = false;
        for mut pick in self.candidates(prompt, cx) {
            let (is_loaded, is_listed) = (cx.is_loaded(pick.hit.skill), cx.is_listed(pick.hit.skill));
            knows_better |= is_loaded || is_listed;
            if is_loaded {
                continue;
            } else if pick.is_strong() && strong < self.rules.max_strong {
                picks.insert(strong, pick);
                strong += 1;
            } else if !knows_better {
                pick.hit.tier = Tier::Possible;
                picks.push(pick);
            }
        }
        picks.truncate(strong.max(MAX_SHOWN));
        picks.iter().for_each(|pick| cx.offer(pick.hit.skill));
        picks
    }

    /// The skills that the prompt names, then those that the triggers find, and then those that the router finds.
    fn candidates(&self, prompt: &str, cx: &mut Context) -> Vec<Pick> {
        let Rules { muted, triggers, max_strong, threshold, .. } = &*self.rules;
        // Loaded and muted skills stay in the race, so that a runner-up is judged as a runner-up.
        let wanted = MAX_SHOWN.max(*max_strong);
        let limit = wanted + muted.len().min(wanted);
        let rest = without_references(prompt, cx);
        let text = rest.as_deref().unwrap_or(prompt);
        let routed = cx.route(Query::new(text).limit(limit).threshold(*threshold).boosts(&self.boosts));
        // Names and the user's triggers still work while the router is failing.
        let routed = routed.map_err(|error| cx.warn(error.into())).unwrap_or_default();

        let skills: Vec<SkillId> = routed.iter().map(|hit| hit.skill).collect();
        let mut named = naming::named_skills(text, cx.library(), &skills);
        named.retain(|&(skill, _)| cx.is_visible(skill) && !muted.contains(&skill));
        // When the user has chosen a skill, the router's best is at most listed, unless it agrees with that choice and
        // goes on to another part of the request. Beside a named skill, what is merely possible is not listed at all.
        let is_chosen = |skill| named.iter().any(|&(named, _)| named == skill) || rest.is_some() && cx.is_loaded(skill);
        let has_chosen = rest.is_some() || !named.is_empty();
        let is_overruled = has_chosen && !skills.first().copied().is_some_and(is_chosen);
        let floor = if named.is_empty() { Tier::Possible } else { Tier::Strong };
        let ceiling = if is_overruled { Tier::Possible } else { Tier::Strong };

        let score = routed.first().map_or(1.0, |best| best.score.max(1.0));
        let ordered = |(skill, reason)| Pick { hit: Hit::new(skill, score, Tier::Strong), reason };
        let named = named.into_iter().map(|(skill, name)| (skill, CueReason::Words(vec![name])));
        let fired = triggers.fired(prompt, cx).into_iter();
        let fired = fired.map(|(skill, at)| (skill, CueReason::Trigger(triggers.pattern(at).as_str().to_owned())));
        let routed =
            routed.into_iter().filter(|hit| hit.tier >= floor && !muted.contains(&hit.skill)).map(|mut hit| {
                hit.tier = hit.tier.min(ceiling);
                Pick { hit, reason: CueReason::Words(hit.words(text).map(String::from).collect()) }
            });
        let mut picks: Vec<Pick> = Vec::new();
        for pick in named.chain(fired).map(ordered).chain(routed) {
            if picks.iter().all(|known| known.hit.skill != pick.hit.skill) {
                picks.push(pick);
            }
        }
        picks
    }
}

/// `prompt` without each `[[skill:name]]` of a loaded skill, if it has any. Those words are not part of the task.
fn without_references(prompt: &str, cx: &Context) -> Option<String> {
    let is_loaded = |name| cx.library().find_typed(name).is_some_and(|skill| cx.is_loaded(skill));
    let (mut rest, mut end) = (String::new(), 0);
    for reference in skill_core::find_references(prompt).into_iter().filter(|it| it.name.is_some_and(is_loaded)) {
        rest.extend([&prompt[end..reference.range.start], " "]);
        end = reference.range.end;
    }
    (end > 0).then(|| rest + &prompt[end..])
}
