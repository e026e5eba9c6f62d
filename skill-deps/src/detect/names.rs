//! The words that may stand for a skill in another skill's text.

use std::ops::Range;
use std::path::Path;

use aho_corasick::{AhoCorasick, MatchKind};
use foldhash::HashMap;
use skill_core::{Library, SkillId};
use smallvec::SmallVec;

/// Skills by their lowercase declared name and, where that is no other skill's name, by their folder's.
pub(super) struct Names {
    library: Library,
    /// Skills that share a word are in path order.
    skills: HashMap<Box<str>, SmallVec<[SkillId; 2]>>,
    /// The names that are not one ASCII word, such as `next.js` or one in Chinese, if there are any.
    unusual: Option<AhoCorasick>,
}

impl Names {
    pub(super) fn new(library: Library) -> Self {
        let mut skills: HashMap<Box<str>, SmallVec<[SkillId; 2]>> = HashMap::default();
        skills.reserve(library.len());
        let mut folders: HashMap<Box<str>, SmallVec<[SkillId; 2]>> = HashMap::default();
        for (id, skill) in library.iter() {
            let name = skill.declared_name().to_lowercase().replace(' ', "-");
            let folder = skill.folder().and_then(Path::file_name).and_then(|folder| folder.to_str());
            if let Some(folder) = folder.filter(|folder| !folder.eq_ignore_ascii_case(&name)) {
                folders.entry(folder.to_lowercase().into()).or_default().push(id);
            }
            skills.entry(name.into()).or_default().push(id);
        }
        for (folder, ids) in folders {
            skills.entry(folder).or_insert(ids);
        }
        skills.values_mut().for_each(|ids| ids.sort_by_key(|&id| (library[id].path(), id)));
        let unusual: Vec<&str> =
            skills.keys().map(|name| &**name).filter(|name| !name.is_ascii() || name.contains('.')).collect();
        let build = || AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&unusual).ok();
        Self { unusual: (!unusual.is_empty()).then(build).flatten(), library, skills }
    }

    /// Where `text` holds the names that cutting it into words would miss.
    pub(super) fn find_unusual(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.unusual.iter().flat_map(move |names| names.find_iter(text)).map(|found| found.range())
    }

    /// Whether the ASCII `word`, in any case, stands for a skill.
    pub(super) fn has(&self, word: &str) -> bool {
        match word.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => self.skills.contains_key(&*word.to_ascii_lowercase()),
            false => self.skills.contains_key(word),
        }
    }

    /// Whether `word` is what the author of `skill` called it, and not just its folder.
    pub(super) fn is_declared(&self, word: &str, skill: SkillId) -> bool {
        self.library[skill].declared_name().replace(' ', "-").eq_ignore_ascii_case(word)
    }

    /// Whether `word` is in lowercase, or has just the capitals of the name of `skill`.
    pub(super) fn is_spelled(&self, word: &str, skill: SkillId) -> bool {
        !word.contains(char::is_uppercase) || self.library[skill].declared_name() == word
    }

    /// The skill that `from` means by `word`, or by `pack:word`. Of several, it is the one whose path is nearest.
    pub(super) fn find(&self, word: &str, pack: Option<&str>, from: SkillId) -> Option<SkillId> {
        if let Some(qualified) = pack.and_then(|pack| self.library.find(&format!("{pack}:{word}"))) {
            return Some(qualified);
        }
        let Some(ids) = self.skills.get(&*word.to_lowercase()) else { return self.library.find(word) };
        let path = |id| self.library[id].path();
        let at = ids.partition_point(|&id| (path(id), id) < (path(from), from));
        let shared = |id| {
            path(id).into_iter().flatten().zip(path(from).into_iter().flatten()).take_while(|(a, b)| a == b).count()
        };
        let neighbours = ids.iter().skip(at.saturating_sub(1)).take(2).copied();
        neighbours.max_by_key(|&id| (id == from, shared(id), std::cmp::Reverse(id)))
    }
}
