//! The frame around the skills that are attached to a user's message. Its format is `pi-skill-autocomplete`'s first.

use memchr::memmem;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Serialize;
use sha2::{Digest, Sha256};
use skill_core::text::{one_line, path_in_prompt};
use skill_core::{Bundle, Library};

const OPENER: &str = "<!-- pi-skill-autocomplete:v1 --> names=";
const CLOSER: &str = "\n<!-- /pi-skill-autocomplete:v1 -->";
const NOTICE: &str = "The user asked for these skills, and they are now loaded. Follow them without opening their \
                      SKILL.md again; read the other files that they name when you need them.";

/// What JavaScript's `encodeURIComponent` escapes.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// A user's message that ends in attached skills, taken apart.
///
/// The frame's header holds the length and the SHA-256 of what it encloses, so a body may contain anything, another
/// frame included. That detects damage; it does not prove who wrote the frame.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// What the user wrote.
    pub prompt: &'a str,
    /// The skills' names, each on one line.
    pub names: Vec<String>,
    /// The text inside the frame. It is not serialised.
    #[serde(skip)]
    pub payload: &'a str,
}

impl<'a> Frame<'a> {
    /// Recognises an undamaged frame at the very end of `message`. Any other message is dismissed in constant time.
    pub fn parse(message: &'a str) -> Option<Self> {
        let text = message.strip_suffix(CLOSER)?;
        let mut starts = memmem::find_iter(text.as_bytes(), OPENER).filter(|&at| at == 0 || text[..at].ends_with('\n'));
        let (start, names, hash, payload) = starts.find_map(|start| {
            let (header, payload) = text[start + OPENER.len()..].split_once('\n')?;
            let (names, rest) = header.split_once(" bytes=")?;
            let (bytes, hash) = rest.split_once(" sha256=")?;
            (bytes.parse() == Ok(payload.len())).then_some((start, names, hash, payload))
        })?;
        if hash != checksum(names, payload) {
            return None;
        }
        let decode =
            |name| Some(one_line(&percent_decode_str(name).decode_utf8().ok()?)).filter(|name| !name.is_empty());
        let prompt = text[..start].strip_suffix("\n\n").unwrap_or(&text[..start]);
        Some(Self { prompt, names: names.split(',').map(decode).collect::<Option<_>>()?, payload })
    }

    /// The message as Markdown to show: the prompt, then `Skills loaded:` and the names as code spans.
    pub fn folded(&self) -> String {
        let names: Vec<_> = self.names.iter().map(|name| code_span(name)).collect();
        format!("{}\n\nSkills loaded: {}", self.prompt, names.join(", "))
    }
}

/// The frame that holds the bodies of `bundle`, then `notes`.
pub(super) fn write(bundle: &Bundle, notes: Option<&str>, library: &Library) -> String {
    let mut payload = NOTICE.to_owned();
    for (skill, body) in &bundle.skills {
        let skill = &library[*skill];
        let folder = skill.folder().map_or(".".into(), |folder| folder.to_string_lossy());
        let folder = path_in_prompt(&folder);
        payload.extend(["\n\n--- Skill ", skill.name(), " (references relative to ", &folder, ") ---\n", body.trim()]);
    }
    if let Some(notes) = notes {
        payload.extend(["\n\n--- Notes ---\n", notes]);
    }
    let skills = bundle.present.iter().chain(bundle.skills.iter().map(|(skill, _)| skill));
    let names: Vec<_> = skills.map(|&skill| utf8_percent_encode(library[skill].name(), ESCAPED).to_string()).collect();
    let names = names.join(",");
    format!("{OPENER}{names} bytes={} sha256={}\n{payload}{CLOSER}", payload.len(), checksum(&names, &payload))
}

fn checksum(names: &str, payload: &str) -> String {
    let hash = Sha256::new().chain_update(names).chain_update("\n").chain_update(payload).finalize();
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn code_span(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let ticks = "`".repeat(longest_run + 1);
    let padding = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}
