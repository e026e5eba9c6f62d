use super::EXAMPLES;

const REQUEST: &str = "turn this into meeting notes with action items";

/// Text that on its own is all about slow SQL.
fn log(lines: usize) -> String {
    (0..lines)
        .map(|n| format!("2031-04-02T10:{n} WARN postgres[{n}]: slow_query plan=SeqScan index=none sql=\"SELECT *\"\n"))
        .collect()
}

fn essay() -> String {
    "The PostgreSQL query was slow because its plan had no index, and tuning the SQL made it faster. ".repeat(40)
}

#[test]
fn a_paste_does_not_drown_the_request_around_it() {
    for paste in [log(200), format!("```\n{}\n```", essay()), essay()] {
        assert_eq!(EXAMPLES.best(&paste), "sql-tuning");
        assert_eq!(EXAMPLES.best(&format!("{REQUEST}:\n\n{paste}")), "meeting-notes");
        assert_eq!(EXAMPLES.best(&format!("{paste}\n\n{REQUEST}")), "meeting-notes");
    }
}

#[test]
fn a_request_is_found_between_pastes_and_on_the_same_line() {
    let wordy = |start: &str| format!("{start} the slow query was planned again by the worker\n").repeat(100);
    for text in [
        format!("{0}{REQUEST}\n{0}", wordy("2031-04-02 INFO")),
        format!("{0}{REQUEST}\n{0}", wordy("warning:")),
        format!("{}{REQUEST}\n{}", log(100), log(100)),
        format!("{REQUEST}: {}", essay()),
        format!("{}{REQUEST}", essay()),
        format!("{REQUEST}\n{}", log(100)).replace('\n', "\r\n"),
    ] {
        assert_eq!(EXAMPLES.best(&text), "meeting-notes", "{text:.80}");
    }
}

#[test]
fn a_paste_speaks_for_a_request_that_says_nothing() {
    assert_eq!(EXAMPLES.best(&format!("what about this?\n{}", log(200))), "sql-tuning");
}

#[test]
fn a_megabyte_is_routed_like_a_page() {
    for paste in [log(15_000), "x".repeat(1 << 20), "字".repeat(1 << 19), "\n".repeat(1 << 20) + "."] {
        assert_eq!(EXAMPLES.strong(&format!("{REQUEST}:\n{paste}")), ["meeting-notes"]);
    }
}
