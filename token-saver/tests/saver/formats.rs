//! What each format makes of its kind of output.

use serde_json::json;
use skill_core::{Strategy, ToolCall};

use crate::samples::SAMPLES;
use crate::{assert_has, bash, lines, passing, shown};

/// What the model gets for a command's output, which must have been shortened.
#[track_caller]
fn shortened(command: &str, text: &str) -> String {
    let shorter = shown(&bash(command), "", text);
    assert!(shorter.len() < text.len(), "nothing was shortened in:\n{text}");
    shorter
}

#[test]
fn every_sample_shrinks_by_its_own_strategy_and_keeps_its_facts() {
    for sample in SAMPLES {
        let smaller = sample.compress(&sample.text(20_000)).expect(sample.command);
        assert_eq!(smaller.strategy, Strategy::named(sample.strategy));
        assert_has(&smaller.text, sample.facts);
    }
}

#[test]
fn real_outputs_of_tools() {
    let real = [
        ("cargo-test", "cargo test", include_str!("fixtures/cargo-test.txt")),
        ("cargo-clippy", "cargo clippy", include_str!("fixtures/cargo-clippy.txt")),
        ("pytest", "pytest -v --color=yes", include_str!("fixtures/pytest.txt")),
        ("node-test", "node --test", include_str!("fixtures/node-test.txt")),
        ("gcc", "gcc -Wall -Wextra -c hull.c", include_str!("fixtures/gcc.txt")),
        ("git-log", "git log --stat", include_str!("fixtures/git-log.txt")),
        ("grep", "grep -rn -C1 fare src", include_str!("fixtures/grep.txt")),
        ("ls", "ls -l", include_str!("fixtures/ls.txt")),
    ];
    for (name, command, text) in real {
        insta::assert_snapshot!(name, shortened(command, text), command);
    }
}

#[test]
fn the_prompt_brings_back_what_it_names_and_common_words_nothing() {
    let run = format!("{}test ferry::rounds_the_toll ... ok\ntest ferry::refunds ... FAILED\n", passing(200));
    assert_has(&shown(&bash("cargo test"), "Do tolls still work?", &run), &["rounds_the_toll", "[…1-200 passing]"]);
    assert_has(&shown(&bash("cargo test"), "Fix the top ferry test for raw seats", &run), &["[…1-201 passing]"]);
}

#[test]
fn a_step_with_a_verdict_is_no_progress() {
    for verdict in ["EXPIRED", "(EXPIRED)", "503", "... stale"] {
        let steps = lines(60, |n| format!("Checking pier{n}.example.org {}", if n == 17 { verdict } else { "" }));
        assert_has(&shortened("./check", &steps), &[&format!("pier17.example.org {verdict}")]);
    }
}

#[test]
fn times_and_counters_are_folded_but_ids_only_in_a_large_result() {
    let log = |count, message: fn(usize) -> String| {
        lines(count, |n| format!("08:{:02}:{:02} INFO {}", n / 60, n % 60, message(n)))
    };
    assert_has(&shortened("./job", &log(90, |_| "queue polled".into())), &["[…90 like this]", "[…2-89 similar]"]);
    assert_has(
        &shortened("./job", &log(90, |n| format!("try {n} of 90"))),
        &["try 1 of", "[…2-89 similar]", "try 90 of"],
    );
    for deleted in [|n| format!("deleted user id={n}"), |n| format!("deleted user {}", 4000 + n)] {
        assert_eq!(shown(&bash("./job"), "", &log(90, deleted)), log(90, deleted));
        assert!(shortened("./job", &log(900, deleted)).len() < 1000);
    }
}

