//! The names of groups and profiles, and the ids and command tokens that are made from them.

use skill_core::Library;
use skill_core::text::{one_line, shorten};

use crate::Error;

/// The file format's limit, in UTF-16 units.
pub(crate) const MAX_NAME_LENGTH: usize = 128;
/// The file format's limit.
const MAX_DESCRIPTION_CHARS: usize = 1024;

/// `name` as it is stored, if the file format allows it.
pub(crate) fn valid_name(name: &str) -> Result<String, Error> {
    let clean = one_line(name);
    if clean.is_empty() {
        Err(Error::bad_name(name, "is empty"))
    } else if name.trim().contains(char::is_control) {
        Err(Error::bad_name(name, "has a line break or a control character"))
    } else if clean.encode_utf16().count() > MAX_NAME_LENGTH {
        Err(Error::bad_name(name, format!("is longer than the limit of {MAX_NAME_LENGTH} characters")))
    } else if token(&clean).is_empty() {
        Err(Error::bad_name(name, "needs a letter from A to Z or a digit, to make its slash command from"))
    } else {
        Ok(clean)
    }
}

/// Fails if `name` has the same token as one of `others`, which are names of the same `kind` of thing.
pub(crate) fn check_unique<'a>(name: &str, kind: &str, mut others: impl Iterator<Item = &'a str>) -> Result<(), Error> {
    let own = token(name);
    match others.find(|other| token(other).eq_ignore_ascii_case(&own)) {
        Some(other) => Err(name_taken(name, kind, other)),
        None => Ok(()),
    }
}

pub(crate) fn name_taken(name: &str, kind: &str, other: &str) -> Error {
    Error::bad_name(name, format!("is taken: the {kind} {other:?} is also typed as {}", token(name)))
}

pub(crate) fn description(text: &str) -> String {
    shorten(&one_line(text), MAX_DESCRIPTION_CHARS).into_owned()
}

/// `name` as one word of a command.
pub(crate) fn token(name: &str) -> String {
    join_runs(name, |c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'), "_")
}

/// Whether someone who typed `typed` meant `name`: it is the name or its token, in any case.
pub(crate) fn is_meant(typed: &str, name: &str) -> bool {
    let words = |text: &str| join_runs(&text.to_lowercase(), |c| !c.is_whitespace(), "_");
    let is_token = !typed.trim().is_empty() && typed.trim().eq_ignore_ascii_case(&token(name));
    is_token || words(typed) == words(name)
}

/// An id like `name` that is not taken.
pub(crate) fn new_id(name: &str, fallback: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let slug = join_runs(&name.to_lowercase(), |c| c.is_ascii_alphanumeric(), "-");
    let base = if slug.is_empty() { fallback } else { &slug };
    let mut id = base.to_owned();
    let mut number = 1;
    while is_taken(&id) {
        number += 1;
        id = format!("{base}-{number}");
    }
    id
}

/// Whether `id` is lowercase words joined by hyphens. Only such an id is ever made into a path.
pub(crate) fn is_profile_id(id: &str) -> bool {
    id.split('-').all(|word| !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9')))
}

/// Whether Windows takes a file with this stem for a device, whatever its ending.
pub(crate) fn is_device_name(id: &str) -> bool {
    let is_port =
        id.len() == 4 && (id.starts_with("com") || id.starts_with("lpt")) && id.as_bytes()[3].is_ascii_digit();
    is_port || ["con", "prn", "aux", "nul"].contains(&id)
}

fn join_runs(text: &str, keep: impl Fn(char) -> bool, separator: &str) -> String {
    text.split(|c| !keep(c)).filter(|run| !run.is_empty()).collect::<Vec<_>>().join(separator)
}

/// Checks that a group called `name` could be told from every skill in `/skill:Name`, and, if it has an `alias`, from
/// the host's `commands` in `/Name`. A store knows neither, so call this before you create or change a group.
pub fn check_group_name(name: &str, alias: bool, library: &Library, commands: &[impl AsRef<str>]) -> Result<(), Error> {
    let name = valid_name(name)?;
    if let Some((_, skill)) = library.iter().find(|(_, skill)| is_meant(skill.name(), &name)) {
        let fault =
            format!("is taken: /skill:{} would mean both the group and the skill {:?}", token(&name), skill.name());
        return Err(Error::bad_name(&name, fault));
    }
    let mut commands = commands.iter().map(|command| command.as_ref().trim_start_matches('/'));
    match commands.find(|command| alias && is_meant(command, &name)) {
        Some(command) => {
            let fault = format!(
                "is taken by the command /{}; choose another, or turn its alias (the short command) off",
                one_line(command)
            );
            Err(Error::bad_name(&name, fault))
        }
        None => Ok(()),
    }
}
