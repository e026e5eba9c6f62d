//! Steps that went as planned, which are noise: downloads, compilations, echoed commands and meters.

use super::prefix::without_task_label;
use super::text::{contains_any, has_digit, reports_error, split_digits, split_first_word, starts_with_any};
use super::{Page, Role, Source};

/// A few lines of this look may be anything, but more are a build or an install.
const MIN_STEPS: usize = 6;

/// How the steps of particular tools start.
#[rustfmt::skip]
const OPENINGS: &[&str] = &[
    // pip
    "Using cached ", "Requirement already satisfied", "Installing collected packages: ",
    // apt
    "Setting up ", "Processing triggers ", "Selecting previously ", "Preparing to unpack ", "Get:", "Hit:",
    "(Reading database",
    // go, Maven and pnpm
    "go: downloading ", "Downloading from ", "Downloaded from ", "Progress (", "Progress: resolved ",
    // npm
    "npm http cache ", "npm http fetch GET 200 ", "npm http fetch GET 304 ", "npm timing ", "npm silly ",
    // CMake
    "-- Detecting ", "-- Check for working ", "Building C object ", "Building CXX object ", "Built target ",
];

pub(super) fn find(page: &mut Page, _: &Source) {
    let steps: Vec<usize> = (0..page.len()).filter(|&at| page.is(at, is_step)).collect();
    if steps.len() < MIN_STEPS {
        return;
    }
    for at in steps {
        // The step before an error says what was being done.
        let precedes_error = page.is(at + 1, |next| !is_step(next) && reports_error(next));
        page.mark(at..at + 1, if precedes_error { Role::Essential } else { Role::Noise });
    }
}

fn is_step(line: &str) -> bool {
    let text = without_task_label(line);
    let text = without_counter(text.strip_prefix("[INFO]").unwrap_or(text).trim_ascii_start());
    let Some((first, rest)) = split_first_word(text) else { return false };
    let is_step = match first {
        // Cargo echoes a command, whose options may hold any word.
        "Running" => return rest.starts_with('`') && rest.ends_with('`'),
        "Compiling" | "Checking" | "Downloading" | "Downloaded" | "Collecting" | "Fetching" | "Fresh" | "Unpacking"
        | "Building" | "Linking" | "Installing" | "Extracting" | "Documenting" | "CC" | "CXX" => {
            only_names_a_thing(rest)
        }
        "cc" | "gcc" | "g++" | "c++" | "clang" | "clang++" | "libtool:" => rest.contains("-c "),
        _ => {
            starts_with_any(text, OPENINGS)
                || first.starts_with("make[") && rest.contains("ing directory")
                || !line.is_ascii() && contains_any(line, &["━━", "██"]) && contains_any(line, &["B/s", " 0:00:0"])
                || line.ends_with("/s]") && line.contains("%|")
        }
    };
    is_step && !reports_error(text)
}

/// Whether what follows a verb is a name, perhaps with a version, a size or a place. Anything more may be a verdict.
fn only_names_a_thing(text: &str) -> bool {
    let text = text.trim_end_matches([' ', '.']).trim_ascii_start();
    let (named, aside) = text.split_once(" (").filter(|_| text.ends_with(')')).unwrap_or((text, "from "));
    let is_version = |word: &str| match word.strip_prefix('v') {
        Some(number) => split_digits(number).is_some(),
        None => split_digits(word).is_some() && word.matches('.').count() >= 2,
    };
    let is_about_the_thing = aside.starts_with("from ")
        || aside.contains(['/', '\\'])
        || has_digit(aside) && (aside.contains('.') || aside.ends_with("B)"));
    named.split(' ').skip(1).all(is_version) && is_about_the_thing
}

/// A line without the `[ 12%]` or `[3/40]` that it starts with.
fn without_counter(text: &str) -> &str {
    let after_number = text.strip_prefix('[').and_then(|text| split_digits(text.trim_ascii_start()));
    let rest =
        after_number.filter(|(_, rest)| rest.starts_with(['%', '/'])).and_then(|(_, rest)| rest.split_once("] "));
    rest.map_or(text, |(_, rest)| rest)
}
