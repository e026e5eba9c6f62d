//! Which skills come first, and which the model may see.

use serde::{Deserialize, Serialize};

use crate::Skill;

/// How a skill can reach the model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    /// Listed in the system prompt, and searchable.
    Pinned,
    /// Found by searches and cues.
    #[default]
    Searchable,
    /// Only the user can load it. The model is never shown its name.
    Manual,
}

/// The user's preferences among the skills. A scope is not a wall: search falls back to the skills outside it.
///
/// To make skills not exist at all for some users, give those users a [view](crate::Library::only) of the library.
///
/// # Example
///
/// ```
/// use skill_core::{Scope, Skill, Visibility};
///
/// struct Teams;
///
/// impl Scope for Teams {
///     fn groups(&self) -> Vec<String> {
///         vec!["billing".into()]
///     }
///
///     fn preferred(&self, group: Option<&str>) -> Option<Vec<String>> {
///         (group == Some("billing")).then(|| vec!["refund".into(), "invoice".into()])
///     }
///
///     fn visibility(&self, skill: &Skill) -> Visibility {
///         if skill.name().starts_with("admin-") { Visibility::Manual } else { Visibility::Searchable }
///     }
/// }
/// ```
pub trait Scope: Send + Sync {
    /// The names of the skills to search first while `group` is active, or `None` for all of them.
    fn preferred(&self, group: Option<&str>) -> Option<Vec<String>>;

    /// The names of the groups, for commands, completion and the manager to offer.
    fn groups(&self) -> Vec<String> {
        Vec::new()
    }

    /// How `skill` can reach the model. A skill whose frontmatter makes it manual is manual whatever this says.
    fn visibility(&self, skill: &Skill) -> Visibility {
        let _ = skill;
        Visibility::Searchable
    }
}

forward!(Scope {
    fn preferred(&self, group: Option<&str>) -> Option<Vec<String>>;
    fn groups(&self) -> Vec<String>;
    fn visibility(&self, skill: &Skill) -> Visibility;
});

/// The scope with no preferences and no pins.
#[derive(Debug, Clone, Copy, Default)]
pub struct Everything;

impl Scope for Everything {
    fn preferred(&self, _group: Option<&str>) -> Option<Vec<String>> {
        None
    }
}
