//! The frame around the skills that are attached to a user's message, by which Pi can show them as one line.
//!
//! The format is that of `pi-skill-autocomplete`, so sessions that were saved with that extension fold too:
//!
//! ```text
//! <!-- pi-skill-autocomplete:v1 --> names=N bytes=B sha256=H
//! PAYLOAD
//! <!-- /pi-skill-autocomplete:v1 -->
//! ```
//!
//! `N` is the skills' names, percent-encoded and joined by commas. `B` is the payload's length in UTF-8. `H` is the
//! SHA-256 of `N`, a newline and the payload, in lowercase hexadecimal. With the length and the hash, a body may contain
//! anything, even another frame. They detect damage; they do not prove who wrote the frame.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sha2::{Digest, Sha256};
use skill_orchestrator::manager::block_sizes;
use skill_orchestrator::text::one_line;
use skill_orchestrator::{Library, block_names, find_references};

const OPENER: &str = "<!-- pi-skill-autocomplete:v1 --> names=";
const CLOSER: &str = "\n<!-- /pi-skill-autocomplete:v1 -->";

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
pub(crate) struct Frame<'a> {
    /// What the user wrote.
    pub(crate) prompt: &'a str,
    /// The skills' names, each on one line.
    names: Vec<String>,
    payload: &'a str,
}

impl<'a> Frame<'a> {
    /// Recognises an undamaged frame at the very end of `message`. Any other message is dismissed in constant time.
    pub(crate) fn parse(message: &'a str) -> Option<Self> {
        let text = message.strip_suffix(CLOSER)?;
        let mut starts =
            text.match_indices(OPENER).map(|(at, _)| at).filter(|&at| at == 0 || text[..at].ends_with('\n'));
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

    /// The message as Markdown to show: the prompt, then `Skills loaded:` and each name with its size. A skill that the
    /// model already had was not sent again, and so has no size.
    pub(crate) fn folded(&self) -> String {
        let sizes: HashMap<_, _> = block_sizes(self.payload).into_iter().collect();
        let with_size = |name: &String| match sizes.get(name.as_str()) {
            Some(&bytes) => format!("{} ({})", code_span(name), size(bytes)),
            None => code_span(name),
        };
        let names: Vec<_> = self.names.iter().map(with_size).collect();
        format!("{}\n\nSkills loaded: {}", self.prompt, names.join(", "))
    }
}

/// The frame around `payload`, which holds the skills that were attached to `prompt`.
pub(crate) fn around(payload: &str, prompt: &str, library: &Library) -> String {
    // A skill that the model already has comes with no block, and is named all the same.
    let sent = block_names(payload);
    let mut names: Vec<&str> = Vec::new();
    for skill in find_references(prompt).into_iter().filter_map(|reference| library.find_typed(reference.name?)) {
        let name = library[skill].name();
        if !sent.contains(&name) && !names.contains(&name) {
            names.push(name);
        }
    }
    let names: Vec<_> = names.iter().chain(&sent).map(|name| utf8_percent_encode(name, ESCAPED).to_string()).collect();
    let names = names.join(",");
    format!("{OPENER}{names} bytes={} sha256={}\n{payload}{CLOSER}", payload.len(), checksum(&names, payload))
}

/// A number of bytes, as people read it.
pub(crate) fn size(bytes: usize) -> String {
    if bytes < 1000 { format!("{bytes} B") } else { format!("{:.1} kB", bytes as f64 / 1000.0) }
}

fn checksum(names: &str, payload: &str) -> String {
    let hash = Sha256::new().chain_update(names).chain_update("\n").chain_update(payload).finalize();
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `text` as Markdown code, whatever backticks it holds.
fn code_span(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let ticks = "`".repeat(longest_run + 1);
    let padding = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}