#[test]
fn a_large_log_keeps_errors_what_led_to_them_and_a_long_silence() {
    let request = |n: usize| {
        let second = n + if n > 700 { 3600 } else { 0 };
        let time = format!("{:02}:{:02}:{:02}", 8 + second / 3600, second / 60 % 60, second % 60);
        match n {
            400 => format!("{time} ERROR payment refused for req{:05}", 123),
            _ => format!("{time} INFO the glossary was served to req{n:05}"),
        }
    };
    let text = shortened("cat app.log", &lines(900, request));
    assert_has(&text, &["payment refused", "served to req00123", "req00700", "req00701"]);
    assert!(text.len() < 1000, "{text}");
}

#[test]
fn frames_are_a_librarys_by_their_place_and_never_by_a_vendors_name() {
    let java = lines(30, |n| format!("\tat java.base/java.util.Stage{n}.run(Stage.java:{n})"));
    let text = format!("Exception\n{java}\tat org.springframework.shop.Price.parse(Price.java:21)\n{java}done\n");
    assert_has(&shortened("java Main", &text), &["Stage1.run", "[…3-31 frames]", "Price.java:21"]);

    let windows =
        lines(30, |n| format!("  File \"C:\\venv\\Lib\\site-packages\\oar.py\", line {n}, in row\n    row()"));
    let text = format!("Traceback:\n  File \"C:\\work\\sail.py\", line 3, in main\n    go()\n{windows}KeyError\n");
    assert_has(&shortened("python sail.py", &text), &["sail.py", "[…4-61 frames]", "line 30"]);
}

#[test]
fn matches_keep_their_white_space_under_any_kind_of_path() {
    let text = lines(40, |n| format!("C:\\work\\harbour\\compose.yml:{n}:\timage: pier\r"));
    assert_has(&shortened("rg image", &text), &["C:\\work\\harbour\\compose.yml\n1:\timage: pier\r\n2:"]);
}

#[test]
fn a_very_long_match_keeps_what_was_sought() {
    let text = format!("app.min.js:1:{0}moorShip(7);{0}\n", "var é=1;".repeat(900));
    let shorter = shown(&ToolCall::new("grep", json!({"pattern": "moorship\\("})), "", &text);
    assert_has(&shorter, &["app.min.js:1:var", "moorShip(7)", " bytes]"]);
    assert!(shorter.len() < 500, "{shorter}");
}

#[test]
fn a_large_search_keeps_every_file() {
    let text = lines(3000, |n| format!("src/pier_{}.rs:{n}:    moor(ship_{n});", n / 100));
    let shorter = shortened("rg moor", &text);
    assert!((0..=30).all(|file| shorter.contains(&format!("src/pier_{file}.rs"))) && shorter.len() < 20_000);
}

#[test]
fn json_loses_white_space_and_derived_links_but_no_value() {
    let ship = |n| {
        let url = format!("https://example.org/ships/{n}");
        let owner =
            format!(r#"{{"url": "{url}", "crew_url": "{url}/crew", "logo_url": "https://example.org/{n}.png"}}"#);
        format!(r#"  {{"id": 900719925474099{n}, "rate": 1.10, "owner": {owner}}},"#)
    };
    insta::assert_snapshot!(shortened(
        "curl localhost/ships",
        &format!("[\n{}  {{\"id\": null}}\n]\n", lines(6, ship))
    ));
}

#[test]
fn a_label_on_every_line_is_written_once() {
    let text = lines(40, |n| format!("@harbour/timetable:build: wrote page {}", n * 7));
    assert_has(
        &shortened("turbo build", &text),
        &["[…the next 40 lines start with: @harbour/timetable:build:]\nwrote page 7\n"],
    );
}

#[test]
fn a_block_that_comes_again_keeps_its_ends_and_its_errors() {
    let block =
        lines(12, |n| format!("{} the tide table for berth {}", if n == 9 { "error in" } else { "reading" }, n * n));
    let text = shortened("./tides", &format!("{block}again\n{block}once more\n{block}done\n"));
    assert_has(&text, &["again\nreading the tide table for berth 1\n[…15-21 as above]\nerror in"]);
}
