//! Says in few words what a result holds, for the time when it is no longer in the context.

use std::fmt::Write;

use skill_core::{Action, ActionKind, Output, markdown};

use super::marker;
use crate::formats::split_match;
use crate::formats::text::{indent, is_path, split_digits, split_path};

/// A file's definitions or headings with their line numbers, a search's files with theirs, or a listing's paths.
///
/// Other results have no outline.
pub(crate) fn outline(output: &Output<'_>) -> Option<String> {
    let action = output.call.action();
    let text = match action.kind() {
        _ if action.does(ActionKind::Read) => of_file(output, &action),
        ActionKind::Search => {
            Some(of_search(output.text)).filter(|text| !text.is_empty()).unwrap_or_else(|| of_listing(output.text))
        }
        ActionKind::List => of_listing(output.text),
        _ => return None,
    };
    (!text.is_empty()).then(|| marker::disarm(&text))
}

/// Gives `12 parse, 40 Config`. A number is left out if the line's place in its file is not known.
fn of_file(output: &Output<'_>, action: &Action) -> String {
    let is_markdown = |path: &str| path.ends_with(".md") || path.ends_with(".mdx");
    let is_prose = action.paths_of(ActionKind::Read).any(is_markdown);
    let has_gutter = output.text.lines().take(12).filter(|line| split_gutter(line).is_some()).count() > 3;
    let (first_number, skipped) = first_line(output, action).unzip();

    let number_and_text = |(index, line)| match split_gutter(line).filter(|_| has_gutter) {
        Some((number, text)) => (number.parse().ok(), text),
        None => (first_number.filter(|_| !has_gutter).map(|first| first.saturating_add(index as u64)), line),
    };
    let (numbers, lines): (Vec<Option<u64>>, Vec<&str>) =
        output.text.lines().skip(skipped.unwrap_or(0)).enumerate().map(number_and_text).unzip();
    let names: Vec<Option<&str>> = if is_prose {
        let joined = lines.join("\n");
        let in_code = markdown::lines(&joined).map(|(kind, _)| kind.is_some_and(markdown::Kind::is_code));
        lines.iter().zip(in_code).map(|(line, in_code)| heading(line).filter(|_| !in_code)).collect()
    } else {
        lines.into_iter().map(defined_name).collect()
    };
    let entry = |(number, name): (Option<u64>, Option<&str>)| {
        Some(number.map(|number| format!("{number} ")).unwrap_or_default() + name?)
    };
    numbers.into_iter().zip(names).filter_map(entry).collect::<Vec<_>>().join(", ")
}

/// The line number and the text of a line like `  12→text`, `12: text` or `12. text`, as reading tools print them.
fn split_gutter(line: &str) -> Option<(&str, &str)> {
    let (number, rest) = split_digits(line.trim_start_matches(' '))?;
    let text = ["\t", "→", ": ", ". ", " "].iter().find_map(|separator| rest.strip_prefix(separator));
    Some((number, text.or(matches!(rest, "" | ":" | ".").then_some(""))?))
}

/// The number in its file of the first line that was read, and how many lines the host has put before that one.
fn first_line(output: &Output<'_>, action: &Action) -> Option<(u64, usize)> {
    if action.command_line().is_none() {
        let offset = ["offset", "start_line"].iter().find_map(|name| output.call.input[name].as_u64());
        return Some((offset.unwrap_or(1).max(1), 0));
    }
    let mut commands = action.commands().filter(|words| words[0] != "cd");
    let (words, None) = (commands.next()?, commands.next()) else { return None };
    let number = match words {
        [program, _] if program == "cat" => 1,
        [program, ..] if program == "head" && action.paths().count() == 1 => 1,
        [program, _, script, _] if program == "sed" && !script.contains(';') => split_digits(script)?.0.parse().ok()?,
        _ => return None,
    };
    Some((number, output.text.lines().take(8).position(|line| line == "Output:").map_or(0, |heading| heading + 1)))
}

fn heading(line: &str) -> Option<&str> {
    let title = line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?.trim();
    Some(&title[..title.floor_char_boundary(60)])
}

/// The name of the function, type or top-level constant that a line defines, in most common languages.
fn defined_name(line: &str) -> Option<&str> {
    let mut rest = line.trim_ascii();
    let mut has_modifier = false;
    loop {
        let (word, after) = split_name(rest)?;
        rest = after.trim_ascii_start();
        match word {
            "pub" | "export" | "default" | "public" | "private" | "protected" | "internal" | "static" | "async"
            | "abstract" | "final" | "override" | "virtual" | "sealed" | "partial" | "unsafe" | "declare" => {
                has_modifier = true;
                rest = rest.trim_start_matches("(crate) ").trim_start_matches("(super) ");
            }
            // Go puts a method's receiver before its name.
            "func" if rest.starts_with('(') => return Some(split_name(rest.split_once(") ")?.1)?.0),
            "fn" | "def" | "func" | "fun" | "function" | "class" | "struct" | "enum" | "trait" | "interface"
            | "record"
                if after.starts_with(' ') =>
            {
                return Some(split_name(rest)?.0);
            }
            "type" | "const" | "var" | "let" | "mod" | "module" if indent(line) == 0 => {
                return Some(split_name(rest)?.0);
            }
            "if" | "else" | "for" | "foreach" | "while" | "switch" | "catch" | "return" | "match" | "function"
            | "func" | "await" | "go" | "defer" | "new" => return None,
            // Methods in Java, C# and TypeScript have no keyword, so their name is the word before the parameters.
            _ => {
                let (before, parameters) = line.trim_ascii().split_once('(')?;
                let is_plain = !before.contains(['=', '.', '"', '\'']) && !parameters.contains("=>");
                let opens_body = parameters.ends_with('{') && parameters.contains(')');
                let name = before.rsplit([' ', '*', '&']).next().and_then(split_name)?.0;
                return (is_plain && (has_modifier || opens_body)).then_some(name);
            }
        }
    }
}

/// The identifier that a text starts with, and the rest.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let length =
        text.find(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != '$').unwrap_or(text.len());
    (length > 0).then(|| text.split_at(length))
}

/// Gives a line like `src/a.rs: 12 40` for each file.
fn of_search(matches: &str) -> String {
    let (mut text, mut last_path) = (String::new(), "");
    for (path, number) in matches.lines().filter_map(split_match) {
        if std::mem::replace(&mut last_path, path) != path {
            let _ = write!(text, "\n{path}{}", if number.is_some() { ":" } else { "" });
        }
        text.extend(number.into_iter().flat_map(|number| [" ", number]));
    }
    text.trim_start().to_owned()
}

/// Gives a line like `src/: a.rs b.rs` for each folder.
fn of_listing(listing: &str) -> String {
    let (mut text, mut last_folder) = (String::new(), None);
    // In the long form of `ls`, the name comes last.
    let names = listing.lines().filter_map(|line| line.split_ascii_whitespace().next_back());
    for (folder, name) in names.filter(|name| is_path(name)).map(split_path) {
        if last_folder.replace(folder) != Some(folder) {
            text.extend(["\n", folder, if folder.is_empty() { "" } else { ":" }]);
        }
        text.extend([" ", name]);
    }
    text.trim_start().to_owned()
}
