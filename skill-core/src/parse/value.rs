//! The value of one frontmatter key: as YAML where that is what was meant, and as plain text otherwise.
//!
//! Each function takes the text after the key's colon, and calls `report` if it reads that text differently from YAML.

use serde_json::Value;

use super::yaml;

const READ_AS_TEXT: &str =
    "is not valid YAML; read as plain text (other hosts may drop this skill unless it is quoted)";

/// `text` up to a trailing `# comment`.
pub(super) fn without_comment(text: &str) -> &str {
    text.split_once(" #").filter(|(value, _)| !value.contains(['"', '\''])).map_or(text, |(value, _)| value)
}

/// A value that is meant as a sentence, whatever punctuation it holds.
pub(super) fn prose(source: &str, report: &mut impl FnMut(&str)) -> String {
    let text = source.trim();
    if text.starts_with(['"', '\'', '|', '>']) || source.starts_with('\n') && text.starts_with("- ") {
        match yaml::parse(source) {
            Some(Value::String(text)) => return text,
            Some(Value::Array(items)) if items.iter().all(Value::is_string) => {
                return items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("; ");
            }
            _ => report(READ_AS_TEXT),
        }
        let block = text.split_once('\n').filter(|(header, _)| header.trim_end().chars().all(|c| "|>+-".contains(c)));
        return block.map_or_else(|| unquoted(text), |(_, lines)| lines).to_owned();
    }
    if matches!(text, "~" | "null") {
        return String::new();
    }
    // A `#` set off by two spaces is a comment; one inside a sentence is part of the sentence.
    let text = text.split_once("  # ").filter(|(_, comment)| !comment.contains('\n')).map_or(text, |(value, _)| value);
    if !yaml::is_plain(text) {
        report(READ_AS_TEXT);
    }
    unquoted(text).to_owned()
}

/// A yes or a no. Anything else counts as yes, the safe reading of the one switch that there is.
pub(super) fn switch(source: &str, report: &mut impl FnMut(&str)) -> bool {
    let mut lines = source.lines().map(|line| line.split('#').next().unwrap_or(line).trim());
    let word = lines.find(|line| !line.is_empty()).unwrap_or_default().trim_start_matches("!!bool ");
    match unquoted(word).to_lowercase().as_str() {
        "" | "false" | "no" | "n" | "off" | "0" | "null" | "~" => return false,
        "true" if word.eq_ignore_ascii_case("true") => {}
        "true" | "yes" | "y" | "on" | "1" => report("is not the bare word true; read as true"),
        _ => report("is neither true nor false; read as true"),
    }
    true
}

/// Any other value.
pub(super) fn any(source: &str, report: &mut impl FnMut(&str)) -> Value {
    let text = source.trim();
    if !source.contains('\n') && yaml::is_plain(text) {
        return yaml::plain_scalar(text);
    }
    yaml::parse(source).or_else(|| yaml::parse(&source.replace('\t', "  "))).unwrap_or_else(|| {
        report(READ_AS_TEXT);
        match text.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
            Some(list) if !list.contains(']') => list.split(',').map(|item| unquoted(item.trim())).collect(),
            _ if text.lines().all(|line| line.trim_start().starts_with("- ")) => {
                text.lines().map(|line| unquoted(line.trim_start()[2..].trim())).collect()
            }
            _ => unquoted(text).into(),
        }
    })
}

/// `text` without the quotes around it, straight or curly.
fn unquoted(text: &str) -> &str {
    let inside = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')].into_iter().find_map(inside).unwrap_or(text)
}
