//! The words that may stand for a skill in another skill's text, and which skill each one means there.

use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use foldhash::HashMap;
use skill_core::text::one_line;
use skill_core::{Library, SkillId};
use smallvec::SmallVec;

use super::Target;

pub(super) struct Names {
    library: Library,
    /// The skills by the name that their author declared, in lowercase and with hyphens for spaces.
    by_name: HashMap<String, SmallVec<[SkillId; 2]>>,
    /// The skills whose folder has another name, by that name in lowercase.
    by_folder: HashMap<String, SmallVec<[SkillId; 2]>>,
    /// Finds the names that are not one ASCII word, such as `next.js` or one in Chinese, if there are any.
    unusual: Option<AhoCorasick>,
}

impl Names {
    pub(super) fn new(library: Library) -> Self {
        let (by_name, by_folder) = Default::default();
        let mut this = Self { library: library.clone(), by_name, by_folder, unusual: None };
        for id in library.all_ids().filter(|&id| library.contains(id)) {
            let skill = &library[id];
            let name = skill.declared_name().to_lowercase().replace(' ', "-");
            let folder = skill.folder().and_then(|folder| folder.file_name()?.to_str()).map(str::to_lowercase);
            if let Some(folder) = folder.filter(|folder| *folder != name) {
                this.by_folder.entry(folder).or_default().push(id);
            }
            this.by_name.entry(name).or_default().push(id);
        }
        let words = this.by_name.keys().chain(this.by_folder.keys());
        let unusual: Vec<_> = words.filter(|word| !word.is_ascii() || word.contains('.')).collect();
        if !unusual.is_empty() {
            this.unusual = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(unusual).ok();
        }
        this
    }

    /// Where `text` holds the names that cutting it into words would miss.
    pub(super) fn find_unusual(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.unusual.iter().flat_map(move |names| names.find_iter(text)).map(|found| found.range())
    }

    /// Whether `lowercase` is the name of a skill or of its folder.
    pub(super) fn has(&self, lowercase: &str) -> bool {
        self.by_name.contains_key(lowercase) || self.by_folder.contains_key(lowercase)
    }

    /// Whether `word` is what an author called a skill, and not just a skill's folder.
    pub(super) fn is_declared(&self, word: &str) -> bool {
        self.by_name.contains_key(&word.to_lowercase())
    }

    /// Whether `word` is in lowercase, or has just the capitals of a skill's name.
    pub(super) fn is_spelled_as_declared(&self, word: &str) -> bool {
        let mut skills = self.by_name.get(&word.to_lowercase()).into_iter().flatten();
        !word.contains(char::is_uppercase) || skills.any(|&skill| self.library[skill].declared_name() == word)
    }

    /// What the text of the skill `from` means by `word`, or by `pack:word`.
    pub(super) fn resolve(&self, pack: Option<&str>, word: &str, from: SkillId) -> Target {
        let Some(pack) = pack else { return self.resolve_word(word, from) };
        let qualified = format!("{pack}:{word}");
        let by_folder = || match self.resolve_word(word, from) {
            Target::Installed(skill) if !self.is_declared(word) => {
                self.library.find_from(from, &format!("{pack}:{}", self.library[skill].declared_name()))
            }
            _ => None,
        };
        let found = self.library.find_from(from, &qualified).or_else(by_folder);
        found.map_or(Target::Missing(qualified), Target::Installed)
    }

    /// What an entry of a list in the frontmatter of `from` means. It may be a name, `pack:name` or a path.
    pub(super) fn resolve_listed(&self, entry: &str, from: SkillId) -> Target {
        let entry = one_line(entry);
        let name = entry.rsplit('/').next().unwrap_or_default();
        let (pack, word) = name.rsplit_once(':').map_or((None, name), |(pack, word)| (Some(pack), word));
        match self.resolve(pack, word, from) {
            Target::Missing(_) if name != entry => {
                self.library.find_from(from, &entry).map_or(Target::Missing(entry), Target::Installed)
            }
            target => target,
        }
    }

    /// A skill of the same pack comes first, whether by its name or by its folder's.
    fn resolve_word(&self, word: &str, from: SkillId) -> Target {
        let own_pack = self.library[from].pack();
        let is_own = |skill: &SkillId| self.library[*skill].pack() == own_pack;
        let by_name = self.library.find_from(from, word);
        let by_folder = self.by_folder.get(&word.to_lowercase()).map_or(&[][..], |skills| skills);
        let by_lone_folder = by_folder.first().copied().filter(|_| by_folder.len() == 1 && !self.is_declared(word));
        let found = by_name.filter(is_own).or(by_folder.iter().copied().find(is_own)).or(by_name).or(by_lone_folder);
        match (found, own_pack) {
            (Some(skill), _) => Target::Installed(skill),
            // The library has a skill of this name and did not give it, so the pack's own copy is what is missing.
            (None, Some(pack)) if self.library.find_typed(word).is_some() => Target::Missing(format!("{pack}:{word}")),
            (None, _) => Target::Missing(word.to_owned()),
        }
    }
}
