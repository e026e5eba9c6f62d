//! Suggesting groups: sorting skills into clusters by what they are about, and naming each cluster.

mod clusters;
mod naming;
mod vocabulary;

use serde::{Deserialize, Serialize};
use skill_core::{Library, SkillId};

use self::clusters::Point;
use self::naming::Cluster;
use self::vocabulary::Vocabulary;
use crate::Index;

/// More groups than this are no quicker to read than the skills themselves.
const MAX_USUAL_GROUPS: usize = 40;
/// The most groups that may be asked for, which bounds the work.
const MAX_GROUPS: usize = 200;
/// How much the words that two skills share count, where their meaning counts 1. Words keep the skills for one product
/// together, and give a cluster something to be named after.
const WORDS_WEIGHT: f32 = 0.7;

/// Skills that are about the same thing, and a name for them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SuggestedGroup {
    /// The one or two subjects that most of the skills have and few others do.
    pub name: String,
    /// A few more of their subjects.
    pub description: String,
    /// The skills' names, in name order.
    pub skills: Vec<String>,
}

/// Puts each of `skills` into one of `count` groups, by default 10 for 60 skills, 21 for 300 and at most 40. The
/// largest group comes first, and the same skills always give the same groups.
///
/// Skills are compared by their vectors in `index` and by their words, or with no index by their words alone. Each name
/// `is_allowed`, and is unlike the others and the `names_in_use`.
pub fn suggest_groups(
    library: &Library,
    index: Option<&Index>,
    skills: &[SkillId],
    count: Option<usize>,
    names_in_use: &[&str],
    is_allowed: &dyn Fn(&str) -> bool,
) -> Vec<SuggestedGroup> {
    let usual = ((1.5 * skills.len() as f32).sqrt().round() as usize).min(MAX_USUAL_GROUPS);
    let vocabulary = Vocabulary::new(library, skills);
    let meanings = skills.iter().map(|&skill| index.map(|index| index.unit_vector(skill)).unwrap_or_default());
    let meanings = centred(meanings.collect());
    let points = points(&meanings, &vocabulary);
    let mut clusters = clusters::find(&points, count.unwrap_or(usual).clamp(1, MAX_GROUPS));
    clusters.sort_by_key(|members| std::cmp::Reverse(members.len()));

    let mut groups: Vec<SuggestedGroup> = Vec::new();
    for members in &clusters {
        let taken = || groups.iter().map(|group| group.name.as_str()).chain(names_in_use.iter().copied());
        let is_free = |name: &str| is_allowed(name) && !taken().any(|other| naming::is_alike(other, name));
        let direction = sum(members.iter().map(|&at| &meanings[at]));
        let (name, description) = Cluster { members, direction, vocabulary: &vocabulary, index }.describe(is_free);
        let mut skills: Vec<_> = members.iter().map(|&at| library[skills[at]].name().to_owned()).collect();
        skills.sort();
        groups.push(SuggestedGroup { name, description, skills });
    }
    groups
}

/// All skills read somewhat alike. Taking their mean away leaves what sets each one apart.
fn centred(mut meanings: Vec<Vec<f32>>) -> Vec<Vec<f32>> {
    let (total, count) = (sum(meanings.iter()), meanings.len() as f32);
    for meaning in &mut meanings {
        meaning.iter_mut().zip(&total).for_each(|(value, total)| *value -= total / count);
    }
    meanings
}

/// The sum of `vectors`, of which some may be empty.
fn sum<'a>(vectors: impl Iterator<Item = &'a Vec<f32>>) -> Vec<f32> {
    vectors.fold(Vec::new(), |mut total, vector| {
        total.resize(total.len().max(vector.len()), 0.0);
        total.iter_mut().zip(vector).for_each(|(total, value)| *total += value);
        total
    })
}

/// For each skill, one vector that holds first its meaning and then its words.
fn points(meanings: &[Vec<f32>], vocabulary: &Vocabulary) -> Vec<Point> {
    let width = meanings.iter().map(Vec::len).max().unwrap_or(0);
    let point = |(at, meaning): (usize, &Vec<f32>)| {
        let meaning = Point::unit(meaning.iter().copied().enumerate());
        let words = Point::unit(vocabulary.shared_words(at));
        Point::unit(meaning.entries().chain(words.entries().map(|(word, value)| (width + word, value * WORDS_WEIGHT))))
    };
    meanings.iter().enumerate().map(point).collect()
}
