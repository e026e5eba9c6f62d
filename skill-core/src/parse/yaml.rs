//! YAML to JSON values, within bounds: no aliases to multiply, and no nesting deep enough to exhaust a stack.

use serde_json::Value;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

const MAX_DEPTH: usize = 32;

/// Whether YAML reads `text` unquoted as that same text.
pub(super) fn is_plain(text: &str) -> bool {
    let starts_with_syntax = text.starts_with(|c| "[]{}&*!|>'\"%@`#,".contains(c)) || text.starts_with("- ");
    !(starts_with_syntax || text.contains(": ") || text.contains(":\n") || text.ends_with(':') || text.contains(" #"))
}

/// An unquoted scalar. A number that would not print as it was written, such as version `1.10`, stays text.
pub(super) fn plain_scalar(text: &str) -> Value {
    match text {
        "" | "~" | "null" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => text
            .parse()
            .map(Value::Number)
            .ok()
            .filter(|n| n.to_string().as_str() == text)
            .unwrap_or_else(|| text.into()),
    }
}

/// The value whose source follows a key's colon.
pub(super) fn parse(source: &str) -> Option<Value> {
    let document = format!("key: {source}\n");
    let mut entries = mapping(&document)?;
    entries.remove("key").filter(|_| entries.is_empty())
}

/// `frontmatter` as lines of `key: JSON`, if it is valid YAML that starts its keys in some other way than as a word at
/// the start of a line: as JSON, in braces, with escapes, or after a `?`.
pub(super) fn one_key_to_a_line(frontmatter: &str) -> Option<String> {
    let has_unusual_key =
        |line: &str| line.starts_with(['{', '?', '&', '!']) || line.starts_with('"') && line.contains('\\');
    let is_unusual = frontmatter.trim_start().starts_with('{') || frontmatter.lines().any(has_unusual_key);
    let entries = is_unusual.then(|| serde_json::from_str(frontmatter).ok().or_else(|| mapping(frontmatter)))??;
    Some(entries.iter().map(|(key, value)| format!("{key}: {value}\n")).collect())
}

/// The events of `document`, up to its end or its first fault.
pub(super) fn events(document: &str) -> impl Iterator<Item = Event> {
    let mut parser = Parser::new_from_str(document);
    std::iter::from_fn(move || parser.next_token().ok().map(|(event, _)| event))
        .take_while(|it| *it != Event::StreamEnd)
}

fn mapping(document: &str) -> Option<serde_json::Map<String, Value>> {
    // The stream and the document each start with an event of their own.
    let mut events = events(document).skip(2);
    let Value::Object(entries) = node(events.next()?, &mut || events.next(), 0)? else { return None };
    (events.next() == Some(Event::DocumentEnd)).then_some(entries)
}

fn node(start: Event, next: &mut impl FnMut() -> Option<Event>, depth: usize) -> Option<Value> {
    let is_mapping = match start {
        Event::Scalar(text, TScalarStyle::Plain, ..) => return Some(plain_scalar(&text)),
        Event::Scalar(text, ..) => return Some(text.into()),
        Event::SequenceStart(..) if depth < MAX_DEPTH => false,
        Event::MappingStart(..) if depth < MAX_DEPTH => true,
        _ => return None,
    };
    let mut items = Vec::new();
    loop {
        match next()? {
            Event::SequenceEnd | Event::MappingEnd => break,
            event => items.push(node(event, next, depth + 1)?),
        }
    }
    if !is_mapping {
        return Some(items.into());
    }
    let mut items = items.into_iter();
    let mut entries = serde_json::Map::new();
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        match key {
            Value::String(key) => entries.insert(key, value),
            Value::Array(_) | Value::Object(_) => return None,
            scalar => entries.insert(scalar.to_string(), value),
        };
    }
    Some(entries.into())
}
